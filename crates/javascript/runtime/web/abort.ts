import { showAs } from "../core/objects";
import { timers } from "../node/timers";
import { Event, EventTarget } from "./events";

const reasons = new WeakMap<AbortSignal, unknown>();

function abort(signal: AbortSignal, reason: unknown = new DOMException("This operation was aborted", "AbortError")) {
  if (signal.aborted) return;
  reasons.set(signal, reason);
  const event = new Event("abort");
  signal.onabort?.(event);
  signal.dispatchEvent(event);
}

export class AbortSignal extends EventTarget {
  onabort: ((event: Event) => unknown) | null = null;

  static abort(reason?: unknown): AbortSignal {
    const signal = new AbortSignal();
    abort(signal, reason);
    return signal;
  }

  static timeout(delay: number): AbortSignal {
    const signal = new AbortSignal();
    const expire = () => abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    timers.setTimeout(expire, delay).unref();
    return signal;
  }

  static any(sources: Iterable<AbortSignal>): AbortSignal {
    const signal = new AbortSignal();
    for (const source of sources) {
      if (source.aborted) abort(signal, source.reason);
      source.addEventListener("abort", () => abort(signal, source.reason));
    }
    return signal;
  }

  get aborted(): boolean {
    return reasons.has(this);
  }

  get reason(): unknown {
    return reasons.get(this);
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }
}
showAs(AbortSignal, ["aborted"]);

export class AbortController {
  readonly signal = new AbortSignal();

  abort(reason?: unknown): void {
    abort(this.signal, reason);
  }
}
