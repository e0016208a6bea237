// Streams on descriptors that may have to wait: the standard three, and the pipes to a child.
import { Readable, Writable } from "readable-stream";
import { asSyscall, systemError } from "../core/errno";
import { host } from "../core/host";
import type { Job } from "../core/jobs";
import { jobs } from "../core/loop";
import { asBuffer } from "./buffer/buffer";

export type Done = (error?: Error | null) => void;

export const CHUNK_BYTES = 64 * 1024;
const LAST_STANDARD = 2;

export class PipeReader extends Readable {
  #reading: Job | undefined;
  #isReferenced = true;

  constructor(readonly fd: number) {
    super({ highWaterMark: CHUNK_BYTES });
    // A paused stdin does not keep the script alive.
    if (fd === 0) this.on("pause", () => this.unref()).on("resume", () => this.ref());
  }

  override _read(): void {
    this.#reading = jobs.start("read", { fd: this.fd, length: CHUNK_BYTES }, ({ value, failure }) => {
      if (value) this.push(value.length > 0 ? asBuffer(value) : null);
      else this.destroy(systemError(failure, "read"));
    });
    this.#reading.isAwaited = this.#isReferenced;
  }

  override _destroy(error: Error | null, done: Done): void {
    this.#reading?.cancel();
    if (this.fd > LAST_STANDARD) host("close", { fd: this.fd });
    done(error);
  }

  ref(isReferenced = true): this {
    this.#isReferenced = isReferenced;
    if (this.#reading) this.#reading.isAwaited = isReferenced;
    return this;
  }

  unref(): this {
    return this.ref(false);
  }
}

export class PipeWriter extends Writable {
  #writing: Job | undefined;

  constructor(readonly fd: number) {
    super();
  }

  override _write(chunk: Uint8Array, _: string, done: Done): void {
    const settle = ({ failure }: { failure?: string }) => done(failure ? systemError(failure, "write") : null);
    this.#writing = jobs.start("write", { fd: this.fd }, settle, chunk);
  }

  override _destroy(error: Error | null, done: Done): void {
    this.#writing?.cancel();
    host("close", { fd: this.fd });
    done(error);
  }
}

/** Writes at once, so nothing is lost however the script ends. */
export class StandardWriter extends Writable {
  constructor(readonly fd: number) {
    super({ autoDestroy: false });
  }

  override write(chunk: unknown, ...rest: unknown[]): boolean {
    if (typeof chunk !== "string" || rest.length > 0) return Reflect.apply(super.write, this, [chunk, ...rest]) || true;
    this.#send(chunk);
    return true;
  }

  override _write(chunk: Uint8Array, _: string, done: Done): void {
    this.#send(chunk);
    done();
  }

  #send(data: string | Uint8Array): void {
    asSyscall("write", () => host("write", { fd: this.fd }, data));
  }
}

export const stdio = { stdin: new PipeReader(0), stdout: new StandardWriter(1), stderr: new StandardWriter(2) };
