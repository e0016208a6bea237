import type { Tools, Toolset } from "../index.js";
import type { BrowserCalls, MethodsOf, NoInput, Signature, ToolsOf } from "./browser.js";
import type { Sandbox, SandboxImage } from "./service.js";

declare module "./service.js" {
  interface SandboxTypes {
    gui: GuiSandbox;
    mobile: MobileSandbox;
    agentbay: AgentBaySandbox;
  }
  interface SandboxTypeSettings {
    gui: GuiSettings;
    mobile: MobileSettings;
    agentbay: AgentBaySettings;
  }
}

/** In pixels, from the top left. */
export type Point = readonly [x: number, y: number];

export interface Screenshot {
  image: SandboxImage;
  /** Where it was saved, if it was given a `filename`. */
  path?: string;
}

export interface GuiSettings {
  /** Default 1280 by 800. */
  screen?: { width: number; height: number } | undefined;
  /** A program in the sandbox, or `false` for none. By default the first of openbox, xfwm4, fluxbox, icewm and jwm. */
  windowManager?: string | false | undefined;
}

/** Its `bash` has the desktop's `DISPLAY`. */
export interface GuiSandbox extends Sandbox<"gui", Tools & ToolsOf<GuiCalls>>, MethodsOf<GuiCalls> {}

export interface GuiCalls {
  /** A screenshot gives its image. Every other action gives where the pointer is afterwards. */
  computer_use: Signature<
    ComputerUseInput,
    [action: ComputerAction, coordinate?: Point, text?: string],
    Partial<Screenshot & { x: number; y: number }>
  >;
}

export type ComputerAction =
  | "get_screenshot"
  | "screenshot"
  | "get_cursor_position"
  | "cursor_position"
  | "mouse_move"
  | "left_click"
  | "right_click"
  | "middle_click"
  | "double_click"
  | "triple_click"
  | "left_click_drag"
  | "scroll"
  | "type"
  | "key";

export interface ComputerUseInput {
  action: ComputerAction;
  /** Where to move, click or scroll, or where a drag ends. A click or a scroll without it happens at the pointer. */
  coordinate?: Point;
  /** What to type, or keys such as `ctrl+s`. */
  text?: string;
  /** Where a drag starts. Default: at the pointer. */
  start_coordinate?: Point;
  /** Default "down". */
  scroll_direction?: "up" | "down" | "left" | "right";
  /** In notches of the wheel. Default 3. */
  scroll_amount?: number;
  /** Also saves a screenshot at this path in the workspace. */
  filename?: string;
}

export interface MobileSettings {
  /** Where the device's adb listens, as `host:port`. */
  device: string;
}

export interface MobileSandbox extends Sandbox<"mobile", ToolsOf<MobileCalls>>, MethodsOf<MobileCalls> {}

type Done = { success: true };

export interface MobileCalls {
  mobile_tap: Signature<{ coordinate: Point }, [coordinate: Point], Done>;
  /** `duration` is in milliseconds, 300 by default. */
  mobile_swipe: Signature<
    { start: Point; end: Point; duration?: number },
    [start: Point, end: Point, duration?: number],
    Done
  >;
  mobile_input_text: Signature<{ text: string }, [text: string], Done>;
  /** Android's number for the key, or a name such as `"HOME"` or `"KEYCODE_BACK"`. */
  mobile_key_event: Signature<{ code: number | string }, [code: number | string], Done>;
  mobile_get_screenshot: Signature<{ filename?: string }, [filename?: string], Screenshot>;
  mobile_get_screen_resolution: Signature<NoInput, [], { width: number; height: number }>;
}

export type AgentBayDevice = "desktop" | "mobile" | "browser";

export interface AgentBaySettings {
  /** Which tools it has beside the shell's. It also picks the image, unless the provider names one. Default "desktop". */
  device?: AgentBayDevice | undefined;
  /** The folder of playwright-core on this host, for the browser. By default the application's. */
  playwrightPath?: string | undefined;
}

/** Closing it ends its AgentBay session. The methods of a device that it does not have reject with `UNSUPPORTED`. */
export interface AgentBaySandbox
  extends Sandbox<"agentbay", Tools & Toolset>,
    MethodsOf<GuiCalls>,
    MethodsOf<MobileCalls>,
    MethodsOf<BrowserCalls> {}
