// Goes to an address, and tells a refusal by the sandbox from a server that is down.
import { Failure } from "../protocol.js";
import { tunnel } from "../sockets.js";
import type { Scene } from "./methods.js";
import type { Tab } from "./tab.js";

export async function navigate(tab: Tab, url: string, { window, wait }: Scene): Promise<void> {
  tab.navigation = undefined;
  const error = await tab.page.goto(url, { ...wait, waitUntil: "domcontentloaded" }).then(
    () => undefined,
    (thrown: Error) => thrown,
  );
  if (error && /Download is starting|net::(?!ERR_ABORTED)/.test(error.message)) await tab.aftermath();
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
