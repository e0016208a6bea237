/** Node.js 20 holds a combined signal's sources weakly, so an `AbortSignal.timeout` is collected and never fires. */
const sourcesOf = new WeakMap<AbortSignal, AbortSignal[]>();

/** Aborted when any of `signals` is. */
export function anySignal(...signals: (AbortSignal | undefined)[]): AbortSignal {
  const sources = signals.filter((signal) => signal instanceof AbortSignal);
  const combined = AbortSignal.any(sources);
  sourcesOf.set(combined, sources);
  return combined;
}

/** For the host's own code, which may ignore its signal, or hang. */
export async function untilAborted<T>(work: () => Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  signal?.throwIfAborted();
  let abort = () => {};
  const aborted = new Promise<never>((_, reject) => {
    abort = () => reject(signal?.reason);
  });
  signal?.addEventListener("abort", abort);
  try {
    return await Promise.race([work(), aborted]);
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}
