// The package `events`, with what Node has added since it was taken.
import EventEmitter from "events/";
import { abortError } from "../core/errors";
import type { Callback } from "../core/objects";
import { Queue } from "../core/queue";
import type { AbortSignal } from "../web/abort";
import type { EventTarget } from "../web/events";

type Source = EventEmitter | EventTarget;
type Abortable = { signal?: AbortSignal };

/** Returns what removes the listener again. */
function listen(source: Source | undefined, name: string, listener: Callback): () => void {
  if (source && "on" in source) {
    source.on(name, listener);
    return () => source.removeListener(name, listener);
  }
  source?.addEventListener(name, listener);
  return () => source?.removeEventListener(name, listener);
}

/** Calls `abort` when the signal is aborted, or at once if it has been. Returns what stops the watch. */
export function onAbort(signal: AbortSignal | null | undefined, abort: (reason: unknown) => void): () => void {
  if (signal?.aborted) abort(signal.reason);
  return listen(signal ?? undefined, "abort", () => abort(signal?.reason));
}

/** What `pick` takes from each event called `name`, until one of `close`, an error or an abort. */
export function on(
  source: Source,
  name: string,
  { signal, close = [] }: Abortable & { close?: string[] } = {},
  pick: (args: unknown[]) => unknown = (args) => args,
): AsyncIterableIterator<unknown> {
  const unread = new Queue<IteratorResult<unknown>>();
  const readers = new Queue<PromiseWithResolvers<IteratorResult<unknown>>>();
  const DONE = { value: undefined, done: true } as const;
  let ending: (() => Promise<typeof DONE>) | undefined;

  function receive(...args: unknown[]): void {
    const result = { value: pick(args), done: false } as const;
    const reader = readers.shift();
    if (reader) reader.resolve(result);
    else unread.push(result);
  }
  function end(how = () => Promise.resolve(DONE)): void {
    ending ??= how;
    for (const remove of removers) remove();
    for (let reader = readers.shift(); reader; reader = readers.shift()) reader.resolve(ending());
  }
  const fail = (error: unknown) => end(() => Promise.reject(error));
  const removers = [listen(source, name, receive), ...close.map((event) => listen(source, event, () => end()))];
  if (name !== "error" && "on" in source) removers.push(listen(source, "error", fail));
  removers.push(onAbort(signal, (reason) => fail(abortError(reason))));

  return {
    next() {
      const result = unread.shift();
      if (result) return Promise.resolve(result);
      if (ending) return ending();
      const reader = Promise.withResolvers<IteratorResult<unknown>>();
      readers.push(reader);
      return reader.promise;
    },
    async return() {
      end();
      return DONE;
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

function once(source: Source, name: string, { signal }: Abortable = {}): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    const removers: (() => void)[] = [];
    const settle = <T>(how: (value: T) => void, value: T) => {
      for (const remove of removers) remove();
      how(value);
    };
    removers.push(listen(source, name, (...args) => settle(resolve, args)));
    if (name !== "error" && "on" in source) removers.push(listen(source, "error", (error) => settle(reject, error)));
    removers.push(onAbort(signal, (reason) => settle(reject, abortError(reason))));
  });
}

Object.assign(EventEmitter, {
  on,
  once,
  errorMonitor: Symbol("events.errorMonitor"),
  getEventListeners: (emitter: EventEmitter, name: string) => emitter.listeners(name),
  setMaxListeners(count: number, ...sources: Source[]) {
    if (sources.length === 0) EventEmitter.defaultMaxListeners = count;
    for (const source of sources) if ("on" in source) source.setMaxListeners(count);
  },
});

export { EventEmitter };
