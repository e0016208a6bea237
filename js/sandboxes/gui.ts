// The `gui` sandbox: a desktop on Xvfb, driven by xdotool.
import type { ComputerAction, ComputerUseInput, GuiSettings } from "../../index.js";
import { invalid } from "../error.js";
import { showing } from "./driver/host.js";
import { Driver } from "./driver/index.js";
import {
  checkSettings,
  integer,
  operationsOf,
  point,
  refuseSecrets,
  SIZE_SETTING,
  type ToolSpec,
  text,
} from "./driver/tools.js";
import type { Kind } from "./kind.js";

type Field = Exclude<keyof ComputerUseInput, "action">;

const CLICK = { takes: ["coordinate"] } as const;
const ACTIONS: Record<ComputerAction, { needs?: Field; takes?: readonly Field[] }> = {
  get_screenshot: { takes: ["filename"] },
  screenshot: { takes: ["filename"] },
  get_cursor_position: {},
  cursor_position: {},
  mouse_move: { needs: "coordinate" },
  left_click: CLICK,
  right_click: CLICK,
  middle_click: CLICK,
  double_click: CLICK,
  triple_click: CLICK,
  left_click_drag: { needs: "coordinate", takes: ["start_coordinate"] },
  scroll: { takes: ["coordinate", "scroll_direction", "scroll_amount"] },
  type: { needs: "text" },
  key: { needs: "text" },
};

/** About how long a character takes that is not on the keyboard. The others take half as long. */
const KEYSTROKE_MS = 25;

const SETTINGS = {
  screen: SIZE_SETTING,
  windowManager: { anyOf: [{ type: "string", minLength: 1 }, { const: false }] },
};

export const gui: Kind<GuiSettings> = {
  needsRealOs: true,
  settings: ["screen", "windowManager"],

  sandbox(options, settings, { isRemote }) {
    checkSettings("gui", settings, SETTINGS);
    return isRemote ? options : showing(options);
  },

  async create(context) {
    const { session, settings } = context;
    const { width, height } = settings.screen ?? { width: 1280, height: 800 };
    const driver = await Driver.connect("gui", { width, height, windowManager: settings.windowManager }, context);
    const about = `The screen is ${width} by ${height} pixels. Open a program with bash: setsid PROGRAM >/dev/null 2>&1 &`;
    return { tools: session.tools, operations: operationsOf({ computer_use: computerUse(about) }, session, driver) };
  },
};

export function computerUse(aboutDesktop: string): ToolSpec<ComputerUseInput> {
  return {
    description: `Use a desktop's mouse and keyboard, or see its screen. Look before you click, and after. ${aboutDesktop}`,
    input: {
      action: { type: "string", enum: Object.keys(ACTIONS), description: "What to do." },
      coordinate: point("Where to move, click or scroll, or where a drag ends. A click without it is at the pointer."),
      text: { ...text("For type, the text. For key, keys such as Return, ctrl+s or alt+Tab.", 10_000), minLength: 1 },
      start_coordinate: point("Where a drag starts, if not at the pointer."),
      scroll_direction: { type: "string", enum: ["up", "down", "left", "right"], description: "Default down." },
      scroll_amount: integer("Notches of the wheel. Default 3.", 1, 100),
      filename: text("A path in /workspace at which to save the screenshot too."),
    },
    required: ["action"],
    check({ action, ...fields }, session) {
      const { needs, takes = [] } = ACTIONS[action];
      if (needs && !(needs in fields)) throw invalid(`${action} needs ${needs}.`);
      const known: string[] = needs ? [needs, ...takes] : [...takes];
      const unused = Object.keys(fields).find((field) => !known.includes(field));
      if (unused) throw invalid(`${action} has no use for ${unused}. It takes ${known.join(", ") || "nothing else"}.`);
      if (fields.text?.includes("\0")) throw invalid("text must have no NUL character.");
      refuseSecrets(session, fields.text);
    },
    durationMs: ({ text = "" }) => text.length * KEYSTROKE_MS,
  };
}
