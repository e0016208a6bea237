// Apart from support.mjs, for the tests that run without the addon.
import { setTimeout as sleep } from "node:timers/promises";

/** Waits for what another thread or process will bring about. A condition that starts a program wants a longer pause. */
export async function until(condition, pauseMs = 10) {
  const deadline = Date.now() + 60_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Still false after a minute: ${condition}`);
    await sleep(pauseMs);
  }
}
