// `util.format`, which is what `console.log` prints.
import { isObject } from "../core/objects";
import type { Options } from "./context";
import { inspect } from "./inspect";
import { formatNumber } from "./primitives";

const USUAL = {};

const LANGUAGE_TYPES = [Object, Array, Error, Date, RegExp, Number, String, Boolean];

function hasOwnToString({ toString: toText }: object): boolean {
  return typeof toText === "function" && LANGUAGE_TYPES.every(({ prototype }) => prototype.toString !== toText);
}

function asString(value: unknown, options: Partial<Options>): string {
  if (typeof value === "number" || typeof value === "bigint") return formatNumber(value);
  if (!isObject(value) || hasOwnToString(value)) return String(value);
  return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
}

function asNumber(value: unknown, convert: (value: string) => number): string {
  if (typeof value === "bigint") return formatNumber(value);
  return typeof value === "symbol" ? "NaN" : formatNumber(convert(value as string));
}

function asJson(value: unknown): string {
  try {
    return String(JSON.stringify(value));
  } catch (error) {
    if (error instanceof TypeError && error.message.includes("circular")) return "[Circular]";
    throw error;
  }
}

const SPECIFIERS: Record<string, (value: unknown, options: Partial<Options>) => string> = {
  "%s": asString,
  "%d": (value) => asNumber(value, Number),
  "%i": (value) => asNumber(value, Number.parseInt),
  "%f": (value) => asNumber(value, Number.parseFloat),
  "%j": asJson,
  "%o": (value, options) => inspect(value, { ...options, showHidden: true, depth: 4 }),
  "%O": inspect,
  "%c": () => "",
};

function formatArgument(value: unknown, options: Partial<Options>): string {
  if (typeof value === "string") return value;
  return typeof value === "number" && options === USUAL ? formatNumber(value) : inspect(value, options);
}

export function formatWithOptions(options: Partial<Options>, ...values: unknown[]): string {
  const first = values[0];
  if (typeof first === "string" && values.length === 1) return first;
  if (typeof first === "string" && first.includes("%")) {
    values[0] = first.replace(/%[sdifjoOc%]/g, (specifier) => {
      const convert = SPECIFIERS[specifier];
      if (!convert) return "%";
      return values.length > 1 ? convert(values.splice(1, 1)[0], options) : specifier;
    });
  }
  return values.map((value) => formatArgument(value, options)).join(" ");
}

export function format(...values: unknown[]): string {
  return formatWithOptions(USUAL, ...values);
}
