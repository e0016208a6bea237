// A script's input, where it comes from a stream.
import { invalid } from "./error.js";
import type { Control } from "./requests.js";

export function isStream(stdin: unknown): stdin is AsyncIterable<unknown> {
  return typeof (stdin as AsyncIterable<unknown> | undefined)?.[Symbol.asyncIterator] === "function";
}

export class StreamedInput {
  readonly #pieces: AsyncIterator<unknown>;
  readonly #control: Control;
  #failure: { thrown: unknown } | undefined;

  constructor(stream: AsyncIterable<unknown>, control: Control) {
    this.#pieces = stream[Symbol.asyncIterator]();
    this.#control = control;
  }

  /** Hands the script its next piece. If the stream fails, the script is aborted: it must not take a part for all. */
  feed(request: number): void {
    this.#next().then(
      (piece) => this.#control.feedStdin(request, piece),
      (thrown) => {
        this.#failure = { thrown };
        this.#control.abort(request);
      },
    );
  }

  /** Settles as `call` does, unless the stream failed first. What the script did not read is given up. */
  async during<T>(call: Promise<T>): Promise<T> {
    try {
      const result = await call;
      if (this.#failure) throw this.#failure.thrown;
      return result;
    } finally {
      // Not waited for, since a stream that is waiting for data closes only when some comes.
      (async () => this.#pieces.return?.())().catch(() => {});
    }
  }

  /** Empty only at the end. */
  async #next(): Promise<string | Uint8Array> {
    for (let next = await this.#pieces.next(); !next.done; next = await this.#pieces.next()) {
      const piece = next.value;
      if (typeof piece !== "string" && !(piece instanceof Uint8Array)) {
        throw invalid("Each piece of stdin must be a string or a Uint8Array.");
      }
      if (piece.length > 0) return piece;
    }
    return "";
  }
}
