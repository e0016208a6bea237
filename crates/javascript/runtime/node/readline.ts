// `readline` for input that is not a terminal, which is all that there is here.

import { StringDecoder } from "string_decoder/";
import { codedError } from "../core/errors";
import { CUSTOM_PROMISIFY, defineHidden } from "../core/objects";
import type { AbortSignal } from "../web/abort";
import { EventEmitter, on, onAbort } from "./events";

type Input = NodeJS.ReadableStream;
type Output = { write(text: string): unknown };
type Settings = { input: Input; output?: Output; prompt?: string; signal?: AbortSignal };

class Interface extends EventEmitter {
  readonly input: Input;
  readonly output: Output | undefined;
  readonly terminal = false;
  closed = false;
  #prompt: string;
  readonly #decoder = new StringDecoder("utf8");
  #unfinished = "";
  #endedWithReturn = false;
  #answer: ((line: string) => void) | undefined;

  constructor({ input, output, prompt = "> ", signal }: Settings) {
    super();
    this.input = input;
    this.output = output;
    this.#prompt = prompt;
    const listeners = Object.entries({
      data: (chunk: string | Uint8Array) => this.write(chunk),
      end: () => this.#finish(),
      error: (error: unknown) => this.emit("error", error),
    });
    for (const [name, listener] of listeners) input.on(name, listener);
    this.once("close", () => {
      for (const [name, listener] of listeners) input.removeListener(name, listener);
    });
    input.resume();
    onAbort(signal, () => this.close());
  }

  write(chunk: string | Uint8Array): void {
    let text = typeof chunk === "string" ? chunk : this.#decoder.write(chunk as Buffer);
    if (this.#endedWithReturn && text.startsWith("\n")) text = text.slice(1);
    this.#endedWithReturn = text.endsWith("\r");
    const lines = text.split(text.includes("\r") ? /\r\n?|\n/ : "\n");
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() ?? "";
    for (const line of lines) this.#deliver(line);
  }

  #deliver(line: string): void {
    const answer = this.#answer;
    this.#answer = undefined;
    if (answer) answer(line);
    else this.emit("line", line);
  }

  #finish(): void {
    if (this.#unfinished) this.emit("line", this.#unfinished);
    this.close();
  }

  /** Options may come before the callback. */
  question(query: string, ...rest: unknown[]): unknown {
    if (this.closed) throw codedError(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
    this.#answer = rest.at(-1) as (line: string) => void;
    this.resume();
    this.output?.write(query);
    return undefined;
  }

  setPrompt(prompt: string): void {
    this.#prompt = prompt;
  }

  getPrompt(): string {
    return this.#prompt;
  }

  prompt(): void {
    this.resume();
    this.output?.write(this.#prompt);
  }

  pause(): this {
    this.input.pause();
    this.emit("pause");
    return this;
  }

  resume(): this {
    if (this.input.isPaused()) this.emit("resume");
    this.input.resume();
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.pause();
    this.closed = true;
    this.emit("close");
  }

  [Symbol.asyncIterator](): AsyncIterator<unknown> {
    return on(this, "line", { close: ["close"] }, ([line]) => line);
  }
}

function ask(this: Interface, query: string): Promise<string> {
  return new Promise((resolve) => Interface.prototype.question.call(this, query, resolve));
}
defineHidden(Interface.prototype.question, { [CUSTOM_PROMISIFY]: ask });

class PromiseInterface extends Interface {
  override question(query: string): Promise<string> {
    return ask.call(this, query);
  }
}

function toSettings(first: Input | Settings, output?: Output): Settings {
  return "input" in first ? first : { input: first, output };
}

export function createInterface(first: Input | Settings, output?: Output): Interface {
  return new Interface(toSettings(first, output));
}

function moveCursor(output: Output, columns: number, rows = 0): unknown {
  const step = (count: number, back: string, forth: string) =>
    count ? `\x1b[${Math.abs(count)}${count < 0 ? back : forth}` : "";
  return output.write(step(columns, "D", "C") + step(rows, "A", "B"));
}

export const readline = {
  Interface,
  createInterface,
  moveCursor,
  cursorTo: (output: Output, column: number, row?: number) =>
    output.write(typeof row === "number" ? `\x1b[${row + 1};${column + 1}H` : `\x1b[${column + 1}G`),
  clearLine: (output: Output, direction = 0) => output.write(`\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`),
  clearScreenDown: (output: Output) => output.write("\x1b[0J"),
  promises: {
    Interface: PromiseInterface,
    createInterface: (first: Input | Settings, output?: Output) => new PromiseInterface(toSettings(first, output)),
  },
};
