// One call of the API, through all the attempts that it takes.
import { randomBytes } from "node:crypto";
import { SandboxError } from "../error.js";

/** No other process or thread has it, so neither has any of the keys. */
const KEY_PREFIX = randomBytes(12).toString("base64url");
let callsMade = 0;

export class Call {
  /** By it the service knows a retry, an abort or a piece of input as this call's. */
  readonly key = `${KEY_PREFIX}-${++callsMade}`;
  readonly madeAt = performance.now();
  isAborted = false;
  /** Made on demand, since it would cost every call more than the rest of this object. */
  #controller: AbortController | undefined;
  /** What an abort does at the call's present stage. */
  onAbort: (() => void) | undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.isAborted) this.#controller.abort(new Abandoned());
    return this.#controller.signal;
  }

  abort(): void {
    if (this.isAborted) return;
    this.isAborted = true;
    this.#controller?.abort(new Abandoned());
    this.onAbort?.();
  }
}

/** The call was aborted before the service had begun it. */
export class Abandoned extends SandboxError {
  constructor() {
    super("CLOSED", "The call was aborted, or its home was closed. Nothing has changed.");
  }
}
