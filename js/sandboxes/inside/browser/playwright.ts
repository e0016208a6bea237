// The part of playwright-core that is used, which the build does not install, and where to find it.
import { dirname, join } from "node:path";
import { missing } from "../programs.js";

export interface Wait {
  timeout: number;
  signal?: AbortSignal;
}

export interface Chromium {
  executablePath(): string;
  launchPersistentContext(profile: string, options: object): Promise<{ browser(): Browser }>;
  connectOverCDP(address: string, options: Wait): Promise<Browser>;
}

export interface Browser {
  newContext(options: object): Promise<Context>;
  isConnected(): boolean;
  close(): Promise<void>;
}

export interface Context {
  newPage(): Promise<Page>;
  on(event: "page", listener: (page: Page) => void): void;
}

interface PageEvents {
  close: unknown;
  crash: unknown;
  framenavigated: unknown;
  console: { type(): string; text(): string };
  pageerror: Error;
  dialog: Dialog;
  filechooser: FileChooser;
  download: Download;
  request: Request;
  response: Response;
  requestfinished: Request;
  requestfailed: Request;
  websocket: { url(): string; on(event: "socketerror", listener: (message: string) => void): void };
}

export interface Page {
  on<Name extends keyof PageEvents>(event: Name, listener: (value: PageEvents[Name]) => void): void;
  url(): string;
  title(): Promise<string>;
  mainFrame(): unknown;
  goto(url: string, options: Wait & { waitUntil: "domcontentloaded" }): Promise<unknown>;
  goBack(options: Wait & { waitUntil: "commit" }): Promise<unknown>;
  goForward(options: Wait & { waitUntil: "commit" }): Promise<unknown>;
  waitForLoadState(state: "load", options: Wait): Promise<void>;
  ariaSnapshot(options: Wait & { mode: "ai" }): Promise<string>;
  locator(selector: string): Locator;
  getByText(text: string): Locator;
  keyboard: { press(key: string): Promise<void> };
  setViewportSize(size: { width: number; height: number }): Promise<void>;
  screenshot(options: Shot & { fullPage: boolean }): Promise<Buffer>;
  pdf(options: { printBackground: boolean }): Promise<Buffer>;
  bringToFront(): Promise<void>;
  close(): Promise<void>;
}

/** A path, or a file's content. */
export type Upload = string | { name: string; mimeType: string; buffer: Buffer };

type Shot = Wait & { type: "png" | "jpeg" };

export interface Locator {
  count(): Promise<number>;
  first(): Locator;
  filter(options: { visible: boolean }): Locator;
  click(options: Wait & { button: string; clickCount: number }): Promise<void>;
  hover(options: Wait): Promise<void>;
  dragTo(target: Locator, options: Wait): Promise<void>;
  fill(text: string, options: Wait): Promise<void>;
  pressSequentially(text: string, options: Wait): Promise<void>;
  press(key: string, options: Wait): Promise<void>;
  selectOption(values: string[], options: Wait): Promise<unknown>;
  setInputFiles(files: Upload[], options: Wait): Promise<void>;
  waitFor(options: Wait & { state: "visible" | "hidden" }): Promise<void>;
  screenshot(options: Shot): Promise<Buffer>;
}

export interface Dialog {
  type(): string;
  message(): string;
  accept(text?: string): Promise<void>;
  dismiss(): Promise<void>;
}

export interface FileChooser {
  setFiles(files: Upload[], options: Wait): Promise<void>;
}

export interface Download {
  suggestedFilename(): string;
  /** Waits for its end. */
  path(): Promise<string>;
}

export interface Request {
  method(): string;
  url(): string;
  frame(): unknown;
  isNavigationRequest(): boolean;
  failure(): { errorText: string } | null;
}

export interface Response {
  request(): Request;
  status(): number;
  statusText(): string;
  headers(): Record<string, string>;
}

/** The first with a public way to a snapshot that has refs. */
const LEAST_MINOR_VERSION = 59;

/** `given` is the package's folder. Otherwise it is looked for by NODE_PATH, and among npm's global packages. */
export function findPlaywright(given: string | undefined): string {
  const roots = [join(dirname(process.execPath), "../lib"), "/usr/local/lib", "/usr/lib"];
  const paths = roots.flatMap((root) => [root, join(root, "node_modules/playwright")]);
  const install = "npm install playwright-core (with --global in an image)";
  let manifest: string;
  try {
    manifest = require.resolve(join(given ?? "playwright-core", "package.json"), { paths });
  } catch {
    throw missing(given ?? "playwright-core", install);
  }
  const [major, minor = 0] = (require(manifest).version as string).split(".").map(Number);
  if (major === 1 && minor < LEAST_MINOR_VERSION)
    throw missing(`playwright-core 1.${LEAST_MINOR_VERSION} or later`, install);
  return dirname(manifest);
}

export function chromiumIn(playwright: string): Chromium {
  return require(playwright).chromium;
}
