// The running browser: its tabs, which of them is in front, and what it has to report.
import type { BrowserTab, PageState } from "../../../../index.js";
import { Failure } from "../protocol.js";
import type { Downloads } from "./downloads.js";
import type { Browser, Context, Page, Wait } from "./playwright.js";
import { MOST_LINE_CHARACTERS, Tab } from "./tab.js";
import { clip, firstThatFit, pageOfLines } from "./text.js";

const MOST_TABS = 20;

export interface Launched {
  browser: Browser;
  viewport: { width: number; height: number };
  /** None, if the network is open. */
  proxy?: URL | undefined;
  /** None, if the browser is on another machine. */
  downloads?: Downloads;
}

export class Window {
  /** For the next reply. */
  readonly notes = new Set<string>();
  #tabs: Tab[] = [];
  #front: Tab | undefined;

  private constructor(
    readonly launched: Launched,
    private readonly context: Context,
  ) {
    context.on("page", (page) => this.#adopt(page));
  }

  static async open(launched: Launched): Promise<Window> {
    const { browser, viewport, downloads } = launched;
    // A service worker's requests would be missing from the list.
    const options = { viewport, serviceWorkers: "block", acceptDownloads: downloads !== undefined };
    return new Window(launched, await browser.newContext(options));
  }

  async front(): Promise<Tab> {
    this.#front ??= this.#tabs.at(-1);
    return this.#front ?? this.newTab();
  }

  async newTab(): Promise<Tab> {
    if (this.#tabs.length >= MOST_TABS) {
      throw new Failure("RESOURCE_LIMIT", `${MOST_TABS} tabs are open. Close one with browser_tab_close.`);
    }
    const page = await this.context.newPage();
    return this.select(this.#tabs.findIndex((tab) => tab.page === page) + 1);
  }

  tab(index: number): Tab {
    const tab = this.#tabs[index - 1];
    if (tab) return tab;
    throw new Failure("NOT_FOUND", `There is no tab ${index}. ${this.#tabs.length} are open, counted from 1.`);
  }

  async select(index: number): Promise<Tab> {
    const tab = this.tab(index);
    this.#front = tab;
    await tab.untilDialog(() => tab.page.bringToFront());
    return tab;
  }

  async list(room: number): Promise<BrowserTab[]> {
    const front = await this.front();
    const describe = async (tab: Tab, index: number) => {
      return { index: index + 1, ...(await tab.heading()), current: tab === front };
    };
    return firstThatFit(await Promise.all(this.#tabs.map(describe)), room);
  }

  async state(wait: Wait, room: number, offset = 1): Promise<PageState> {
    const tab = await this.front();
    const snapshot = await tab.untilDialog(() => tab.page.ariaSnapshot({ ...wait, mode: "ai" }));
    const { dialog, fileChooser } = tab;
    if (dialog) this.notes.add("A dialog is open. Answer it with browser_handle_dialog.");
    if (fileChooser) this.notes.add("A file chooser is open. Answer it with browser_file_upload.");
    return {
      ...(await tab.heading()),
      snapshot: pageOfLines(snapshot ?? "", offset, room),
      ...(dialog && { dialog: { type: dialog.type(), message: clip(dialog.message(), MOST_LINE_CHARACTERS) } }),
      ...(this.#tabs.length > 1 && { tabs: await this.list(room / 4) }),
    };
  }

  #adopt(page: Page): void {
    const close = (note: string) => {
      this.notes.add(note);
      page.close().catch(() => {});
    };
    if (this.#tabs.length >= MOST_TABS) {
      close(`The page opened more than ${MOST_TABS} tabs. The rest were closed.`);
      return;
    }
    const tab = new Tab(page);
    this.#tabs.push(tab);
    page.on("download", (download) => {
      if (this.launched.downloads) this.launched.downloads.add(download);
      else this.notes.add("This browser cannot download files.");
    });
    page.on("crash", () => close("A tab crashed, perhaps for lack of memory, and its state was lost."));
    page.on("close", () => {
      this.#tabs = this.#tabs.filter((other) => other !== tab);
      if (this.#front === tab) this.#front = undefined;
    });
  }
}
