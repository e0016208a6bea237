// `computer_use`, on Xvfb and xdotool.
import { setTimeout as sleep } from "node:timers/promises";
import type { ComputerAction, ComputerUseInput, Point } from "../../../../index.js";
import { screenshotOutcome } from "../files.js";
import { requireProgram, run } from "../programs.js";
import { type Call, Failure, failed, type Outcome, type Reply, withNotes } from "../protocol.js";
import { type Display, findWindowManager, readFrameBuffer, type Settings, useDisplay } from "./display.js";
import { typeableParts } from "./keymap.js";
import { keyArguments, unknownKey } from "./keys.js";
import { pngOfXwd } from "./png.js";

const BUTTONS = { left: "1", middle: "2", right: "3" };
const WHEEL = { up: "4", down: "5", left: "6", right: "7" };
const KEY_DELAY_MS = 12;
/** For a program to read its keystrokes, before their keys are given other characters. */
const CATCH_UP_MS = 150;
/** Many programs see a drag only if the pointer is seen on its way. */
const DRAG_STEPS = 8;

export async function answer(call: Call<Settings>): Promise<Reply> {
  const xdotool = requireProgram("xdotool", "xdotool xvfb");
  const { display, notes } = await useDisplay(call);
  const desktop = new Desktop(call, display, xdotool);
  if (call.method === "prepare") return { value: {}, notes };
  return withNotes(await desktop.perform(call.input as ComputerUseInput).catch(failed), notes);
}

class Desktop {
  constructor(
    private readonly call: Call<Settings>,
    private readonly display: Display,
    private readonly program: string,
  ) {}

  async perform(input: ComputerUseInput): Promise<Outcome> {
    const { action, coordinate, start_coordinate, filename } = input;
    for (const point of [coordinate, start_coordinate]) if (point) this.#checkOnScreen(point);
    if (action === "get_screenshot" || action === "screenshot") {
      return screenshotOutcome(this.call, pngOfXwd(readFrameBuffer(this.call.folder)), filename);
    }
    await this.#act(action, input);
    const { x, y } = await this.#pointer();
    return { value: { x, y } };
  }

  /** The host has checked that the action has the inputs that it needs. */
  async #act(action: ComputerAction, input: ComputerUseInput): Promise<unknown> {
    const { coordinate, text = "", scroll_direction = "down", scroll_amount = 3 } = input;
    if (action === "left_click_drag") return this.#drag(input.start_coordinate, coordinate as Point);
    if (coordinate) await this.#xdotool(moveTo(coordinate));
    switch (action) {
      case "key":
        return this.#press(text);
      case "type":
        return this.#type(text);
      case "left_click":
        return this.#click(BUTTONS.left, 1);
      case "double_click":
        return this.#click(BUTTONS.left, 2);
      case "triple_click":
        return this.#click(BUTTONS.left, 3);
      case "middle_click":
        return this.#click(BUTTONS.middle, 1);
      case "right_click":
        return this.#click(BUTTONS.right, 1);
      case "scroll":
        return this.#xdotool(clicks(WHEEL[scroll_direction], scroll_amount));
    }
  }

  async #click(button: string, count: number): Promise<void> {
    // Giving the keyboard to the window that is clicked is a window manager's job. It fails if that has just closed.
    if (!findWindowManager(this.call.settings)) await this.#run(["getmouselocation", "windowfocus"]);
    await this.#xdotool(clicks(button, count));
  }

  async #drag(start: Point | undefined, [toX, toY]: Point): Promise<void> {
    if (start) await this.#xdotool(moveTo(start));
    const { x, y } = await this.#pointer();
    const steps = Array.from({ length: DRAG_STEPS }, (_, step) => {
      const between = (from: number, to: number) => Math.round(from + ((to - from) * (step + 1)) / DRAG_STEPS);
      return [...moveTo([between(x, toX), between(y, toY)]), "sleep", "0.01"];
    });
    await this.#xdotool(["mousedown", BUTTONS.left, ...steps.flat(), "mouseup", BUTTONS.left]);
  }

  async #type(text: string): Promise<void> {
    // For a line feed, some versions press the Linefeed key, which few programs take for Enter.
    const whole = text.replace(/\r?\n/g, "\r");
    for await (const part of typeableParts(this.display, whole)) {
      await this.#xdotool(["type", "--delay", `${KEY_DELAY_MS}`, "--file", "-"], part);
      if (part !== whole) await sleep(CATCH_UP_MS);
    }
  }

  async #press(text: string): Promise<void> {
    for (const combination of keyArguments(text)) {
      const { stderr } = await this.#xdotool(["key", "--", combination]);
      const unknown = /No such key name '(.*?)'/.exec(stderr)?.[1];
      if (unknown) throw unknownKey(unknown);
    }
  }

  async #pointer(): Promise<{ x: number; y: number }> {
    const { stdout } = await this.#xdotool(["getmouselocation"]);
    const [, x, y] = /x:(\d+) y:(\d+)/.exec(stdout.toString()) ?? [];
    return { x: Number(x), y: Number(y) };
  }

  #checkOnScreen([x, y]: Point): void {
    const { width, height } = this.call.settings;
    if (x < width && y < height) return;
    throw new Failure("INVALID_ARGUMENT", `[${x}, ${y}] is off the screen, which is ${width} by ${height} pixels.`);
  }

  async #xdotool(args: string[], stdin?: string) {
    const finished = await this.#run(args, stdin);
    if (finished.isOk) return finished;
    throw new Failure("PROVIDER_UNREACHABLE", `xdotool failed: ${finished.stderr}`);
  }

  #run(args: string[], stdin = "") {
    return run(this.program, args, { timeoutMs: this.call.timeoutMs, stdin });
  }
}

const moveTo = ([x, y]: Point) => ["mousemove", `${x}`, `${y}`];
const clicks = (button: string, count: number) => ["click", "--repeat", `${count}`, "--delay", "20", button];
