// Lists, plurals, relative times and segments, in English.
import { conventions, type Locales } from "./locale";
import { NumberFormat } from "./number-format";

/** Whether a list has a comma before its last word. */
const SERIAL_COMMA = { "en-US": ",", "en-GB": " " };

export class ListFormat {
  readonly #comma: string;
  readonly #word: string;

  constructor(locales?: Locales, { type = "conjunction", style = "long" } = {}) {
    this.#comma = conventions(SERIAL_COMMA, locales, "lists").trim();
    const and = style === "long" ? "and" : style === "short" ? "&" : "";
    this.#word = type === "disjunction" ? "or" : type === "unit" ? "" : and;
  }

  format(list: Iterable<string>): string {
    const items = [...list];
    if (items.length < 2 || !this.#word) return items.join(", ");
    return `${items.slice(0, -1).join(", ")}${items.length > 2 ? this.#comma : ""} ${this.#word} ${items.at(-1)}`;
  }
}

export class PluralRules {
  readonly #isOrdinal: boolean;

  constructor(locales?: Locales, { type = "cardinal" } = {}) {
    conventions(SERIAL_COMMA, locales, "plurals");
    this.#isOrdinal = type === "ordinal";
  }

  select(count: number): string {
    if (!this.#isOrdinal) return Math.abs(count) === 1 ? "one" : "other";
    return (Math.floor(count / 10) % 10 !== 1 && ["one", "two", "few"][(count % 10) - 1]) || "other";
  }
}

export class RelativeTimeFormat {
  readonly #prefersWords: boolean;

  constructor(locales?: Locales, { numeric = "always" } = {}) {
    conventions(SERIAL_COMMA, locales, "relative times");
    this.#prefersWords = numeric === "auto";
  }

  format(count: number, units: string): string {
    const unit = units.replace(/s$/, "");
    const near: Record<string, string[]> = { day: ["yesterday", "today", "tomorrow"], second: ["", "now"] };
    const usual = /hour|minute/.test(unit) ? ["", `this ${unit}`] : [`last ${unit}`, `this ${unit}`, `next ${unit}`];
    const word = this.#prefersWords && (near[unit] ?? usual)[count + 1];
    const amount = `${new NumberFormat().format(Math.abs(count))} ${unit}${Math.abs(count) === 1 ? "" : "s"}`;
    return word || (count < 0 || Object.is(count, -0) ? `${amount} ago` : `in ${amount}`);
  }
}

const SEGMENTS: Record<string, RegExp> = {
  grapheme: /\r\n|\p{RI}\p{RI}|.(?:[\p{M}\p{Emoji_Modifier}\u{e0020}-\u{e007f}]|\u200d\p{Extended_Pictographic}?)*/gsu,
  word: /[\p{L}\p{N}\p{M}_]+(?:(?:['’.]|(?<=\d),(?=\d))[\p{L}\p{N}\p{M}_]+)*| +|./gsu,
  sentence: /.+?(?:[.!?]+["')]*(?:\s+(?!\p{Ll})|$)|\n|$)/gsu,
};

export class Segmenter {
  readonly #granularity: string;

  constructor(_locales?: Locales, { granularity = "grapheme" } = {}) {
    this.#granularity = granularity;
  }

  segment(input: string): Iterable<object> {
    const pattern = SEGMENTS[this.#granularity];
    if (!pattern) throw new RangeError(`Value ${this.#granularity} out of range for the granularity of Intl.Segmenter`);
    return Array.from(input.matchAll(pattern), ({ 0: segment, index }) => {
      const kind = this.#granularity === "word" && { isWordLike: /[\p{L}\p{N}]/u.test(segment) };
      return { segment, index, input, ...kind };
    });
  }
}
