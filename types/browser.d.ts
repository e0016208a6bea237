import type { Tool, Tools } from "../index.js";
import type { Sandbox, SandboxImage, SandboxOperation } from "./service.js";

declare module "./service.js" {
  interface SandboxTypes {
    browser: BrowserSandbox;
  }
  interface SandboxTypeSettings {
    browser: BrowserSettings;
  }
}

export interface BrowserSettings {
  /** Default 1280 by 720. */
  viewport?: { width: number; height: number } | undefined;
  /** Ports of the sandbox's own loopback that pages may reach, for a server that the agent starts there. */
  localPorts?: readonly number[] | undefined;
  /** Chromium's path in the sandbox. By default it is looked for on the PATH, and then among Playwright's downloads. */
  executablePath?: string | undefined;
  /** The folder of playwright-core in the sandbox. By default the application's on `local`, and else the image's. */
  playwrightPath?: string | undefined;
}

export interface BrowserSandbox extends Sandbox<"browser", Tools & ToolsOf<BrowserCalls>>, MethodsOf<BrowserCalls> {}

/** A tool's input, the fields of that in the order in which its method takes them, and its result. */
export interface Signature<Input = object, Fields extends unknown[] = unknown[], Output = object> {
  input: Input;
  fields: Fields;
  output: Output & Noted;
}

export interface Noted {
  /** What happened besides: for example, that the program had ended and its state was lost. */
  notes?: string[];
}

export type InputsOf<Calls extends Record<keyof Calls, Signature>> = { [Name in keyof Calls]: Calls[Name]["input"] };

export type MethodsOf<Calls extends Record<keyof Calls, Signature>> = {
  [Name in keyof Calls]: SandboxOperation<Calls[Name]["input"], Calls[Name]["fields"], Calls[Name]["output"]>;
};

export type ToolsOf<Calls extends Record<keyof Calls, Signature>> = {
  [Name in keyof Calls]: Tool<Calls[Name]["input"], Calls[Name]["output"]>;
};

export type NoInput = Record<string, never>;

/** `ref` comes from the latest snapshot. `element` says in words what it is, for the audit and for approvals. */
export interface ElementInput {
  element?: string;
  ref: string;
}

type OnPage<Input, Fields extends unknown[]> = Signature<Input, Fields, PageState & Downloaded>;
type OnElement<Input, Fields extends unknown[]> = OnPage<
  ElementInput & Input,
  [element: string, ref: string, ...Fields]
>;
type MouseButton = "left" | "right" | "middle";

export interface BrowserCalls {
  browser_navigate: OnPage<{ url: string }, [url: string]>;
  browser_navigate_back: OnPage<NoInput, []>;
  browser_navigate_forward: OnPage<NoInput, []>;
  /** `offset` is the first line, from 1, for a page that is too long for one result. */
  browser_snapshot: OnPage<{ offset?: number }, [offset?: number]>;
  browser_click: OnElement<
    { button?: MouseButton; double_click?: boolean },
    [button?: MouseButton, double_click?: boolean]
  >;
  browser_hover: OnElement<unknown, []>;
  browser_type: OnElement<
    { text: string; submit?: boolean; slowly?: boolean },
    [text: string, submit?: boolean, slowly?: boolean]
  >;
  browser_select_option: OnElement<{ values: string[] }, [values: string[]]>;
  browser_drag: OnPage<
    { start_element?: string; start_ref: string; end_element?: string; end_ref: string },
    [start_element: string, start_ref: string, end_element: string, end_ref: string]
  >;
  browser_press_key: OnPage<{ key: string }, [key: string]>;
  /** Answers the open file chooser, or fills the file input `ref`. */
  browser_file_upload: OnPage<{ paths: string[]; ref?: string }, [paths: string[], ref?: string]>;
  browser_handle_dialog: OnPage<{ accept: boolean; prompt_text?: string }, [accept: boolean, prompt_text?: string]>;
  /** `time` is in seconds. */
  browser_wait_for: OnPage<
    { time?: number; text?: string; text_gone?: string },
    [time?: number, text?: string, text_gone?: string]
  >;
  browser_resize: OnPage<{ width: number; height: number }, [width: number, height: number]>;
  /** A PNG, unless `filename` ends in `.jpg` or `raw` is false. */
  browser_take_screenshot: Signature<
    { raw?: boolean; filename?: string; full_page?: boolean } & Partial<ElementInput>,
    [raw?: boolean, filename?: string, element?: string, ref?: string, full_page?: boolean],
    { path: string; image: SandboxImage } & Downloaded
  >;
  browser_pdf_save: Signature<{ filename?: string }, [filename?: string], { path: string } & Downloaded>;
  browser_console_messages: Signature<NoInput, [], { messages: ConsoleMessage[] } & Downloaded>;
  browser_network_requests: Signature<NoInput, [], { requests: NetworkRequest[] } & Downloaded>;
  browser_tab_list: Signature<NoInput, [], { tabs: BrowserTab[] } & Downloaded>;
  browser_tab_new: OnPage<{ url?: string }, [url?: string]>;
  browser_tab_select: OnPage<{ index: number }, [index: number]>;
  browser_tab_close: OnPage<{ index?: number }, [index?: number]>;
  /** Ends the browser, with its cookies. The next call starts a new one. */
  browser_close: Signature<NoInput, [], { success: true }>;
}

export interface PageState {
  url: string;
  title: string;
  /** The accessibility tree as YAML, with a `[ref=e2]` on each element. Empty while a dialog is open. */
  snapshot: string;
  dialog?: { type: string; message: string };
  /** If there are several. */
  tabs?: BrowserTab[];
}

export interface Downloaded {
  /** The paths of the downloads that this call moved into the workspace. */
  downloads?: string[];
}

export interface BrowserTab {
  /** From 1. */
  index: number;
  url: string;
  title: string;
  current: boolean;
}

export interface ConsoleMessage {
  type: string;
  text: string;
}

export interface NetworkRequest {
  method: string;
  url: string;
  status?: number;
  /** Chromium's reason, or the proxy's. A refused `https` request has `net::ERR_TUNNEL_CONNECTION_FAILED`. */
  failure?: string;
  /** The answer was the sandbox's refusal, and not the server's. */
  blocked?: true;
}
