// The measurements of compare.mjs. Each runs on one engine, in a process of its own.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { ENGINES } from "./engines.mjs";
import { MIB, median, percentile, scratchFolder, time, timeRepeatedly } from "./support.mjs";

const BUSY_SCRIPT = "n=0; for i in {1..300}; do n=$((n + i)); done; seq $n | grep -c 7 > count; cat count";
const BUSY_MS = 3000;

/** bashkit's npm package allows a shell 1,000 calls. */
async function timeCalls(run, script, expected) {
  const call = async () => assert.equal(await run(script), expected);
  await timeRepeatedly(call, { forMs: 0, least: 300 });
  return timeRepeatedly(call, { forMs: 0, least: 600 });
}

export async function latency({ engine, peers }) {
  const run = await (await ENGINES[engine](peers))({ folder: scratchFolder() });
  const times = await timeCalls(run, "echo hello", "hello\n");
  return { median: median(times), slow: percentile(times, 0.99) };
}

export async function customCommand({ engine, peers }) {
  if (engine === "GNU bash") return {};
  const run = await (await ENGINES[engine](peers))({ folder: scratchFolder(), greet: () => "hi\n" });
  return { median: median(await timeCalls(run, "greet", "hi\n")) };
}

export async function newTenant({ engine, peers }) {
  const [open, folder] = [await ENGINES[engine](peers), scratchFolder()];
  const start = async (index) => assert.equal(await (await open({ folder, id: `t${index}` }))("echo hello"), "hello\n");
  return { median: median(await timeRepeatedly(start, { forMs: 0, least: 100 })) };
}

/** Each tenant makes one call after another, with a turn of the event loop between, as a server's requests would have. */
export async function throughput({ engine, peers, tenants }) {
  const [open, folder] = [await ENGINES[engine](peers), scratchFolder()];
  const runs = await Promise.all(Array.from({ length: tenants }, (_, index) => open({ folder, id: `t${index}` })));
  const ticks = [performance.now()];
  setInterval(() => ticks.push(performance.now()), 1);
  const end = performance.now() + BUSY_MS;
  let calls = 0;
  const keepBusy = async (run) => {
    for (; performance.now() < end; calls++) {
      assert.equal(await run(BUSY_SCRIPT), "15135\n");
      await nextTurn();
    }
  };
  const elapsed = await time(() => Promise.all(runs.map(keepBusy)));
  const delays = ticks.map((tick, index) => (ticks[index + 1] ?? performance.now()) - tick - 1);
  return { perSecond: (1000 * calls) / elapsed, loopDelay: percentile(delays, 0.99) };
}

/** From nothing in memory to the script's output. */
export async function coldRead({ engine, peers, folder, script }) {
  const open = await ENGINES[engine](peers);
  let stdout;
  const ms = await time(async () => {
    stdout = await (await open({ folder }))(script);
  });
  return { ms, stdout };
}

/** Not `maxRSS`, which starts at the parent's. */
function peakBytes() {
  return /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1] * 1024;
}

export async function workload({ engine, peers, folder, script }) {
  const open = await ENGINES[engine](peers);
  await (await open({ folder: scratchFolder() }))("echo");
  const before = peakBytes();
  const run = await open({ folder });
  const stdout = await run(script);
  const peakMib = engine === "GNU bash" ? undefined : (peakBytes() - before) / MIB;
  return { ms: median(await timeRepeatedly(() => run(script), { forMs: 500, least: 1 })), peakMib, stdout };
}
