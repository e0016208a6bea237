// Goes to an address, and tells a refusal by the sandbox from a server that is down.
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../protocol.js";
import { tunnel } from "../sockets.js";
import type { Scene } from "./methods.js";
import type { Tab } from "./tab.js";

/** The longest wait for the download or the page about an error, which come just after a navigation has failed. */
const AFTERMATH_MS = 10_000;

export async function navigate(tab: Tab, url: string, { window, wait }: Scene): Promise<void> {
  tab.navigation = undefined;
  const arrival = tab.nextArrival();
  const error = await tab.page.goto(url, { ...wait, waitUntil: "domcontentloaded" }).then(
    () => undefined,
    (thrown: Error) => thrown,
  );
  // If it came later, it would interrupt the next call's navigation.
  if (error && /Download is starting|net::(?!ERR_ABORTED)/.test(error.message)) {
    await Promise.race([arrival, sleep(AFTERMATH_MS, undefined, { ref: false })]);
  }
  const last = tab.navigation as Tab["navigation"];
  if (last?.blocked) {
    const rule = "Only the application can allow it, in sandbox.allowedHosts and allowedMethods.";
    throw new Failure("BLOCKED", `The sandbox may not request ${last.url}. ${rule}`);
  }
  if (!error && last?.failure) throw new Failure("PROVIDER_UNREACHABLE", `${last.url} did not load. ${last.failure}`);
  if (!error || error.message.includes("Download is starting")) return;
  if (last?.status && /ERR_ABORTED|ERR_HTTP_RESPONSE_CODE_FAILURE/.test(error.message)) {
    throw new Failure("PROVIDER_UNREACHABLE", `${last.url} answered with the status ${last.status}, and no page.`);
  }
  if (error.message.includes("ERR_UNSAFE_REDIRECT")) {
    throw new Failure("BLOCKED", `${url} redirects to an address that is not http or https.`);
  }
  const { proxy } = window.launched;
  if (proxy && last && error.message.includes("ERR_TUNNEL_CONNECTION_FAILED")) {
    // Chromium does not pass on what the proxy said, so ask it again.
    const { hostname, port } = new URL(last.url);
    (await tunnel(proxy, `${hostname}:${port || 443}`)).destroy();
  }
  throw error;
}
