// `console.table`.
import { type Dictionary, isObject } from "../core/objects";
import { inspect } from "./inspect";
import { widthOf } from "./width";

type Column = [heading: string, cells: (string | undefined)[]];

function formatCell(value: unknown): string {
  const isLarge = isObject(value) && !Array.isArray(value) && Object.keys(value).length > 2;
  return inspect(value, { depth: isLarge ? -1 : 0, maxArrayLength: 3, breakLength: Number.POSITIVE_INFINITY });
}

function collectionColumns(data: Map<unknown, unknown> | Set<unknown>): Column[] {
  const values = [...data.values()].map(formatCell);
  const keys: Column[] = data instanceof Map ? [["Key", [...data.keys()].map(formatCell)]] : [];
  return [["(iteration index)", values.map((_, index) => String(index))], ...keys, ["Values", values]];
}

function recordColumns(data: Dictionary, wanted?: string[]): Column[] {
  // An object and not a Map, since Node puts numbered columns first.
  const columns: Record<string, Column[1]> = Object.create(null);
  const primitives: Column[1] = [];
  for (const [index, row] of Object.values(data).entries()) {
    if (!isObject(row) && !wanted) primitives[index] = formatCell(row);
    for (const key of wanted ?? (isObject(row) ? Object.keys(row) : [])) {
      columns[key] ??= [];
      columns[key][index] = isObject(row) && Object.hasOwn(row, key) ? formatCell(row[key]) : "";
    }
  }
  const last: Column[] = primitives.length > 0 ? [["Values", primitives]] : [];
  return [["(index)", Object.keys(data)], ...Object.entries(columns), ...last];
}

export function formatTable(data: Dictionary, wanted?: string[]): string {
  const columns = data instanceof Map || data instanceof Set ? collectionColumns(data) : recordColumns(data, wanted);
  const widths = columns.map(([heading, cells]) =>
    cells.reduce((most, cell = "") => Math.max(most, widthOf(cell)), widthOf(heading)),
  );
  const rule = (left: string, middle: string, right: string) =>
    left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const line = (cells: string[]) =>
    `│ ${cells.map((cell, index) => cell + " ".repeat((widths[index] ?? 0) - widthOf(cell))).join(" │ ")} │`;
  const rows = (columns[0]?.[1] ?? []).map((_, index) => line(columns.map(([, cells]) => cells[index] ?? "")));
  const headings = line(columns.map(([heading]) => heading));
  return [rule("┌", "┬", "┐"), headings, rule("├", "┼", "┤"), ...rows, rule("└", "┴", "┘")].join("\n");
}
