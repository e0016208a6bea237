// Carries out calls on a browser, one at a time, and starts it again if it has ended.
import { stripVTControlCharacters } from "node:util";
import { Failure, failed, type Outcome, type Reply, type Request, withNotes } from "../protocol.js";
import { type Files, METHODS } from "./methods.js";
import { clip } from "./text.js";
import { type Launched, Window } from "./window.js";

export const LOST = "The browser had ended and was started again. Its tabs, cookies and other state were lost.";

const STUCK = "The page does not answer. Try again, or close it with browser_tab_close.";

const ELEMENT_MS = 10_000;
/** After Playwright's own timeouts, which say more. Some of its calls have none. */
const GRACE_MS = 15_000;

export interface Means {
  start(): Promise<Launched>;
  files: Files;
  signal: AbortSignal;
}

export class Operator {
  #window: Window | undefined;

  async answer(
    { method, input, timeoutMs, room }: Pick<Request, "method" | "input" | "timeoutMs" | "room">,
    { start, files, signal }: Means,
  ): Promise<Reply> {
    if (method === "browser_close") {
      await this.close();
      return { value: { success: true } };
    }
    const window = await this.#open(start);
    signal.throwIfAborted();
    const wait = { timeout: timeoutMs, signal };
    const scene = { window, files, room, wait, briefly: { timeout: Math.min(timeoutMs, ELEMENT_MS), signal } };
    const work = METHODS[method as keyof typeof METHODS](input as never, scene);
    const reply = await bounded(work, timeoutMs + GRACE_MS, signal).catch((error) => failed(explain(error)));
    // Nobody would read what there is to report, so it waits for the next call.
    if (signal.aborted) return reply;
    const notes = [...window.notes];
    window.notes.clear();
    return withNotes(reply, notes);
  }

  async close(): Promise<void> {
    const window = this.#window;
    this.#window = undefined;
    await window?.launched.browser.close();
  }

  async #open(start: Means["start"]): Promise<Window> {
    if (this.#window?.launched.browser.isConnected()) return this.#window;
    const hasDied = this.#window !== undefined;
    this.#window = await Window.open(await start());
    if (hasDied) this.#window.notes.add(LOST);
    return this.#window;
  }
}

function bounded(work: Promise<Outcome>, timeoutMs: number, signal: AbortSignal): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new Failure("TIMEOUT", STUCK));
    const timer = setTimeout(giveUp, timeoutMs).unref();
    signal.addEventListener("abort", giveUp);
    work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
    });
  });
}

/** Playwright's message has a first line, and then a log that repeats itself and ends with what it was waiting for. */
function explain(error: Error): Error {
  if (error instanceof Failure) return error;
  const [first = "", ...log] = stripVTControlCharacters(error.message).split("\n");
  const reason = log.findLast((line) => /intercepts|is not|did not find|waiting for get/.test(line)) ?? "";
  const message = clip(`${first.replace(/^\w+\.\w+: (Error: )?/, "")} ${reason.replace(/^[\s-]+/, "")}`.trim(), 1000);
  if (error.name === "TimeoutError") return new Failure("TIMEOUT", reason ? message : `${message} ${STUCK}`);
  return new Failure(/net::|closed|crashed/.test(first) ? "PROVIDER_UNREACHABLE" : "INVALID_ARGUMENT", message);
}
