import { Readable, Writable } from "readable-stream";
import { asSyscall } from "../../core/errno";
import { host } from "../../core/host";
import { callBackLater } from "../../core/loop";
import { asBuffer, concat } from "../buffer/buffer";
import { CHUNK_BYTES, type Done } from "../descriptor-streams";
import { type Flags, type Mode, toOptions, type WithEncoding } from "./arguments";
import { close, open, write } from "./content";

interface Settings {
  fd?: number | { fd: number } | null;
  flags?: Flags;
  mode?: Mode;
  autoClose?: boolean;
  start?: number;
  end?: number;
  highWaterMark?: number;
  signal?: AbortSignal;
}

export type StreamOptions = WithEncoding<Settings>;

/** The descriptor of a stream. */
class StreamFile {
  fd: number | undefined;

  constructor(private readonly settings: Settings) {
    this.fd = (typeof settings.fd === "object" ? settings.fd?.fd : settings.fd) ?? undefined;
  }

  open(stream: Readable | Writable, path: unknown, flags: Flags, done: Done): void {
    const opening = () => {
      this.fd ??= open(path, this.settings.flags ?? flags, this.settings.mode);
    };
    callBackLater(opening, (error) => {
      done(error);
      if (error) return;
      stream.emit("open", this.fd);
      stream.emit("ready");
    });
  }

  close(error: Error | null, done: Done): void {
    const { fd } = this;
    this.fd = undefined;
    if (fd === undefined || this.settings.autoClose === false) done(error);
    else
      callBackLater(
        () => close(fd),
        (failure) => done(error ?? failure),
      );
  }
}

export class ReadStream extends Readable {
  bytesRead = 0;
  readonly #settings: Settings;
  readonly #file: StreamFile;

  constructor(
    readonly path: unknown,
    options?: StreamOptions,
  ) {
    const settings = toOptions(options);
    super({ highWaterMark: CHUNK_BYTES, ...(settings as object) });
    this.#settings = settings;
    this.#file = new StreamFile(settings);
  }

  override _construct(done: Done): void {
    this.#file.open(this, this.path, "r", done);
  }

  override _read(size: number): void {
    const { start, end = Number.POSITIVE_INFINITY } = this.#settings;
    const offset = (start ?? 0) + this.bytesRead;
    const request = { fd: this.#file.fd ?? -1, length: Math.max(0, Math.min(size, end + 1 - offset)) };
    const reading = () => host("read", start === undefined ? request : { ...request, position: offset });
    callBackLater(
      () => asSyscall("read", reading),
      (error, data) => {
        if (error) this.destroy(error);
        this.bytesRead += data?.length ?? 0;
        if (data) this.push(data.length > 0 ? asBuffer(data) : null);
      },
    );
  }

  override _destroy(error: Error | null, done: Done): void {
    this.#file.close(error, done);
  }

  close(callback?: () => void): void {
    if (callback) this.once("close", callback);
    this.destroy();
  }
}

export class WriteStream extends Writable {
  bytesWritten = 0;
  readonly #start: number | undefined;
  readonly #file: StreamFile;

  constructor(
    readonly path: unknown,
    options?: StreamOptions,
  ) {
    const settings = toOptions(options);
    super(settings as object);
    if (settings.encoding) this.setDefaultEncoding(settings.encoding as BufferEncoding);
    this.#start = settings.start;
    this.#file = new StreamFile(settings);
  }

  override _construct(done: Done): void {
    this.#file.open(this, this.path, "w", done);
  }

  override _writev(pieces: { chunk: Uint8Array }[], done: Done): void {
    const position = this.#start === undefined ? undefined : this.#start + this.bytesWritten;
    callBackLater(() => {
      this.bytesWritten += write(this.#file.fd ?? -1, concat(pieces.map(({ chunk }) => chunk)), { position });
    }, done);
  }

  override _destroy(error: Error | null, done: Done): void {
    this.#file.close(error, done);
  }

  close(callback?: () => void): void {
    if (callback) this.once("close", callback);
    this.end();
  }
}
