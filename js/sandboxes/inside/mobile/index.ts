// The `mobile_*` tools, as lines for the device's shell.
import type { InputsOf, MobileCalls } from "../../../../index.js";
import { screenshotOutcome } from "../files.js";
import { type Call, Failure, type Outcome, type Reply } from "../protocol.js";
import { type Device, findAdb, type Shell, withDevice } from "./adb.js";

type MobileInputs = InputsOf<MobileCalls>;
type Methods = {
  [Name in keyof MobileInputs]: (shell: Shell, input: MobileInputs[Name], call: Call) => Promise<Outcome>;
};

const DONE = { value: { success: true } };
const KEY_OF_CHARACTER: Record<string, string> = { "\n": "KEYCODE_ENTER", "\t": "KEYCODE_TAB" };
/** Old devices take lines of up to 4,096 bytes, and quoting can make text four times as long. */
const PIECE = /[\n\t]|(?:[^\n\t%]|%(?!s)){1,500}|%/g;

const METHODS: Methods = {
  mobile_tap: (shell, { coordinate }) => input(shell, [["tap", ...coordinate]]),
  mobile_swipe: (shell, { start, end, duration = 300 }) => input(shell, [["swipe", ...start, ...end, duration]]),
  mobile_key_event: (shell, { code }) => input(shell, [["keyevent", keyName(code)]]),
  mobile_input_text: (shell, { text }) => input(shell, keystrokes(text)),

  async mobile_get_screenshot(shell, { filename }, call) {
    const png = await shell("screencap -p", "exec-out");
    if (png.subarray(1, 4).toString() === "PNG") return screenshotOutcome(call, png, filename);
    throw new Failure("PROVIDER_UNREACHABLE", "The device gave no screenshot. Its app may forbid them.");
  },

  async mobile_get_screen_resolution(shell) {
    // An "Override size" follows the "Physical size", and is the one that taps use.
    const size = [...(await shell("wm size")).toString().matchAll(/size: (\d+)x(\d+)/g)].at(-1);
    if (size) return { value: { width: Number(size[1]), height: Number(size[2]) } };
    throw new Failure("PROVIDER_UNREACHABLE", "The device did not give its size. Wait until it has started.");
  },
};

export async function answer(call: Call<Device>): Promise<Reply> {
  if (call.method === "prepare") return { value: { adb: findAdb() } };
  const method = METHODS[call.method as keyof Methods];
  return withDevice(call, (shell) => method(shell, call.input as never, call));
}

/** Runs Android's `input` with each list of arguments. adb hands its line to a shell, so every word is quoted. */
async function input(shell: Shell, commands: (string | number)[][]): Promise<Outcome> {
  const quote = (word: string | number) => (/^\w+$/.test(`${word}`) ? word : `'${`${word}`.replaceAll("'", "'\\''")}'`);
  for (const words of commands) await shell(["input", ...words.map(quote)].join(" "));
  return DONE;
}

/** `input text` reads `%s` as a space and has no escape for it, so those two characters go in separate pieces. */
function keystrokes(text: string): string[][] {
  if (/[^\n\t -~]/.test(text)) {
    throw new Failure("INVALID_ARGUMENT", "Android types only ASCII over adb. Tap other characters on its keyboard.");
  }
  const pieces = text.match(PIECE) ?? [];
  return pieces.map((piece) => (/^[\n\t]$/.test(piece) ? ["keyevent", `${KEY_OF_CHARACTER[piece]}`] : ["text", piece]));
}

function keyName(code: number | string): string {
  return /^(\d+$|KEYCODE_)/i.test(`${code}`) ? `${code}`.toUpperCase() : `KEYCODE_${code}`.toUpperCase();
}
