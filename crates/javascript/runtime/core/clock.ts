const monotonic = performance.now.bind(performance);
let origin = 0;

export function startClock(): void {
  origin = monotonic();
}

/** Milliseconds since the script started. */
export function now(): number {
  return monotonic() - origin;
}
