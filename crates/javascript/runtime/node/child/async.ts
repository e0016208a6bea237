// `spawn`, `exec` and `execFile`.
import { errnoOf } from "../../core/errno";
import { abortError, codedError } from "../../core/errors";
import type { Job } from "../../core/jobs";
import { jobs, nextTick } from "../../core/loop";
import { type Callback, CUSTOM_PROMISIFY, defineHidden } from "../../core/objects";
import { concat, inEncoding, toBytes } from "../buffer/buffer";
import { isEncoding } from "../buffer/encodings";
import { PipeReader, PipeWriter } from "../descriptor-streams";
import { EventEmitter, onAbort } from "../events";
import { timers } from "../timers";
import * as child from "./command";

export class ChildProcess extends EventEmitter {
  readonly pid: number;
  readonly spawnfile: string;
  readonly spawnargs: string[];
  readonly stdin: PipeWriter | null;
  readonly stdout: PipeReader | null;
  readonly stderr: PipeReader | null;
  exitCode: number | null = null;
  signalCode: string | null = null;
  killed = false;
  readonly #job: Job;
  readonly #watches: (() => void)[] = [];
  /** The child itself, and each pipe from it. */
  #unfinished = 1;

  constructor(launch: child.Launch) {
    super();
    const { command, ends } = child.prepare(launch);
    this.#job = jobs.start("run", command, ({ value, failure }) => {
      this.exitCode = failure ? errnoOf(failure) : (value?.status ?? null);
      this.signalCode = child.signalName(value?.signal);
      if (failure) this.emit("error", child.spawnError("spawn", failure, launch));
      else this.emit("exit", this.exitCode, this.signalCode);
      this.#end();
    });
    this.pid = this.#job.id;
    this.spawnfile = launch.file;
    this.spawnargs = command.argv;
    this.stdin = ends[0] === undefined ? null : new PipeWriter(ends[0]);
    this.stdout = this.#reader(ends[1]);
    this.stderr = this.#reader(ends[2]);
    this.#watch(launch.options);
    nextTick(() => this.emit("spawn"));
  }

  get stdio() {
    return [this.stdin, this.stdout, this.stderr];
  }

  #reader(fd: number | undefined): PipeReader | null {
    if (fd === undefined) return null;
    this.#unfinished++;
    return new PipeReader(fd).once("close", () => this.#finishOne());
  }

  #watch({ timeout, killSignal, signal }: child.Options): void {
    const timer = timeout ? timers.setTimeout(() => this.kill(killSignal), timeout) : undefined;
    const abort = (reason: unknown) => nextTick(() => this.kill(killSignal) && this.emit("error", abortError(reason)));
    this.#watches.push(() => timer?.close(), onAbort(signal, abort));
  }

  #end(): void {
    for (const stopWatching of this.#watches) stopWatching();
    this.stdin?.destroy();
    // Output that nobody has begun to read is let go, or the child would never close.
    for (const reader of [this.stdout, this.stderr])
      nextTick(() => reader?.readableFlowing === null && reader.resume());
    this.#finishOne();
  }

  #finishOne(): void {
    if (--this.#unfinished === 0) this.emit("close", this.exitCode, this.signalCode);
  }

  kill(signal?: string | number): boolean {
    if (this.exitCode !== null || this.signalCode !== null) return false;
    this.#job.signal(child.toSignalNumber(signal));
    this.killed = true;
    return true;
  }

  ref(): void {
    this.#job.isAwaited = true;
  }

  unref(): void {
    this.#job.isAwaited = false;
  }
}

export function spawn(file: unknown, ...rest: unknown[]): ChildProcess {
  return new ChildProcess(child.toLaunch(file, rest));
}

export function execFile(file: unknown, ...rest: unknown[]): ChildProcess {
  const launch = child.toLaunch(file, rest);
  const { encoding = "utf8", maxBuffer = child.DEFAULT_MAX_BUFFER, killSignal } = launch.options;
  const started = new ChildProcess({ ...launch, options: { ...launch.options, stdio: "pipe" } });
  let failure: Error | undefined;

  const collect = (name: "stdout" | "stderr") => {
    const pieces: Uint8Array[] = [];
    let size = 0;
    if (isEncoding(encoding)) started[name]?.setEncoding(encoding as BufferEncoding);
    started[name]?.on("data", (chunk) => {
      pieces.push(toBytes(chunk, encoding));
      size += pieces.at(-1)?.length ?? 0;
      if (size <= maxBuffer) return;
      failure ??= codedError(RangeError, "ERR_CHILD_PROCESS_STDIO_MAXBUFFER", `${name} maxBuffer length exceeded`);
      started.kill(killSignal);
      started[name]?.destroy();
    });
    return () => inEncoding(concat(pieces, Math.min(size, maxBuffer)), encoding);
  };
  const [stdout, stderr] = [collect("stdout"), collect("stderr")];

  started.on("error", (error) => {
    failure ??= error;
  });
  return started.on("close", (code, signal) => {
    const cmd = child.describeCommand(file, rest);
    const { killed } = started;
    if (code !== 0)
      failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr()}`), { code, killed, signal });
    const callback = rest.find((argument) => typeof argument === "function");
    callback?.(failure ? Object.assign(failure, { cmd }) : null, stdout(), stderr());
  });
}

export function exec(command: unknown, ...rest: unknown[]): ChildProcess {
  return execFile(command, child.inShell(rest[0]), rest.at(-1));
}

for (const start of [exec, execFile] as Callback[]) {
  const promised = (...args: unknown[]) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const settle = (error: Error | null, stdout: unknown, stderr: unknown) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
    return Object.assign(promise, { child: start(...args, settle) });
  };
  defineHidden(start, { [CUSTOM_PROMISIFY]: promised });
}
