// `computer_use`, on AgentBay's desktop tools.
import type { CallOptions, ComputerUseInput, Point, Session } from "../../../index.js";
import { SandboxError } from "../../error.js";
import type { Performer } from "../driver/tools.js";
import { computerUse } from "../gui.js";
import { combinationsOf } from "../inside/gui/keys.js";
import type { KindContext } from "../kind.js";
import { askTool, callTool, unreadable } from "./calls.js";
import { screenshot } from "./screen.js";

export const DESKTOP_TOOLS = { computer_use: computerUse("It has no triple_click.") };

const BUTTONS = { left_click: "left", right_click: "right", middle_click: "middle", double_click: "double_left" };
/** AgentBay's names for X's. Any other name of several letters only gets a capital. */
const KEYS = new Map(
  Object.entries({
    return: "Enter",
    control: "Ctrl",
    escape: "Esc",
    backspace: "Backspace",
    page_up: "PageUp",
    page_down: "PageDown",
    super: "Win",
  }),
);

export function desktop(context: KindContext): Performer {
  return { call: (_, input, options) => perform(context, input as ComputerUseInput, options) };
}

async function perform(context: KindContext, input: ComputerUseInput, options: CallOptions): Promise<object> {
  const { session } = context;
  const { action, coordinate, start_coordinate, text = "", scroll_direction = "down", scroll_amount = 3 } = input;
  const call = (name: string, fields: object) => callTool(session, name, fields, options);
  const at = async (point: Point | undefined) => (point ? { x: point[0], y: point[1] } : pointer(session, options));
  switch (action) {
    case "get_screenshot":
    case "screenshot":
      return screenshot(context, input.filename, options);
    case "triple_click":
      throw new SandboxError("UNSUPPORTED", "AgentBay has no triple click. Click, and then press ctrl+a.");
    case "mouse_move":
      await call("move_mouse", await at(coordinate));
      break;
    case "left_click":
    case "right_click":
    case "middle_click":
    case "double_click":
      await call("click_mouse", { ...(await at(coordinate)), button: BUTTONS[action] });
      break;
    case "left_click_drag": {
      const [from, to] = [await at(start_coordinate), await at(coordinate)];
      await call("drag_mouse", { from_x: from.x, from_y: from.y, to_x: to.x, to_y: to.y, button: "left" });
      break;
    }
    case "scroll":
      await call("scroll", { ...(await at(coordinate)), direction: scroll_direction, amount: scroll_amount });
      break;
    case "type":
      await call("input_text", { text });
      break;
    case "key":
      for (const names of combinationsOf(text)) await call("press_keys", { keys: names.map(keyName), hold: false });
  }
  return pointer(session, options);
}

async function pointer(session: Session, options: CallOptions): Promise<{ x: number; y: number }> {
  const { x, y } = await askTool(session, "get_cursor_position", {}, options);
  if (typeof x === "number" && typeof y === "number") return { x, y };
  throw unreadable("get_cursor_position");
}

function keyName(name: string): string {
  return KEYS.get(name.toLowerCase()) ?? name.replace(/^.(?=.)/, (first) => first.toUpperCase());
}
