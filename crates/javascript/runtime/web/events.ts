// The DOM's events, without a tree for them to travel through.
import { now } from "../core/clock";
import { nextTick } from "../core/loop";
import { showAs } from "../core/objects";

type Listener = ((event: Event) => unknown) | { handleEvent(event: Event): unknown };
type ListenerOptions = boolean | { once?: boolean; signal?: EventTarget & { aborted: boolean } };
type EventOptions = { bubbles?: boolean; cancelable?: boolean };

const stopped = new WeakSet<Event>();

export class Event {
  readonly bubbles: boolean;
  readonly cancelable: boolean;
  readonly timeStamp = now();
  target: EventTarget | null = null;
  currentTarget: EventTarget | null = null;
  defaultPrevented = false;

  constructor(
    readonly type: string,
    { bubbles = false, cancelable = false }: EventOptions = {},
  ) {
    this.bubbles = bubbles;
    this.cancelable = cancelable;
  }

  preventDefault(): void {
    this.defaultPrevented = this.cancelable;
  }

  stopImmediatePropagation(): void {
    stopped.add(this);
  }

  /** There is no parent to keep it from. */
  stopPropagation(): void {}
}
showAs(Event, ["type", "defaultPrevented", "cancelable", "timeStamp"]);

export class CustomEvent extends Event {
  readonly detail: unknown;

  constructor(type: string, options?: EventOptions & { detail?: unknown }) {
    super(type, options);
    this.detail = options?.detail ?? null;
  }
}

export class EventTarget {
  /** By type, each listener with whether it listens only once. */
  readonly #listeners = new Map<string, Map<Listener, boolean>>();

  addEventListener(type: string, listener: Listener | null, options: ListenerOptions = {}): void {
    const { once = false, signal } = typeof options === "object" ? options : {};
    const listeners = this.#listeners.get(type) ?? new Map<Listener, boolean>();
    if (!listener || signal?.aborted || listeners.has(listener)) return;
    this.#listeners.set(type, listeners.set(listener, once));
    signal?.addEventListener("abort", () => this.removeEventListener(type, listener));
  }

  removeEventListener(type: string, listener: Listener): void {
    this.#listeners.get(type)?.delete(listener);
  }

  dispatchEvent(event: Event): boolean {
    const listeners = this.#listeners.get(event.type);
    event.target = event.currentTarget = this;
    for (const [listener, isOnce] of [...(listeners ?? [])]) {
      if (stopped.has(event) || !listeners?.has(listener)) continue;
      if (isOnce) listeners.delete(listener);
      try {
        if (typeof listener === "function") listener.call(this, event);
        else listener.handleEvent(event);
      } catch (error) {
        nextTick(() => {
          throw error;
        });
      }
    }
    event.currentTarget = null;
    return !event.defaultPrevented;
  }
}
