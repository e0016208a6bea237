// Where the lines of an object or an array break.
import type { Context } from "./context";
import { stripEscapes, widthOf } from "./width";

export interface Parts {
  /** What goes before the brace of a function, an error or a date. */
  base: string;
  open: string;
  close: string;
  entries: string[];
  /** The elements, if short ones may be set in columns. */
  list?: ArrayLike<unknown>;
}

/** A comma and a space. */
const GAP = 2;

function countColumns(context: Context, widths: number[], entryCount: number): number {
  const { breakLength, compact } = context.options;
  const total = widths.reduce((sum, width) => sum + width + GAP, 0);
  const widest = widths.reduce((most, width) => Math.max(most, width), 0);
  const cell = widest + GAP;
  const areAlike = total / cell > 5 || widest <= 6;
  if (cell * 3 + context.indentation >= breakLength || !areAlike) return 1;
  // Aims at a square, given that a character is about 2.5 times as high as it is wide.
  const biasedCell = Math.max(cell - 3 - Math.sqrt(cell - total / entryCount), 1);
  const square = Math.round(Math.sqrt(2.5 * biasedCell * widths.length) / biasedCell);
  return Math.min(square, Math.floor((breakLength - context.indentation) / cell), Number(compact) * 4, 15);
}

function setInColumns(context: Context, entries: string[], list: ArrayLike<unknown>): string[] {
  const hasRemark = entries.length > (context.options.maxArrayLength ?? Number.POSITIVE_INFINITY);
  const cells = hasRemark ? entries.slice(0, -1) : entries;
  const widths = cells.map(widthOf);
  const columns = countColumns(context, widths, entries.length);
  if (columns <= 1) return entries;

  const columnWidths: number[] = [];
  for (const [index, width] of widths.entries()) {
    columnWidths[index % columns] = Math.max(columnWidths[index % columns] ?? 0, width);
  }
  const alignsRight = entries.every((_, index) => ["number", "bigint"].includes(typeof list[index]));
  const rows = [];
  for (let start = 0; start < cells.length; start += columns) {
    const row = cells.slice(start, start + columns).map((cell, column, { length }) => {
      const padding = " ".repeat((columnWidths[column] ?? 0) - (widths[start + column] ?? 0));
      if (column === length - 1) return alignsRight ? padding + cell : cell;
      return alignsRight ? `${padding}${cell}, ` : `${cell}, ${padding}`;
    });
    rows.push(row.join(""));
  }
  return [...rows, ...entries.slice(cells.length)];
}

function fitsOnLine(context: Context, entries: string[], start: number, base: string): boolean {
  let length = start + entries.length;
  for (const entry of entries) length += context.options.colors ? stripEscapes(entry).length : entry.length;
  return length <= context.options.breakLength && !base.includes("\n");
}

/** The format of Node.js 11 and before, which `compact: true` asks for. */
function layOutDensely(context: Context, { base, open, close, entries }: Parts): string {
  const head = base ? `${open} ${base}` : open;
  if (fitsOnLine(context, entries, 0, base)) return `${head} ${entries.join(", ")} ${close}`;
  const lineBreak = `\n${" ".repeat(context.indentation)}  `;
  return `${head}${head.length === 1 ? " " : lineBreak}${entries.join(`,${lineBreak}`)} ${close}`;
}

export function layOut(context: Context, parts: Parts, level: number): string {
  const { compact } = context.options;
  if (compact === true) return layOutDensely(context, parts);
  const { base, open, close, list } = parts;
  const head = base ? `${base} ${open}` : open;
  const entries =
    compact && list && parts.entries.length > 6 ? setInColumns(context, parts.entries, list) : parts.entries;
  const isInnermost = context.lastLevel - level < Number(compact);
  if (compact && isInnermost && entries.length === parts.entries.length) {
    const start = entries.length + context.indentation + open.length + base.length + 10;
    const line = fitsOnLine(context, entries, start, base) ? entries.join(", ") : "\n";
    if (!line.includes("\n")) return `${head} ${line} ${close}`;
  }
  const lineBreak = `\n${" ".repeat(context.indentation)}`;
  return `${head}${lineBreak}  ${entries.join(`,${lineBreak}  `)}${lineBreak}${close}`;
}
