// `mock.fn` and `mock.method`.
import type { Callback, Dictionary } from "../../core/objects";

interface Call {
  arguments: unknown[];
  this: unknown;
  result?: unknown;
  error?: unknown;
}

export class MockTracker {
  readonly #restorers: (() => void)[] = [];

  fn(original: Callback = () => {}, replacement = original) {
    const calls: Call[] = [];
    const next: Callback[] = [];
    let implementation = replacement;
    function mocked(this: unknown, ...args: unknown[]): unknown {
      const call: Call = { arguments: args, this: this };
      calls.push(call);
      try {
        call.result = (next.shift() ?? implementation).apply(this, args);
        return call.result;
      } catch (error) {
        call.error = error;
        throw error;
      }
    }
    const mockImplementation = (another: Callback) => {
      implementation = another;
    };
    const mock = {
      calls,
      callCount: () => calls.length,
      resetCalls: () => void calls.splice(0),
      mockImplementation,
      mockImplementationOnce: (another: Callback) => void next.push(another),
      restore: () => mockImplementation(original),
    };
    this.#restorers.push(() => mock.restore());
    return Object.assign(mocked, { mock });
  }

  method(owner: Dictionary, name: string, replacement?: Callback) {
    const original = owner[name] as Callback;
    const mocked = this.fn(original, replacement);
    mocked.mock.restore = () => {
      owner[name] = original;
    };
    owner[name] = mocked;
    return mocked;
  }

  restoreAll(): void {
    for (const restore of this.#restorers.splice(0).reverse()) restore();
  }

  reset(): void {
    this.restoreAll();
  }
}
