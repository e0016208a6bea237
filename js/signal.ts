/** Node.js 20 holds a combined signal's sources weakly, so an `AbortSignal.timeout` is collected and never fires. */
const sourcesOf = new WeakMap<AbortSignal, AbortSignal[]>();

/** Aborted when any of `signals` is. */
export function anySignal(...signals: (AbortSignal | undefined)[]): AbortSignal {
  const sources = signals.filter((signal) => signal instanceof AbortSignal);
  const combined = AbortSignal.any(sources);
  sourcesOf.set(combined, sources);
  return combined;
}
