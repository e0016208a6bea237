// One page, with what it has logged and requested, and what it is waiting for.
import { setTimeout as sleep } from "node:timers/promises";
import type { ConsoleMessage, NetworkRequest } from "../../../../index.js";
import { Failure } from "../protocol.js";
import { PROXY_STATUS } from "../sockets.js";
import type { Dialog, FileChooser, Locator, Page, Request } from "./playwright.js";
import { clip } from "./text.js";

/** How a navigation ends that became a download, or that the page gave up. */
export const ABORTED = "net::ERR_ABORTED";
const MOST_ENTRIES = 500;
export const MOST_LINE_CHARACTERS = 1000;
/** A page gets this long to react to an action, and at most the second to load what it then asks for. */
const [REACTION_MS, SETTLE_MS] = [100, 5000];

export class Tab {
  readonly messages: ConsoleMessage[] = [];
  readonly requests: NetworkRequest[] = [];
  /** The last request for the page itself, after any redirects. */
  navigation: NetworkRequest | undefined;
  dialog: Dialog | undefined;
  fileChooser: FileChooser | undefined;
  #title = "";
  readonly #entries = new WeakMap<Request, NetworkRequest>();
  readonly #loading = new Set<Request>();
  #onDialog = () => {};
  /** Resolves when the last navigation has become a page or a download. */
  #arrival: Promise<void> | undefined;
  #onArrival = () => {};

  constructor(readonly page: Page) {
    page.on("console", (message) => this.#log(message.type(), message.text()));
    page.on("pageerror", (error) => this.#log("error", `Uncaught ${error}`));
    page.on("filechooser", (chooser) => {
      this.fileChooser = chooser;
    });
    page.on("dialog", (dialog) => {
      this.dialog = dialog;
      this.#onDialog();
    });
    page.on("download", () => this.#onArrival());
    page.on("framenavigated", (frame) => frame === page.mainFrame() && this.#onArrival());
    this.#watchNetwork();
  }

  /**
   * Waits for the download, or the page about an error, that comes just after a navigation has failed. Any later, it
   * would be missing from this call's result, or interrupt the next call's navigation.
   */
  async aftermath(): Promise<void> {
    await Promise.race([this.#arrival, sleep(SETTLE_MS, undefined, { ref: false })]);
    this.#arrival = undefined;
  }

  /** A page that is busy or has a dialog open cannot be asked, and keeps its last title. */
  async heading(): Promise<{ url: string; title: string }> {
    const asked = this.dialog ? undefined : Promise.race([this.page.title().catch(() => undefined), sleep(SETTLE_MS)]);
    this.#title = (await asked) ?? this.#title;
    return { url: clip(this.page.url(), MOST_LINE_CHARACTERS), title: clip(this.#title, MOST_LINE_CHARACTERS) };
  }

  async element(ref: string): Promise<Locator> {
    const locator = this.page.locator(`aria-ref=${ref}`);
    if (await locator.count().catch(() => 0)) return locator;
    throw new Failure("NOT_FOUND", `The page has no element ${ref} now. Take a ref from a new browser_snapshot.`);
  }

  /** Does something to the page, and waits for what that sets off. */
  act(action: () => Promise<unknown>): Promise<unknown> {
    this.#loading.clear();
    return this.untilDialog(async () => {
      await action();
      await this.#settle();
    });
  }

  /** A dialog stops the page, and with it the work, until it is answered. Gives nothing in that case. */
  async untilDialog<T>(work: () => Promise<T>): Promise<T | undefined> {
    if (this.dialog) return undefined;
    const opened = new Promise<undefined>((resolve) => {
      this.#onDialog = () => resolve(undefined);
    });
    return Promise.race([work(), opened]);
  }

  async #settle(): Promise<void> {
    const deadline = Date.now() + SETTLE_MS;
    do await sleep(REACTION_MS);
    while (this.#loading.size > 0 && Date.now() < deadline);
    const { failure, status } = this.navigation ?? {};
    if (failure && (failure !== ABORTED || status === 200)) await this.aftermath();
    // A page that never finishes loading can still be used.
    await this.page.waitForLoadState("load", { timeout: Math.max(deadline - Date.now(), 1) }).catch(() => {});
  }

  #watchNetwork(): void {
    const { page } = this;
    page.on("request", (request) => {
      const entry = this.#list(request.method(), request.url());
      this.#entries.set(request, entry);
      if (this.#loading.size < MOST_ENTRIES) this.#loading.add(request);
      if (!request.isNavigationRequest() || request.frame() !== page.mainFrame()) return;
      this.navigation = entry;
      this.#arrival = new Promise((resolve) => {
        this.#onArrival = resolve;
      });
      this.fileChooser = undefined;
    });
    page.on("response", (response) => {
      const verdict = response.headers()[PROXY_STATUS.name];
      if (verdict === PROXY_STATUS.failed) return this.#update(response.request(), { failure: response.statusText() });
      const isRefused = verdict === PROXY_STATUS.refused;
      this.#update(response.request(), { status: response.status(), ...(isRefused && { blocked: true }) });
    });
    page.on("requestfinished", (request) => this.#loading.delete(request));
    page.on("requestfailed", (request) => {
      this.#update(request, { failure: request.failure()?.errorText ?? "failed" });
      this.#loading.delete(request);
    });
    page.on("websocket", (socket) => {
      const entry = this.#list("GET", socket.url());
      socket.on("socketerror", (message) => Object.assign(entry, { failure: clip(message, MOST_LINE_CHARACTERS) }));
    });
  }

  #list(method: string, url: string): NetworkRequest {
    return append(this.requests, { method: clip(method, 20), url: clip(url, MOST_LINE_CHARACTERS) });
  }

  #update(request: Request, fields: Partial<NetworkRequest>): void {
    Object.assign(this.#entries.get(request) ?? {}, fields);
  }

  #log(type: string, text: string): void {
    append(this.messages, { type, text: clip(text, MOST_LINE_CHARACTERS) });
  }
}

function append<T>(list: T[], entry: T): T {
  if (list.push(entry) > MOST_ENTRIES) list.shift();
  return entry;
}
