// What the benchmarks share.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const MIB = 2 ** 20;

/** A folder that is removed when the process exits. */
const scratchFolders = [];
process.on("exit", () => {
  for (const folder of scratchFolders) rmSync(folder, { recursive: true, force: true });
});

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "tenantbox-bench-"));
  scratchFolders.push(folder);
  return folder;
}

export function percentile(numbers, share) {
  return numbers.toSorted((a, b) => a - b)[Math.floor((numbers.length - 1) * share)];
}

export const median = (numbers) => percentile(numbers, 0.5);

/** In milliseconds. */
export async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Times `work` again and again: at least `least` times, and then for as long as `forMs` allows. */
export async function timeRepeatedly(work, { forMs, least = 3 }) {
  const times = [];
  for (const end = performance.now() + forMs; times.length < least || performance.now() < end; ) {
    times.push(await time(() => work(times.length)));
  }
  return times;
}

/** Three significant digits, or a dash for what could not be measured. */
export function figure(number) {
  return Number.isFinite(number) ? number.toLocaleString("en", { maximumSignificantDigits: 3 }) : "-";
}

/** As Markdown. */
export function printTable(header, rows) {
  const lines = [header, header.map(() => "---"), ...rows];
  const cell = (value) => (typeof value === "string" ? value : figure(value));
  console.log(`${lines.map((cells) => `| ${cells.map(cell).join(" | ")} |`).join("\n")}\n`);
}

/**
 * Calls an export of a module in a new process, so that one measurement's memory and warm caches are not the next one's.
 * Gives `undefined` if that fails or takes too long. `cores` is a list for Linux's taskset.
 */
export async function inChild(module, name, argument, { timeout = 120_000, cores } = {}) {
  const flags = ["--expose-gc"];
  const pinned = cores && { execPath: "taskset", execArgv: ["-c", cores, process.execPath, ...flags] };
  const options = { execArgv: flags, ...pinned, timeout, killSignal: "SIGKILL" };
  const child = fork(fileURLToPath(new URL("child.mjs", import.meta.url)), options);
  let result;
  child.on("message", (message) => {
    result = message;
  });
  child.send({ module, name, argument });
  await once(child, "close");
  return result;
}
