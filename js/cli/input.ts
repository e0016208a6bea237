// Reads stdin in a way that an interruption ends.
import { addAbortSignal } from "node:stream";
import { interrupted } from "./interruption.js";

const LINE_FEED = 10;
export const MOST_LINE_BYTES = 64 << 20;

export async function* chunksOfStdin(): AsyncGenerator<Buffer> {
  try {
    yield* addAbortSignal(interrupted, process.stdin);
  } catch (thrown) {
    interrupted.throwIfAborted();
    throw thrown;
  }
}

/** Each without its line feed, and `undefined` for one that is too long. `readline` would also split at others. */
export async function* linesOfStdin(): AsyncGenerator<string | undefined> {
  let line = new Line();
  for await (let chunk of chunksOfStdin()) {
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED)) {
      line.add(chunk.subarray(0, end));
      yield line.text();
      [line, chunk] = [new Line(), chunk.subarray(end + 1)];
    }
    line.add(chunk);
  }
  if (line.length > 0) yield line.text();
}

class Line {
  length = 0;
  readonly #parts: Buffer[] = [];

  add(part: Buffer): void {
    this.length += part.length;
    if (this.length <= MOST_LINE_BYTES) this.#parts.push(part);
  }

  text(): string | undefined {
    return this.length <= MOST_LINE_BYTES ? Buffer.concat(this.#parts).toString() : undefined;
  }
}
