// Measures tenantbox beside its peers, in one run. It needs Linux, with GNU's tools and jq.
//   npm ci --prefix bench --ignore-scripts && node bench/compare.mjs [--peers DIR] [--engines a,b] [--only calls,cores,cold,growth,streaming]
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { ENGINES, filesUnder, store } from "./engines.mjs";
import { figure, inChild, printTable, scratchFolder } from "./support.mjs";
import { WORKLOADS } from "./workloads.mjs";

const MEASURES = new URL("measures.mjs", import.meta.url).href;
const GIVE_UP_MS = 20_000;
const STREAMED_SCALES = [40, 100];

const text = { type: "string" };
const { values: options } = parseArgs({ options: { peers: text, engines: text, only: text } });
const peers = resolve(options.peers ?? fileURLToPath(new URL(".", import.meta.url)));
const engines = options.engines?.split(",") ?? Object.keys(ENGINES);

/** One result for each engine. It is empty where the engine failed, or gave up. */
async function onEach(name, argument, { before, cores } = {}) {
  const results = [];
  for (const engine of engines) {
    before?.();
    results.push((await inChild(MEASURES, name, { engine, peers, ...argument }, { timeout: GIVE_UP_MS, cores })) ?? {});
  }
  return results;
}

/** Runs a workload on each engine. One that does not print what GNU bash prints has no result. */
async function onData(name, [makeFiles, makeScript], scale, before) {
  const [folder, script] = [scratchFolder(), makeScript(scale)];
  await store(folder, makeFiles(scale));
  const expected = await (await (await ENGINES["GNU bash"]())({ folder }))(script);
  const results = await onEach(name, { folder, script }, { before: () => before?.(folder) });
  return results.map((result) => (result.stdout === expected ? result : {}));
}

function dropFromPageCache(folder) {
  const script = 'sync; for file; do dd if="$file" iflag=nocache count=0 status=none; done';
  execFileSync("sh", ["-c", script, "sh", ...filesUnder(folder)]);
}

const row = (title, results, key) => [title, ...results.map((result) => result[key])];

const SECTIONS = {
  async calls() {
    const latency = await onEach("latency");
    const rows = [
      row("`echo`, median ms", latency, "median"),
      row("`echo`, 99th percentile ms", latency, "slow"),
      row("A custom command, ms", await onEach("customCommand"), "median"),
      row("A new tenant and its first command, ms", await onEach("newTenant"), "median"),
    ];
    for (const tenants of [1, 10, 200]) {
      const results = await onEach("throughput", { tenants });
      rows.push(row(`Calls a second, ${tenants} busy`, results, "perSecond"));
      rows.push(row(`Event-loop delay, ${tenants} busy, 99th percentile ms`, results, "loopDelay"));
    }
    printTable(["", ...engines], rows);
  },

  async cores() {
    const one = await onEach("throughput", { tenants: 10 }, { cores: "0" });
    const two = await onEach("throughput", { tenants: 10 }, { cores: "0,1" });
    const ratios = engines.map((_, index) => two[index].perSecond / one[index].perSecond);
    printTable(["", ...engines], [["Throughput on two cores, against one", ...ratios]]);
  },

  async cold() {
    const rows = [];
    for (const name of ["grep", "grep -r"]) {
      rows.push(
        row(`Open and ${name}, cold, ms`, await onData("coldRead", WORKLOADS[name], 5, dropFromPageCache), "ms"),
      );
    }
    printTable(["", ...engines], rows);
  },

  async growth() {
    const [times, peaks] = [[], []];
    for (const [name, workload] of Object.entries(WORKLOADS)) {
      const [small, large] = [await onData("workload", workload, 1), await onData("workload", workload, 10)];
      const pair = (key, index) => `${figure(small[index][key])} → ${figure(large[index][key])}`;
      const ratio = (index) => figure(large[index].ms / small[index].ms);
      times.push([name, ...engines.map((_, index) => `${pair("ms", index)} (${ratio(index)}×)`)]);
      peaks.push([name, ...engines.map((_, index) => pair("peakMib", index))]);
    }
    printTable(["ms, at 1 and 10 times the data", ...engines], times);
    printTable(["Peak memory, MiB", ...engines], peaks);
  },

  /** Both sizes fill the cache of chunks, so any difference is the command's own. */
  async streaming() {
    const rows = ["grep", "sed", "awk", "cut, tr, wc"].map((name) => [name]);
    for (const scale of STREAMED_SCALES) {
      const folder = scratchFolder();
      await store(folder, WORKLOADS.grep[0](scale));
      for (const row of rows) {
        const task = { engine: "tenantbox", peers, folder, script: WORKLOADS[row[0]][1](scale) };
        row.push((await inChild(MEASURES, "workload", task)).peakMib);
      }
    }
    printTable(["Peak memory, MiB", ...STREAMED_SCALES.map((scale) => `${scale} times the data`)], rows);
  },
};

for (const name of options.only?.split(",") ?? Object.keys(SECTIONS)) {
  if (!Object.hasOwn(SECTIONS, name)) throw new Error(`--only takes ${Object.keys(SECTIONS).join(", ")}.`);
  await SECTIONS[name]();
}
