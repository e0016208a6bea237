// Results go to stdout, and all else to stderr. Text that a tenant chose must not be able to drive a terminal.
import type { FileChange } from "../../index.js";
import { interrupted, outputFailed } from "./interruption.js";

/** Controls, and the characters that hide or reorder text. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
const MARK_OF_CHANGE = { created: "A", modified: "M", deleted: "D" };

/** Waits for a slow reader, and throws if there is none left. */
export function print(output: string | Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(output, (error) => {
      if (!error) return resolve();
      outputFailed(error);
      reject(interrupted.reason);
    });
  });
}

export function printJson(value: unknown): Promise<void> {
  return print(`${toJson(value)}\n`);
}

/** Prints the `value` with `--json`, and otherwise the `text`. */
export function printResult({ json }: { json: boolean }, value: unknown, text: string): Promise<void> {
  return json ? printJson(value) : print(text);
}

/** A pipe gets the very bytes, which `patch` needs. */
export function printDiff(flags: { json: boolean }, diff: string): Promise<void> {
  return printResult(flags, { diff }, process.stdout.isTTY ? diff.replace(/[^\n\t]+/g, visible) : diff);
}

export function warn(message: string): void {
  process.stderr.write(`tenantbox: ${visible(message)}\n`);
}

/** On one line, with what cannot be seen spelled out. */
export function visible(text: string): string {
  return text.replace(INVISIBLE, (character) => SHORT_ESCAPES[character] ?? unicodeEscapes(character));
}

/** `JSON.stringify` escapes only the first 32 controls. */
export function toJson(value: unknown): string {
  return JSON.stringify(value).replace(INVISIBLE, unicodeEscapes);
}

function unicodeEscapes(character: string): string {
  return character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map(visible));
  const widthOf = (column: number) => cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0);
  const widths = (cells[0] ?? []).map((_, column) => widthOf(column));
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return cells.map((row) => `${line(row).trimEnd()}\n`).join("");
}

export function formatTime(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(/\.\d+Z$/, "Z");
}

export function formatBytes(bytes: number): string {
  const units = ["KiB", "MiB", "GiB", "TiB"];
  const index = units.findLastIndex((_, power) => bytes >= 1024 ** (power + 1));
  return index < 0 ? plural(bytes, "byte") : `${(bytes / 1024 ** (index + 1)).toFixed(1)} ${units[index]}`;
}

export function formatChanges(changes: FileChange[]): string {
  return changes.map(({ kind, path }) => `${MARK_OF_CHANGE[kind]} ${visible(path)}\n`).join("");
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}
