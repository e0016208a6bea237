// What import, export and backup share: progress, the summary, and `-` for a standard stream.
import { createReadStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TransferOptions, TransferProgress, TransferSummary } from "../../index.js";
import { repeated, single, toggle, UsageError } from "./flags.js";
import { text } from "./formats.js";
import { interrupted } from "./interruption.js";
import { formatBytes, plural, print, printResult, toJson, visible, warn } from "./output.js";

const CLEAR_LINE = "\r\x1b[K";
/** A terminal has one line that is redrawn. A log gets a new one each time, so it gets fewer. */
const LOG_INTERVAL_MS = 1000;

export const QUIET_FLAG = { quiet: { ...toggle("Show no progress"), short: "q" } };

export const SELECTION_FLAGS = {
  from: single(text("FOLDER"), "Take only what is in this folder"),
  exclude: repeated(text("PATTERN"), "Leave out what this line of a .gitignore would"),
};

interface Display {
  json: boolean;
  quiet: boolean;
}

export type Start = (options: TransferOptions) => Promise<TransferSummary>;

/** Shows the progress on stderr, once the work has turned out to be long. */
export async function withProgress({ json, quiet }: Display, doing: string, start: Start): Promise<TransferSummary> {
  const redraws = process.stderr.isTTY && !json;
  let due = performance.now() + (redraws ? 100 : LOG_INTERVAL_MS);
  const onProgress = (progress: TransferProgress) => {
    if (quiet || performance.now() < due) return;
    const line = json ? toJson({ progress }) : `${doing}: ${describe(progress)}`;
    process.stderr.write(redraws ? `${CLEAR_LINE}${line}` : `${line}\n`);
    if (!redraws) due = performance.now() + LOG_INTERVAL_MS;
  };
  try {
    return await start({ onProgress, signal: interrupted });
  } finally {
    if (redraws && !quiet) process.stderr.write(CLEAR_LINE);
  }
}

/** `said` makes a sentence round the amounts. */
export function printSummary(
  flags: Display,
  summary: TransferSummary,
  said: (amounts: string) => string,
): Promise<void> {
  if (!flags.json) for (const { path, reason } of summary.skipped) warn(`Skipped ${path}: ${reason}.`);
  return printResult(flags, summary, `${visible(said(describe(summary)))}\n`);
}

function describe({ entries, bytes, totalBytes }: TransferProgress): string {
  const share = totalBytes ? ` of ${formatBytes(totalBytes)} (${Math.floor((100 * bytes) / totalBytes)}%)` : "";
  return `${entries > 0 ? `${plural(entries, "entry", "entries")}, ` : ""}${formatBytes(bytes)}${share}`;
}

/** Has `write` make the file, or for `-` one that then goes to stdout. */
export async function writeTo(file: string, flags: Display, write: (path: string) => Promise<TransferSummary>) {
  if (file !== "-") return printSummary(flags, await write(file), (amounts) => `Wrote ${file}: ${amounts}.`);
  if (flags.json) throw new UsageError("With --json, stdout is taken. Name a file.");
  if (process.stdout.isTTY) throw new UsageError("stdout is a terminal. Name a file, or redirect it.");
  await withTemporaryPath("stdout", async (path) => {
    await write(path);
    for await (const chunk of createReadStream(path)) {
      interrupted.throwIfAborted();
      await print(chunk);
    }
  });
}

export async function withTemporaryPath<T>(name: string, work: (path: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "tenantbox-"));
  try {
    return await work(join(folder, name));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
