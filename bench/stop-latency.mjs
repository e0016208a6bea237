// How long after its timeout or abort an endless loop returns, and how long the event loop stalls meanwhile.
//   node bench/stop-latency.mjs
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as delay } from "node:timers/promises";
import { createTenantHome } from "../dist/index.js";
import { scratchFolder } from "./support.mjs";

const ROUNDS = 20;
const RUN_MS = 100;
const LOOPS = ["while :; do :; done", "yes | cat > /dev/null", "awk 'BEGIN { for (;;); }'", "sleep 1000"];

const stoppers = {
  async timeout(session, script) {
    const due = performance.now() + RUN_MS;
    await session.bash(script, { timeoutMs: RUN_MS });
    return performance.now() - due;
  },
  async abort(session, script) {
    const controller = new AbortController();
    const running = session.bash(script, { signal: controller.signal });
    await delay(RUN_MS);
    const due = performance.now();
    controller.abort();
    await running;
    return performance.now() - due;
  },
};

const home = await createTenantHome({ tenantId: "bench", dataDir: scratchFolder() });
const session = await home.openSession("bench");
const stalls = monitorEventLoopDelay({ resolution: 1 });
stalls.enable();

const rows = [];
for (const script of LOOPS) {
  for (const [by, stop] of Object.entries(stoppers)) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) times.push(Number((await stop(session, script)).toFixed(1)));
    times.sort((a, b) => a - b);
    rows.push({ script, by, "median ms": times[ROUNDS / 2], "worst ms": times.at(-1) });
  }
}
console.table(rows);
console.log(`Longest gap between turns of the event loop: ${(stalls.max / 1e6).toFixed(1)} ms`);
await home.close();
