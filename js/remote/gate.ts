// Keeps track of the calls made through a handle, so that it can be closed.
import { clearTimeout, setTimeout } from "node:timers";
import { SandboxError } from "../error.js";
import type { Call } from "./call.js";

/** How long calls already made may go on after `close`, before they are aborted. */
const GRACE_MS = 1000;

export class Gate {
  readonly #inside = new Map<Call, Promise<unknown>>();
  #closing: Promise<void> | undefined;

  /** `refusal` is what a call is told once the gate is shut. */
  constructor(private readonly refusal: string) {}

  get isShut(): boolean {
    return this.#closing !== undefined;
  }

  pass<T>(call: Call, work: () => Promise<T>): Promise<T> {
    if (this.isShut) throw new SandboxError("CLOSED", this.refusal);
    const outcome = work();
    const leave = () => this.#inside.delete(call);
    this.#inside.set(call, outcome.then(leave, leave));
    return outcome;
  }

  /** Lets no more calls in, and does `last` when those inside have ended. Only the first use counts. */
  shut(last: () => Promise<void>): Promise<void> {
    this.#closing ??= this.#drain().then(last);
    return this.#closing;
  }

  async #drain(): Promise<void> {
    const timer = setTimeout(() => {
      for (const call of this.#inside.keys()) call.abort();
    }, GRACE_MS);
    await Promise.all(this.#inside.values());
    clearTimeout(timer);
  }
}
