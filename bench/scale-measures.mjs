// The measurements of scale.mjs. Each returns a sentence.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { createTenantHome } from "../dist/index.js";
import { figure, MIB, median, percentile, scratchFolder, time } from "./support.mjs";

const EVERYDAY =
  'echo "$RANDOM" >> log; tail -n 5 log | sort | wc -l > /tmp/count; [ "$(wc -c < log)" -lt 9999 ] || rm log';
const dataDir = scratchFolder();

async function open(tenantId, limits) {
  const home = await createTenantHome({ tenantId, dataDir, sandbox: { limits } });
  return { home, session: await home.openSession("bench") };
}

async function run(session, script, options) {
  const { exitCode, stderr } = await session.bash(script, options);
  assert.equal(exitCode, 0, stderr);
}

function residentMib() {
  globalThis.gc();
  return process.memoryUsage.rss() / MIB;
}

export async function tenants() {
  const [count, idleMs] = [1000, 30_000];
  await run((await open("first")).session, EVERYDAY);
  const look = () => [residentMib(), readdirSync("/dev/fd").length];
  const before = look();
  const perTenant = () => {
    const [mib, descriptors] = look().map((now, index) => figure((now - before[index]) / count));
    return `${mib} MiB and ${descriptors} descriptors each`;
  };
  const opened = [];
  const elapsed = await time(async () => {
    for (let index = 0; index < count; index++) {
      opened.push(await open(`tenant-${index}`, { idleMs }));
      for (let call = 0; call < 5; call++) await run(opened[index].session, EVERYDAY);
    }
  });
  assert.ok(elapsed < idleMs, "the first tenants were idle before the last were open");
  const active = perTenant();
  await sleep(idleMs + 5000);
  return `${opened.length} open tenants, after five calls each: ${active}. Once idle: ${perTenant()}.`;
}

export async function calls() {
  const { session } = await open("steady");
  const sizes = [];
  for (let call = 1; call <= 110_000; call++) {
    await run(session, EVERYDAY);
    if (call % 10_000 === 0) sizes.push(residentMib().toFixed(1));
  }
  return `Resident MiB after each 10,000 of 110,000 calls: ${sizes.join(", ")}.`;
}

export async function volume() {
  const limits = { volumeBytes: 2048 * MIB };
  const { home, session } = await open("large", limits);
  const fill = "for d in {1..100}; do mkdir $d; head -c 10738000 /dev/urandom | split -b 10738 -a 3 -d - $d/; done";
  await run(session, fill, { timeoutMs: 800_000 });
  const { usedBytes, inodes } = await home.volume.usage();
  await home.close();

  // In turns, so that the machine's moods fall on both.
  const times = { empty: [], large: [] };
  for (let round = 0; round < 100; round++) {
    for (const [tenantId, list] of Object.entries(times)) {
      let opened;
      const start = async () => {
        opened = await open(tenantId, limits);
        await run(opened.session, "echo hello");
      };
      list.push(await time(start));
      await opened.home.close();
    }
  }
  const ratio = figure(median(times.large) / median(times.empty));
  return `A volume of ${inodes} inodes and ${Math.round(usedBytes / MIB)} MiB opens and runs echo in ${ratio} times an empty one's time.`;
}

export async function neighbours() {
  const { session } = await open("quiet");
  const timeEcho = async () => {
    const times = [];
    for (; times.length < 500; await sleep(5)) times.push(await time(() => run(session, "echo hello")));
    return `${figure(median(times))} ms (99th percentile ${figure(percentile(times, 0.99))})`;
  };
  const alone = await timeEcho();
  for (let index = 0; index < 50; index++) (await open(`spinner-${index}`)).session.bash("while :; do :; done");
  await sleep(1000);
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  const crowded = await timeEcho();
  return `echo takes ${alone} alone, and ${crowded} beside 50 spinning tenants. The event loop's longest pause then: ${figure(delays.max / 1e6)} ms.`;
}
