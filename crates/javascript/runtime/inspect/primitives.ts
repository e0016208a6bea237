import type { Context } from "./context";

const ESCAPES: Record<string, string> = {
  "\b": "\\b",
  "\t": "\\t",
  "\n": "\\n",
  "\f": "\\f",
  "\r": "\\r",
  "'": "\\'",
  "\\": "\\\\",
};
const NEEDS_ESCAPE = /[\p{Cc}\p{Cs}'\\]/gu;
/** A shorter string is never split at its line ends. */
const SHORTEST_SPLIT = 16;

function escapeCharacter(character: string): string {
  const code = character.charCodeAt(0);
  const digits = code.toString(16).padStart(2, "0");
  return ESCAPES[character] ?? (code > 0xff ? `\\u${digits}` : `\\x${digits.toUpperCase()}`);
}

/** In whichever quotes need no escape. */
export function quote(text: string): string {
  if (!/[^ -&(-[\]-~]/.test(text)) return `'${text}'`;
  let mark = "'";
  if (text.includes("'")) {
    if (!text.includes('"')) mark = '"';
    else if (!text.includes("`") && !text.includes("${")) mark = "`";
  }
  const escaped = text.replace(NEEDS_ESCAPE, (found) =>
    found === "'" && mark !== "'" ? found : escapeCharacter(found),
  );
  return mark + escaped + mark;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function formatString(context: Context, whole: string): string {
  const { maxStringLength, compact, breakLength } = context.options;
  const text = whole.slice(0, maxStringLength ?? undefined);
  const trailer = text === whole ? "" : `... ${plural(whole.length - text.length, "more character")}`;
  const isLong = compact !== true && text.length > Math.max(SHORTEST_SPLIT, breakLength - context.indentation - 4);
  if (!isLong) return context.stylize(quote(text), "string") + trailer;
  const lines = text.split(/(?<=\n)/).map((line) => context.stylize(quote(line), "string"));
  return lines.join(` +\n${" ".repeat(context.indentation + 2)}`) + trailer;
}

export function formatNumber(value: number | bigint, isSeparated = false): string {
  const text = Object.is(value, -0) ? "-0" : typeof value === "bigint" ? `${value}n` : String(value);
  return isSeparated ? text.replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, "_")) : text;
}

export function formatPrimitive(context: Context, value: unknown): string {
  if (typeof value === "string") return formatString(context, value);
  const isNumeric = typeof value === "number" || typeof value === "bigint";
  const text = isNumeric ? formatNumber(value, context.options.numericSeparator) : String(value);
  return context.stylize(text, value === null ? "null" : typeof value);
}
