import { settleLater } from "../../core/loop";
import { isObject, mapValues } from "../../core/objects";
import { concat, FastBuffer, toBytes } from "../buffer/buffer";
import { createInterface } from "../readline";
import { constants, type Flags, type Mode, toOptions } from "./arguments";
import * as content from "./content";
import { onDescriptors, onPaths } from "./operations";
import { ReadStream, type StreamOptions, WriteStream } from "./streams";

/** The promise form also takes the pieces of a file, one after another. */
async function writeFile(file: unknown, data: unknown, options?: content.FileOptions): Promise<void> {
  const isPieces = isObject(data) && !ArrayBuffer.isView(data) && (data[Symbol.iterator] || data[Symbol.asyncIterator]);
  const { encoding } = toOptions(options);
  const whole = isPieces
    ? concat(await Array.fromAsync(data as unknown as Iterable<unknown>, (piece) => toBytes(piece, encoding)))
    : data;
  return settleLater(() => content.writeFile(file, whole, options));
}

class FileHandle {
  constructor(public fd: number) {}

  read(first?: unknown, ...range: unknown[]) {
    const options = ArrayBuffer.isView(first) ? { buffer: first } : isObject(first) ? first : {};
    const buffer = (options.buffer ?? new FastBuffer(16 * 1024)) as Uint8Array;
    const rest = range.length > 0 ? range : [options];
    return settleLater(() => ({ __proto__: null, bytesRead: content.read(this.fd, buffer, ...rest), buffer }));
  }

  write(buffer: unknown, ...rest: unknown[]) {
    return settleLater(() => ({ __proto__: null, bytesWritten: content.write(this.fd, buffer, ...rest), buffer }));
  }

  readFile(options?: content.FileOptions) {
    return settleLater(() => content.readFile(this.fd, options));
  }

  writeFile(data: unknown, options?: content.FileOptions) {
    return writeFile(this.fd, data, options);
  }

  appendFile(data: unknown, options?: content.FileOptions) {
    return writeFile(this.fd, data, options);
  }

  createReadStream(options?: StreamOptions): ReadStream {
    return this.#closedBy(new ReadStream(undefined, { ...toOptions(options), fd: this.fd, autoClose: false }));
  }

  createWriteStream(options?: StreamOptions): WriteStream {
    return this.#closedBy(new WriteStream(undefined, { ...toOptions(options), fd: this.fd, autoClose: false }));
  }

  #closedBy<Stream extends ReadStream | WriteStream>(stream: Stream): Stream {
    stream.once("close", () => this.close());
    return stream;
  }

  readLines(options?: StreamOptions) {
    return createInterface({ input: this.createReadStream(options) });
  }

  close(): Promise<void> {
    const { fd } = this;
    this.fd = -1;
    return settleLater(() => (fd < 0 ? undefined : content.close(fd)));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

// `fstat` becomes `stat`, and so on.
for (const [name, operation] of Object.entries(onDescriptors)) {
  Reflect.set(FileHandle.prototype, name.slice(1), function (this: FileHandle, ...args: unknown[]) {
    return settleLater(() => Reflect.apply(operation, null, [this.fd, ...args]));
  });
}

export const promises = {
  ...mapValues<(...args: never[]) => unknown, unknown>(onPaths, (operation) => {
    return (...args: never[]) => settleLater(() => operation(...args));
  }),
  open: (file: unknown, flags?: Flags, mode?: Mode) =>
    settleLater(() => new FileHandle(content.open(file, flags, mode))),
  writeFile,
  constants,
};
