// The event loop, with Node's order of phases.
import { now } from "./clock";
import { engine } from "./engine";
import { checkFunction } from "./errors";
import { Jobs } from "./jobs";
import { nextTimer, takeTimerDueBy } from "./timer-queue";

type Task = () => void;

/** What the loop cannot deal with itself. */
export interface Supervisor {
  uncaught(error: unknown): void;
  unhandled(reason: unknown, promise: object): void;
}

export const jobs = new Jobs();
/** How many timers keep the script alive. */
export const liveTimers = { count: 0 };

const ticks: Task[] = [];
const immediates: Task[] = [];
const completions: Task[] = [];
const rejections = new Map<object, unknown>();

export function nextTick<Args extends unknown[]>(callback: (...args: Args) => void, ...args: Args): void {
  checkFunction("callback", callback);
  ticks.push(() => callback(...args));
}

export function queueImmediate(task: Task): void {
  immediates.push(task);
}

/** Does `work` now, where Node would have a thread do it, and reports when Node would. */
export function callBackLater<T>(work: () => T, done: (error: Error | null, value?: T) => void): void {
  try {
    const value = work();
    completions.push(() => (value === undefined ? done(null) : done(null, value)));
  } catch (error) {
    completions.push(() => done(error as Error));
  }
}

export function settleLater<T>(work: () => T): Promise<T> {
  return new Promise((resolve, reject) => {
    callBackLater(work, (error, value) => (error ? reject(error) : resolve(value as T)));
  });
}

/** Node's form of a synchronous function that takes a callback last. */
export function withCallback(work: (...args: never[]) => unknown): (...args: unknown[]) => void {
  return (...args) => {
    const callback = typeof args.at(-1) === "function" || args.length > 1 ? args.pop() : undefined;
    checkFunction("cb", callback);
    callBackLater(() => work(...(args as never[])), callback);
  };
}

export function trackRejection(promise: object, reason: unknown, isHandled: boolean): void {
  if (isHandled) rejections.delete(promise);
  else rejections.set(promise, reason);
}

export class EventLoop {
  constructor(private readonly supervisor: Supervisor) {}

  /** Runs one callback, and then the ticks and microtasks that it leaves. */
  runTask(task: Task): void {
    this.attempt(task);
    do {
      while (ticks.length > 0) for (const tick of ticks.splice(0)) this.attempt(tick);
      while (!this.attempt(engine.runMicrotasks));
      if (ticks.length === 0 && rejections.size > 0) this.reportRejections();
    } while (ticks.length > 0 || rejections.size > 0);
  }

  get hasWork(): boolean {
    return liveTimers.count + immediates.length + completions.length > 0 || jobs.isAnyAwaited;
  }

  run(): void {
    // Node takes so long to get here that a timer of 1 ms is nearly always due.
    const firstWait = this.timeToNextTimer();
    if (firstWait !== undefined && firstWait <= 1) new Jobs().next(firstWait);
    while (this.hasWork) {
      const time = now();
      for (let timer = takeTimerDueBy(time); timer; timer = takeTimerDueBy(time)) this.runTask(timer.run);
      this.runAll(immediates);
      this.runAll(completions);
      this.poll();
      this.runAll(immediates);
    }
  }

  private attempt(task: Task): boolean {
    try {
      task();
      return true;
    } catch (error) {
      this.supervisor.uncaught(error);
      return false;
    }
  }

  private reportRejections(): void {
    for (const [promise, reason] of [...rejections]) {
      if (rejections.delete(promise)) this.attempt(() => this.supervisor.unhandled(reason, promise));
    }
    // A handler may have left microtasks.
    ticks.push(() => {});
  }

  private runAll(queue: Task[]): void {
    if (queue.length > 0) for (const task of queue.splice(0)) this.runTask(task);
  }

  private timeToNextTimer(): number | undefined {
    const timer = nextTimer();
    return timer && Math.max(0, timer.dueAt - now());
  }

  private poll(): void {
    const isBusy = immediates.length + completions.length > 0;
    if (!this.hasWork || (isBusy && jobs.running.size === 0)) return;
    const settle = jobs.next(isBusy ? 0 : this.timeToNextTimer());
    if (settle) this.runTask(settle);
  }
}
