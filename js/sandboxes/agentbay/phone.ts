// The `mobile_*` tools, on AgentBay's phone.
import type { CallOptions, InputsOf, MobileCalls } from "../../../index.js";
import { invalid } from "../../error.js";
import type { Performer } from "../driver/tools.js";
import type { KindContext } from "../kind.js";
import { callTool, unreadable } from "./calls.js";
import { screenshot } from "./screen.js";

type Inputs = InputsOf<MobileCalls>;
type Methods = { [Name in keyof Inputs]: (input: Inputs[Name], options: CallOptions) => Promise<object> };

/** AgentBay takes only a key's number. */
const KEY_CODES = new Map(
  Object.entries({
    HOME: 3,
    BACK: 4,
    VOLUME_UP: 24,
    VOLUME_DOWN: 25,
    POWER: 26,
    TAB: 61,
    ENTER: 66,
    DEL: 67,
    MENU: 82,
    APP_SWITCH: 187,
  }),
);
/** Where a PNG has its size. */
const [WIDTH_AT, HEIGHT_AT] = [16, 20];

export function phone(context: KindContext): Performer {
  const act = async (name: string, input: object, options: CallOptions) => {
    await callTool(context.session, name, input, options);
    return { success: true };
  };
  const methods: Methods = {
    mobile_tap: ({ coordinate: [x, y] }, options) => act("tap", { x, y }, options),
    mobile_swipe: ({ start: [start_x, start_y], end: [end_x, end_y], duration = 300 }, options) =>
      act("swipe", { start_x, start_y, end_x, end_y, duration_ms: duration }, options),
    mobile_input_text: ({ text }, options) => act("input_text", { text }, options),
    mobile_key_event: ({ code }, options) => act("send_key", { key: numberOf(code) }, options),
    mobile_get_screenshot: ({ filename }, options) => screenshot(context, filename, options),
    async mobile_get_screen_resolution(_, options) {
      const { image } = await screenshot(context, undefined, options);
      if (image.mediaType !== "image/png") throw unreadable("screenshot");
      const png = Buffer.from(image.data, "base64");
      return { width: png.readUInt32BE(WIDTH_AT), height: png.readUInt32BE(HEIGHT_AT) };
    },
  };
  return { call: (name, input, options) => methods[name as keyof Methods](input as never, options) };
}

function numberOf(code: number | string): number {
  const name = `${code}`.toUpperCase();
  const number = /^\d+$/.test(name) ? Number(name) : KEY_CODES.get(name.replace(/^KEYCODE_/, ""));
  if (number !== undefined) return number;
  throw invalid(`Give the key ${code} by its number, or use one of: ${[...KEY_CODES.keys()].join(", ")}.`);
}
