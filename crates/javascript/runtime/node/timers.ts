import { abortError, checkFunction } from "../core/errors";
import { liveTimers, queueImmediate } from "../core/loop";
import { type Callback, CUSTOM_PROMISIFY, defineHidden } from "../core/objects";
import { addTimer, type Timer } from "../core/timer-queue";
import type { AbortSignal } from "../web/abort";
import { onAbort } from "./events";

const LONGEST_DELAY = 2 ** 31 - 1;

/** Those that have been turned into a number, which `clearTimeout` also takes. */
const numbered = new Map<number, Timeout>();
let lastNumber = 0;

class Timeout {
  readonly #run: () => void;
  readonly #delay: number;
  readonly #repeats: boolean;
  readonly #number = ++lastNumber;
  #timer: Timer | undefined;
  #isReferenced = true;
  #isClosed = false;

  constructor(callback: unknown, delay: unknown, args: unknown[], repeats: boolean) {
    checkFunction("callback", callback);
    this.#run = () => callback.apply(this, args);
    this.#delay = Number(delay) >= 1 && Number(delay) <= LONGEST_DELAY ? Math.trunc(Number(delay)) : 1;
    this.#repeats = repeats;
    this.refresh();
  }

  #update(timer: Timer | undefined, isReferenced: boolean): this {
    if (this.#timer && this.#isReferenced) liveTimers.count--;
    if (this.#timer && this.#timer !== timer) this.#timer.isCancelled = true;
    this.#timer = timer;
    this.#isReferenced = isReferenced;
    if (timer && isReferenced) liveTimers.count++;
    return this;
  }

  #fire(): void {
    if (this.#repeats) this.refresh();
    else this.#update(undefined, this.#isReferenced);
    this.#run();
  }

  refresh(): this {
    if (this.#isClosed) return this;
    const timer = addTimer(this.#delay, () => this.#fire());
    return this.#update(timer, this.#isReferenced);
  }

  close(): this {
    this.#isClosed = true;
    numbered.delete(this.#number);
    return this.#update(undefined, this.#isReferenced);
  }

  ref(): this {
    return this.#update(this.#timer, true);
  }

  unref(): this {
    return this.#update(this.#timer, false);
  }

  hasRef(): boolean {
    return this.#isReferenced;
  }

  [Symbol.toPrimitive](): number {
    numbered.set(this.#number, this);
    return this.#number;
  }
}

class Immediate {
  #callback: Callback | undefined;

  constructor(callback: unknown, args: unknown[]) {
    checkFunction("callback", callback);
    this.#callback = callback;
    queueImmediate(() => this.#callback?.(...args));
  }

  close(): void {
    this.#callback = undefined;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}

function clear(timer: unknown): void {
  if (timer instanceof Timeout || timer instanceof Immediate) timer.close();
  else if (typeof timer === "number" || typeof timer === "string") numbered.get(Number(timer))?.close();
}

export const timers = {
  setTimeout: (callback: unknown, delay?: unknown, ...args: unknown[]) => new Timeout(callback, delay, args, false),
  setInterval: (callback: unknown, delay?: unknown, ...args: unknown[]) => new Timeout(callback, delay, args, true),
  setImmediate: (callback: unknown, ...args: unknown[]) => new Immediate(callback, args),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};

interface WaitOptions {
  signal?: AbortSignal;
  ref?: boolean;
}

function waitFor<T>(start: (end: () => void) => Timeout | Immediate, value: T, options: WaitOptions = {}): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = start(() => {
      stopWatching();
      resolve(value);
    });
    if (options.ref === false) timer.unref();
    const stopWatching = onAbort(options.signal, (reason) => {
      timer.close();
      reject(abortError(reason));
    });
  });
}

function sleep<T>(delay?: number, value?: T, options?: WaitOptions) {
  return waitFor((end) => timers.setTimeout(end, delay), value, options);
}

export const timerPromises = {
  setTimeout: sleep,
  setImmediate: <T>(value?: T, options?: WaitOptions) => waitFor(timers.setImmediate, value, options),
  async *setInterval<T>(delay?: number, value?: T, options?: WaitOptions) {
    for (;;) yield await sleep(delay, value, options);
  },
  scheduler: {
    wait: (delay: number, options?: WaitOptions) => sleep(delay, undefined, options),
    yield: () => waitFor(timers.setImmediate, undefined),
  },
};

defineHidden(timers.setTimeout, { [CUSTOM_PROMISIFY]: timerPromises.setTimeout });
defineHidden(timers.setImmediate, { [CUSTOM_PROMISIFY]: timerPromises.setImmediate });
