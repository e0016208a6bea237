// How the values of flags are written.
import type { Format } from "./flags.js";

const MILLISECONDS = { ms: 1, "": 1000, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const BYTES = { "": 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 };

export function text(placeholder: string): Format<string> {
  return { placeholder, expected: "one character or more", parse: (given) => given || undefined };
}

export function count(placeholder: string): Format<number> {
  return { placeholder, expected: "a whole number", parse: (given) => (/^\d{1,15}$/.test(given) ? +given : undefined) };
}

export function choice<Word extends string>(...words: Word[]): Format<Word> {
  const parse = (given: string) => words.find((word) => word === given);
  return { placeholder: words.join("|"), expected: words.join(" or "), parse };
}

/** In milliseconds. */
export const duration: Format<number> = {
  placeholder: "SECONDS",
  expected: "a positive number of seconds, or have a unit as in 500ms, 5m or 2h",
  parse: (given) => scaled(given, MILLISECONDS),
};

/** In bytes. */
export const size: Format<number> = {
  placeholder: "SIZE",
  expected: "a positive number of bytes, or have a unit as in 64K, 512M or 2G",
  parse: (given) => scaled(given.toLowerCase().replace(/i?b$/, ""), BYTES),
};

/** In milliseconds since the Unix epoch. */
export const moment: Format<number> = {
  placeholder: "TIME",
  expected: "a date as in 2026-01-31 or 2026-01-31T09:30:00Z, or an age as in 15m, 2h or 7d",
  parse(given) {
    const age = /[a-z]$/.test(given) ? scaled(given, MILLISECONDS) : undefined;
    if (age !== undefined) return Math.max(Date.now() - age, 0);
    // Times are shown in UTC, so one that is given back without its zone is that too.
    const time = Date.parse(/T[\d:.]+$/.test(given) ? `${given}Z` : given);
    return /^\d{4}-\d\d-\d\d(T|$)/.test(given) && time >= 0 ? time : undefined;
  },
};

function scaled(given: string, units: Record<string, number>): number | undefined {
  const [, number, unit = ""] = /^(\d+\.?\d*|\.\d+)([a-z]*)$/.exec(given) ?? [];
  const value = Math.ceil(Number(number) * (units[unit] ?? Number.NaN));
  return value > 0 ? value : undefined;
}
