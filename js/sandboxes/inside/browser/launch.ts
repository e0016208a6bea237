// Starts Chromium so that every request is bound by the sandbox's network rules, loopback too.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { findProgram, missing } from "../programs.js";
import { type Call, Failure } from "../protocol.js";
import { listenOnLoopback, loginOf, PROXY_STATUS, proxyOfSandbox } from "../sockets.js";
import { chromiumIn, findPlaywright } from "./playwright.js";
import type { Launched } from "./window.js";

export interface Settings {
  viewport: { width: number; height: number };
  localPorts: number[];
  executablePath?: string | undefined;
  playwrightPath?: string | undefined;
}

const NAMES = ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome"];

const FLAGS = [
  "--disable-gpu",
  // A page that failed to load would be tried again between calls.
  "--disable-auto-reload",
  // UDP would go round a proxy.
  "--disable-quic",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  // Playwright's flags switch off all background requests but these two kinds, which now lead nowhere.
  "--component-updater=url-source=data:",
  "--autofill-server-url=data:",
];

/** Chromium has no flags for these. */
const PREFERENCES = {
  // Its viewer for PDFs shows nothing in a snapshot, so they are downloaded.
  plugins: { always_open_pdf_externally: true },
  // After a bad certificate, it would ask its maker whether the network has a login page.
  alternate_error_pages: { enabled: false },
};

export function findChromium({ executablePath, playwrightPath }: Settings): string {
  const playwright = findPlaywright(playwrightPath);
  const ownDownload = () => findProgram([chromiumIn(playwright).executablePath()]);
  const path = executablePath ? findProgram([executablePath]) : (findProgram(NAMES) ?? ownDownload());
  if (path) return path;
  throw missing(executablePath ?? "Chromium", "apt-get install chromium");
}

export async function launch({ settings, network, folder }: Call<Settings>): Promise<Launched> {
  const { proxy, direct } = await routes(network);
  const local = settings.localPorts.flatMap((port) => [`localhost:${port}`, `127.0.0.1:${port}`, `[::1]:${port}`]);
  // Chromium would otherwise go to loopback and link-local addresses directly. A later rule wins.
  const bypass = ["<-loopback>", ...local, ...direct].join(",");
  const options = {
    executablePath: findChromium(settings),
    args: FLAGS,
    downloadsPath: join(folder, "downloads"),
    ...(proxy && { proxy: { server: proxy.origin, bypass, ...loginOf(proxy) } }),
  };
  try {
    const chromium = chromiumIn(findPlaywright(settings.playwrightPath));
    const browser = (await chromium.launchPersistentContext(newProfile(folder), options)).browser();
    return { browser, viewport: settings.viewport, proxy };
  } catch (thrown) {
    const said = (thrown as Error).message.split("\n").filter((line) => /^browserType|\[err\]/.test(line));
    const cure = "Check that the sandbox has Chromium's libraries, and 1 GiB of memory.";
    throw new Failure("UNSUPPORTED", `Chromium did not start. ${cure}\n${said.slice(0, 6).join("\n")}`);
  }
}

/** It holds only the preferences: the tabs are in a private context, which inherits them. */
function newProfile(folder: string): string {
  const profile = join(folder, "profile");
  rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  mkdirSync(join(profile, "Default"), { recursive: true });
  writeFileSync(join(profile, "Default/Preferences"), JSON.stringify(PREFERENCES));
  return profile;
}

/** Where a provider filters by its own rules, those do not cover loopback. So all else goes to a proxy that refuses. */
async function routes(network: Call["network"]): Promise<{ proxy: URL | undefined; direct: string[] }> {
  const proxy = proxyOfSandbox();
  if (proxy || network === "open") return { proxy, direct: [] };
  const withPorts = (host: string) => (/:\d+$/.test(host) ? [host] : [`${host}:80`, `${host}:443`]);
  return { proxy: await refusingProxy(), direct: network.flatMap(withPorts) };
}

let refusing: Promise<URL> | undefined;

function refusingProxy(): Promise<URL> {
  refusing ??= listenOnLoopback(
    createServer((_, response) => {
      response
        .writeHead(403, { [PROXY_STATUS.name]: PROXY_STATUS.refused })
        .end("This host is not in sandbox.allowedHosts.");
    }).on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n")),
  ).then((address) => new URL(`http://${address}`));
  return refusing;
}
