// What ends a command early: a signal, or a reader that has gone.
import { constants } from "node:os";

/** Ends the program quietly, with the exit code that a shell gives to one that the signal killed. */
export class Interruption extends Error {
  readonly exitCode: number;

  constructor(readonly signal: NodeJS.Signals) {
    super(signal);
    // Windows has no number for SIGPIPE.
    this.exitCode = 128 + (constants.signals[signal] ?? 13);
  }
}

const controller = new AbortController();

/** Its reason is an `Interruption`, or the error with which the output failed. */
export const interrupted: AbortSignal = controller.signal;

export function watchForInterruption(): void {
  // Once, so that the same signal again kills a command that is slow to clean up.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.once(signal, () => controller.abort(new Interruption(signal)));
  }
  for (const stream of [process.stdout, process.stderr]) stream.on("error", outputFailed);
}

export function outputFailed(error: NodeJS.ErrnoException): void {
  const isClosed = error.code === "EPIPE" || error.code === "ECONNRESET";
  controller.abort(isClosed ? new Interruption("SIGPIPE") : error);
}

export function isReaderGone(): boolean {
  return interrupted.reason?.signal === "SIGPIPE";
}

/** Has `stop` called at an interruption, or now if there has been one. */
export function whenInterrupted(stop: () => void): void {
  if (interrupted.aborted) stop();
  else interrupted.addEventListener("abort", stop, { once: true });
}
