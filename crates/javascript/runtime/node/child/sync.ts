// `spawnSync`, `execSync` and `execFileSync`.
import { now } from "../../core/clock";
import { host } from "../../core/host";
import { Jobs } from "../../core/jobs";
import { concat, inEncoding, toBytes } from "../buffer/buffer";
import { CHUNK_BYTES, stdio } from "../descriptor-streams";
import * as child from "./command";

/** One run, on a loop of its own, so that none of the script's callbacks runs meanwhile. */
class Run {
  status: number | null = null;
  signal: string | null = null;
  failure: string | undefined;
  hasStarted = true;
  readonly output: (Uint8Array[] | undefined)[] = [];
  readonly #jobs = new Jobs();
  readonly #open = new Set<number>();
  readonly #child;
  #room: number;

  constructor(private readonly launch: child.Launch) {
    const { input, encoding, stdio: wishes, maxBuffer = child.DEFAULT_MAX_BUFFER } = launch.options;
    const data = input ? toBytes(input, encoding === "buffer" ? undefined : encoding, "options.input") : undefined;
    const stdio = [0, 1, 2].map((index) => (Array.isArray(wishes) ? wishes[index] : wishes));
    if (data) stdio[0] = "pipe";
    const { command, ends } = child.prepare({ ...launch, options: { ...launch.options, stdio } });
    this.#room = maxBuffer;
    this.#child = this.#jobs.start("run", command, ({ value, failure }) => {
      this.status = value?.status ?? null;
      this.signal = child.signalName(value?.signal);
      this.failure ??= failure;
      this.hasStarted = !failure;
    });
    for (const [index, fd] of ends.entries()) {
      if (fd === undefined) continue;
      this.#open.add(fd);
      if (index > 0) this.output[index] = this.#collect(fd, []);
      else if (data) this.#jobs.start("write", { fd }, () => this.#close(fd), data);
      else this.#close(fd);
    }
  }

  get pid(): number {
    return this.#child.id;
  }

  #close(fd: number): void {
    if (this.#open.delete(fd)) host("close", { fd });
  }

  #collect(fd: number, pieces: Uint8Array[]): Uint8Array[] {
    this.#jobs.start("read", { fd, length: CHUNK_BYTES }, ({ value }) => {
      if (!value?.length) return this.#close(fd);
      pieces.push(value);
      this.#room -= value.length;
      if (this.#room < 0) this.#cutShort("ENOBUFS");
      else this.#collect(fd, pieces);
    });
    return pieces;
  }

  #cutShort(failure: string): void {
    this.failure = failure;
    this.#child.signal(child.toSignalNumber(this.launch.options.killSignal));
    for (const job of [...this.#jobs.running.values()]) if (job !== this.#child) job.cancel();
    for (const fd of this.#open) this.#close(fd);
  }

  finish(): this {
    const { timeout } = this.launch.options;
    const deadline = timeout ? now() + timeout : undefined;
    while (this.#jobs.running.size > 0) {
      const left = deadline === undefined || this.failure ? undefined : deadline - now();
      if (left !== undefined && left <= 0) this.#cutShort("ETIMEDOUT");
      else this.#jobs.next(left)?.();
    }
    return this;
  }
}

export function spawnSync(file: unknown, ...rest: unknown[]) {
  const launch = child.toLaunch(file, rest);
  const { status, signal, failure, hasStarted, pid, output: pieces } = new Run(launch).finish();
  const decode = (piece?: Uint8Array[]) =>
    piece && hasStarted ? inEncoding(concat(piece), launch.options.encoding) : null;
  const [stdout, stderr] = [decode(pieces[1]), decode(pieces[2])];
  const error = failure === undefined ? undefined : child.spawnError("spawnSync", failure, launch);
  const output = hasStarted ? [null, stdout, stderr] : null;
  return { ...(error && { error }), status, signal, output, pid: hasStarted ? pid : 0, stdout, stderr };
}

export function execFileSync(file: unknown, ...rest: unknown[]) {
  const result = spawnSync(file, ...rest);
  const complaint = result.stderr?.length ? result.stderr : undefined;
  if (complaint && !child.toLaunch(file, rest).options.stdio) stdio.stderr.write(complaint);
  if (!result.error && result.status === 0) return result.stdout;
  const message = `Command failed: ${child.describeCommand(file, rest)}${complaint ? `\n${complaint}` : ""}`;
  throw Object.assign(result.error ?? new Error(message), result);
}

export function execSync(command: unknown, options?: unknown) {
  return execFileSync(command, child.inShell(options));
}
