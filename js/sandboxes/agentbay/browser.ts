// The `browser_*` tools, on AgentBay's browser. It offers only a DevTools link, so Playwright runs in this process.
import { posix, resolve } from "node:path";
import type { Session } from "../../../index.js";
import { SandboxError } from "../../error.js";
import { settingOf } from "../../tools.js";
import { guessMimeType } from "../../workspace/mime.js";
import { BROWSER_TOOLS, navigateTool } from "../browser/tools.js";
import { applicationsPlaywright, DEFAULT_VIEWPORT } from "../browser.js";
import { imageOf } from "../driver/bytes.js";
import { type DriverOptions, MOST_ROOM } from "../driver/index.js";
import { labelOf, runScript } from "../driver/script.js";
import type { Performer } from "../driver/tools.js";
import type { Files } from "../inside/browser/methods.js";
import { Operator } from "../inside/browser/operator.js";
import { type Chromium, chromiumIn, findPlaywright } from "../inside/browser/playwright.js";
import type { Launched } from "../inside/browser/window.js";
import { Failure } from "../inside/protocol.js";
import { askTool, callTool, unreadable } from "./calls.js";
import { freePath, workspacePath } from "./files.js";

export const CLOUD_BROWSER_TOOLS = { ...BROWSER_TOOLS, browser_navigate: navigateTool("Nothing can be downloaded.") };

/** As AgentBay's own client starts it. */
const START = { PersistentPath: "/tmp/agentbay_browser", BrowserOption: "{}" };
const CONNECT_MS = 60_000;

export class CloudBrowser implements Performer {
  readonly #operator = new Operator();
  readonly #chromium: Chromium;

  constructor(
    private readonly session: Session,
    playwrightPath: string | undefined,
  ) {
    this.#chromium = loadChromium(playwrightPath);
  }

  async call(method: string, input: object, options: DriverOptions): Promise<object> {
    const { signal = new AbortController().signal, extraMs = 0 } = options;
    // The script does nothing. But it passes the guard, and keeps a machine whose browser is in use from idling.
    await runScript(this.session, labelOf(this.session, method, input), { signal });
    const request = { method, input, timeoutMs: settingOf(this.session).limits.timeoutMs + extraMs, room: MOST_ROOM };
    const saved = new Map<string, Buffer>();
    const means = { start: () => this.#connect(signal), files: this.#files(saved), signal };
    const reply = await this.#operator.answer(request, means);
    signal.throwIfAborted();
    const { notes = [] } = reply;
    if ("failure" in reply) throw new SandboxError(reply.failure.code, [reply.failure.message, ...notes].join(" "));
    const picture = reply.image && saved.get(reply.image.file);
    return { ...(notes.length > 0 && { notes }), ...reply.value, ...(picture && { image: imageOf(picture) }) };
  }

  close(): Promise<void> {
    return this.#operator.close();
  }

  async #connect(signal: AbortSignal): Promise<Launched> {
    await callTool(this.session, "InitBrowser", START, { signal });
    const { Url: link } = await askTool(this.session, "GetCdpLink", {}, { signal });
    if (typeof link !== "string") throw unreadable("GetCdpLink");
    const browser = await this.#chromium.connectOverCDP(link, { timeout: CONNECT_MS }).catch(() => {
      // Playwright's message quotes the link, which is a key to the browser.
      throw new SandboxError("PROVIDER_UNREACHABLE", "AgentBay's browser does not answer at its link. Try again.");
    });
    return { browser, viewport: DEFAULT_VIEWPORT };
  }

  #files(saved: Map<string, Buffer>): Files {
    const { session } = this;
    const upload: Files["upload"] = async (path) => {
      const name = posix.basename(path);
      return { name, mimeType: guessMimeType(name), buffer: await session.readFileBytes(workspacePath(path)) };
    };
    const save: Files["save"] = async (bytes, { filename, folder, name }) => {
      const path = filename ? workspacePath(filename) : await freePath(session, folder, name);
      await session.writeFile(path, bytes);
      saved.set(path, bytes);
      return { path, file: path };
    };
    return { upload: (path) => upload(path).catch(keepCode), save: (...what) => save(...what).catch(keepCode) };
  }
}

/** The operator takes any other error for one of Playwright's. */
function keepCode({ code, message }: SandboxError): never {
  throw new Failure(code, message);
}

function loadChromium(playwrightPath: string | undefined): Chromium {
  try {
    return chromiumIn(findPlaywright(playwrightPath ? resolve(playwrightPath) : applicationsPlaywright()));
  } catch {
    const cure = "Install it in the application: npm install playwright-core";
    throw new SandboxError("UNSUPPORTED", `AgentBay's browser needs playwright-core 1.59 or later. ${cure}`);
  }
}
