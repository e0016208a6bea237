// A service runs calls in the order in which they arrive. So those whose order matters are sent one at a time.
import type { Call } from "./call.js";

/** The end of the last call in each lane that has one. */
const lastIn = new Map<string | object, Promise<unknown>>();

/** Does `work` once all that was put in `lane` before has ended. An abort of `impatient` ends the wait. */
export function inTurn<T>(lane: string | object, work: () => Promise<T>, impatient?: Call): Promise<T> {
  const earlier = lastIn.get(lane);
  const outcome = earlier ? turnAfter(earlier, impatient).then(work) : work();
  const leave = () => {
    if (lastIn.get(lane) === ended) lastIn.delete(lane);
  };
  const afterEarlier = () => (earlier ? earlier.then(leave) : leave());
  const ended: Promise<unknown> = outcome.then(afterEarlier, afterEarlier);
  lastIn.set(lane, ended);
  return outcome;
}

function turnAfter(earlier: Promise<unknown>, impatient: Call | undefined): Promise<unknown> {
  if (!impatient) return earlier;
  return new Promise((resolve) => {
    impatient.onAbort = () => resolve(undefined);
    if (impatient.isAborted) resolve(undefined);
    else earlier.then(resolve);
  });
}
