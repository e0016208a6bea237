// Host operations that run beside the script: reads of pipes, requests and child processes.
import { asSyscall } from "./errno";
import { type Arguments, host, type Operation, type Payload, type Reply } from "./host";

/** `failure` is what `host` would have thrown. */
export type Outcome<T> = { value: T; failure?: undefined } | { value?: undefined; failure: string };

export class Job {
  /** Whether the script waits for it before it exits. */
  isAwaited = true;

  constructor(
    readonly id: number,
    readonly owner: Jobs,
    readonly settle: (outcome: Outcome<never>) => void,
  ) {}

  signal(signal: number): void {
    if (this.owner.running.has(this.id)) host("signal", { job: this.id, signal });
  }

  /** Ends it without an outcome. */
  cancel(): void {
    if (this.owner.running.delete(this.id)) host("cancel", { job: this.id });
  }
}

/** Jobs that are waited for together. */
export class Jobs {
  readonly running = new Map<number, Job>();

  start<Name extends Operation>(
    name: Name,
    args: Arguments<Name>,
    settle: (outcome: Outcome<Reply<Name>>) => void,
    payload?: Payload,
  ): Job {
    const id = asSyscall(name, () => host("start", { request: { [name]: args } }, payload));
    const job = new Job(id, this, settle);
    this.running.set(job.id, job);
    return job;
  }

  get isAnyAwaited(): boolean {
    return this.running.size > 0 && this.running.values().some((job) => job.isAwaited);
  }

  /** Waits for a job to end, and returns what settles it. With no jobs it only sleeps. */
  next(timeoutMs?: number): (() => void) | undefined {
    const job = this.running.get(host("wait", { jobs: [...this.running.keys()], timeoutMs }) ?? -1);
    if (!job) return undefined;
    this.running.delete(job.id);
    const outcome = collect(job.id);
    return () => job.settle(outcome);
  }
}

function collect(job: number): Outcome<never> {
  try {
    return { value: host("finish", { job }) as never };
  } catch (failure) {
    if (typeof failure !== "string") throw failure;
    return { failure };
  }
}
