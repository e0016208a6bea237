// AgentBay's desktop and phone. There is no screen behind them: they check their arguments and track the cursor.
import { crc32, deflateSync } from "node:zlib";

const BUTTONS = ["left", "right", "middle"];
const integers = (...names) => Object.fromEntries(names.map((name) => [`${name}!`, "integer"]));
const POINT = integers("x", "y");

const accept = () => "ok";

function moveTo(sandbox, { x, y }) {
  sandbox.cursor = { x, y };
  return "ok";
}

export const DESKTOP = {
  screen: { width: 1024, height: 768 },
  tools: {
    click_mouse: [{ ...POINT, button: [...BUTTONS, "double_left"] }, moveTo],
    move_mouse: [POINT, moveTo],
    drag_mouse: [
      { ...integers("from_x", "from_y", "to_x", "to_y"), button: BUTTONS },
      (sandbox, { to_x: x, to_y: y }) => moveTo(sandbox, { x, y }),
    ],
    scroll: [{ ...POINT, "direction!": ["up", "down", "left", "right"], amount: "integer" }, moveTo],
    input_text: [{ "text!": "string" }, accept],
    press_keys: [{ "keys!": "strings", hold: "boolean" }, accept],
    release_keys: [{ "keys!": "strings" }, accept],
    get_cursor_position: [{}, ({ cursor }) => cursor ?? { x: 0, y: 0 }],
    get_screen_size: [{}, () => ({ ...DESKTOP.screen, dpiScalingFactor: 1 })],
  },
};

export const PHONE = {
  screen: { width: 1080, height: 1920 },
  tools: {
    tap: [POINT, accept],
    swipe: [{ ...integers("start_x", "start_y", "end_x", "end_y"), duration_ms: "integer" }, accept],
    input_text: [{ "text!": "string" }, accept],
    send_key: [integers("key"), accept],
  },
};

/** A black PNG. */
export function screenshotOf({ width, height }) {
  const greyscale = Buffer.from([8, 0, 0, 0, 0]);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.concat([word(width), word(height), greyscale])),
    chunk("IDAT", deflateSync(Buffer.alloc((1 + width) * height))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

function chunk(type, data) {
  const content = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([word(data.length), content, word(crc32(content))]);
}

function word(number) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(number);
  return bytes;
}
