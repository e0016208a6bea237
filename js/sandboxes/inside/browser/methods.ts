// What each `browser_*` tool does to the window.
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserCalls, InputsOf, NetworkRequest } from "../../../../index.js";
import { Failure, type Outcome } from "../protocol.js";
import { navigate } from "./navigate.js";
import type { Upload, Wait } from "./playwright.js";
import { ABORTED, type Tab } from "./tab.js";
import { firstThatFit } from "./text.js";
import type { Window } from "./window.js";

/** The way into the workspace and out of it. */
export interface Files {
  upload(path: string): Promise<Upload>;
  /** `path` is for the caller, and `file` is where the bytes can be fetched. */
  save(bytes: Buffer, destination: Destination): Promise<{ path: string; file: string }>;
}

/** Without a `filename`, a new file in `folder` that is called much like `name`. */
export interface Destination {
  filename: string | undefined;
  folder: string;
  name: string;
}

export interface Scene {
  window: Window;
  files: Files;
  room: number;
  /** For a page to load or answer. */
  wait: Wait;
  /** For an element to be ready, which is shorter: one that is covered or disabled mostly stays so. */
  briefly: Wait;
}

type BrowserInputs = InputsOf<BrowserCalls>;
type Methods = {
  [Name in Exclude<keyof BrowserInputs, "browser_close">]: (
    input: BrowserInputs[Name],
    scene: Scene,
  ) => Promise<Outcome>;
};

export const METHODS: Methods = {
  browser_navigate: onPage((tab, { url }, scene) => navigate(tab, url, scene)),
  browser_navigate_back: onPage(({ page }, _, { wait }) => page.goBack({ ...wait, waitUntil: "commit" })),
  browser_navigate_forward: onPage(({ page }, _, { wait }) => page.goForward({ ...wait, waitUntil: "commit" })),
  browser_snapshot: ({ offset }, scene) => stateOf(scene, offset),
  browser_resize: onPage(({ page }, size) => page.setViewportSize(size)),
  browser_press_key: onPage(({ page }, { key }) => page.keyboard.press(key)),
  browser_hover: onPage(async (tab, { ref }, { briefly }) => (await tab.element(ref)).hover(briefly)),

  browser_click: onPage(async (tab, { ref, button = "left", double_click }, { briefly }) => {
    await (await tab.element(ref)).click({ ...briefly, button, clickCount: double_click ? 2 : 1 });
  }),

  browser_drag: onPage(async (tab, { start_ref, end_ref }, { briefly }) => {
    await (await tab.element(start_ref)).dragTo(await tab.element(end_ref), briefly);
  }),

  browser_type: onPage(async (tab, { ref, text, slowly, submit }, { wait, briefly }) => {
    const element = await tab.element(ref);
    await (slowly ? element.pressSequentially(text, wait) : element.fill(text, briefly));
    if (submit) await element.press("Enter", wait);
  }),

  browser_select_option: onPage(async (tab, { ref, values }, { briefly }) => {
    await (await tab.element(ref)).selectOption(values, briefly);
  }),

  browser_file_upload: onPage(async (tab, { paths, ref }, { files, briefly }) => {
    const uploads = await Promise.all(paths.map(files.upload));
    if (ref) return (await tab.element(ref)).setInputFiles(uploads, briefly);
    if (!tab.fileChooser) throw invalid("No file chooser is open. Click the page's button first, or give its ref.");
    await tab.fileChooser.setFiles(uploads, briefly);
    tab.fileChooser = undefined;
  }),

  browser_wait_for: onPage(async ({ page }, { time, text, text_gone }, { wait }) => {
    const shown = (words: string) => page.getByText(words).filter({ visible: true }).first();
    if (time) await sleep(time * 1000, undefined, wait);
    if (text_gone) await shown(text_gone).waitFor({ ...wait, state: "hidden" });
    if (text) await shown(text).waitFor({ ...wait, state: "visible" });
  }),

  async browser_handle_dialog({ accept, prompt_text }, scene) {
    const tab = await scene.window.front();
    const { dialog } = tab;
    if (!dialog) throw invalid("No dialog is open.");
    tab.dialog = undefined;
    await tab.act(() => (accept ? dialog.accept(prompt_text) : dialog.dismiss()));
    return stateOf(scene);
  },

  async browser_take_screenshot({ filename, raw, ref, full_page = false }, { window, files, wait }) {
    const tab = await usableTab(window);
    const isJpeg = filename && /\.(png|jpe?g)$/i.test(filename) ? !/png$/i.test(filename) : raw === false;
    const options = { ...wait, type: isJpeg ? "jpeg" : "png" } as const;
    const element = ref ? await tab.element(ref) : undefined;
    const bytes = await (element?.screenshot(options) ?? tab.page.screenshot({ ...options, fullPage: full_page }));
    const { path, file } = await files.save(bytes, { filename, folder: "screenshots", name: `page.${options.type}` });
    return { value: { path }, image: { file, size: bytes.length } };
  },

  async browser_pdf_save({ filename }, { window, files }) {
    const { page } = await usableTab(window);
    const pdf = await page.pdf({ printBackground: true });
    const { path } = await files.save(pdf, { filename, folder: "downloads", name: "page.pdf" });
    return { value: { path } };
  },

  async browser_console_messages(_, { window, room }) {
    return { value: { messages: latest((await window.front()).messages, room) } };
  },

  async browser_network_requests(_, { window, room }) {
    return { value: { requests: latest((await window.front()).requests, room) } };
  },

  browser_tab_list: async (_, { window, room }) => ({ value: { tabs: await window.list(room) } }),

  async browser_tab_new({ url }, scene) {
    await scene.window.newTab();
    return url ? METHODS.browser_navigate({ url }, scene) : stateOf(scene);
  },

  async browser_tab_select({ index }, scene) {
    await scene.window.select(index);
    return stateOf(scene);
  },

  async browser_tab_close({ index }, scene) {
    await (index ? scene.window.tab(index) : await scene.window.front()).page.close();
    return stateOf(scene);
  },
};

/** A method that acts on the tab in front, and gives the page as it is afterwards. */
function onPage<Input>(action: (tab: Tab, input: Input, scene: Scene) => Promise<unknown>) {
  return async (input: Input, scene: Scene): Promise<Outcome> => {
    const tab = await usableTab(scene.window);
    const before = tab.navigation;
    await tab.act(() => action(tab, input, scene));
    const after = tab.navigation;
    const note = after && after !== before && mishapOf(after);
    if (note) scene.window.notes.add(note);
    return stateOf(scene);
  };
}

/** A page's snapshot may not show that its request went wrong. */
function mishapOf({ method, url, status = 0, failure, blocked }: NetworkRequest): string | undefined {
  if (blocked) return `The sandbox blocked ${method} ${url}.`;
  if (status >= 400) return `${method} ${url} got the status ${status}.`;
  return failure && failure !== ABORTED ? `${method} ${url} failed: ${failure}` : undefined;
}

async function usableTab(window: Window): Promise<Tab> {
  const tab = await window.front();
  if (tab.dialog) throw invalid("A dialog is open. Answer it with browser_handle_dialog first.");
  return tab;
}

async function stateOf({ window, wait, room }: Scene, offset?: number): Promise<Outcome> {
  return { value: await window.state(wait, room, offset) };
}

function latest<T>(entries: T[], room: number): T[] {
  return firstThatFit([...entries].reverse(), room).reverse();
}

function invalid(message: string): Failure {
  return new Failure("INVALID_ARGUMENT", message);
}
