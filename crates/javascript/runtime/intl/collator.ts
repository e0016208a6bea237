// Unicode's default order of text, for the Latin alphabet. Other scripts follow it in the order of their code points.
import { type Locales, localeName } from "./locale";

export interface CollatorOptions {
  numeric?: boolean;
  sensitivity?: "base" | "accent" | "case" | "variant";
  caseFirst?: string;
  ignorePunctuation?: boolean;
}

const PUNCTUATION = "\t\n\v\f\r _-–—,;:!¡?¿.…'‘’\"“”«»()[]{}§¶@*/\\&#%`^°©®+±÷×<=>¬|~¤¢$£¥€";
const ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304";
const EXPANSIONS: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o\u0338", ł: "l\u0338", đ: "d\u0338" };
/** Keys are kept, since a sort compares each text many times. */
const MOST_KEPT = 100_000;

/** Punctuation goes below the digits, and so below the letters. */
const WEIGHTS = new Map([...PUNCTUATION].map((mark, index) => [mark, `\x01${String.fromCharCode(index + 1)}`]));

function baseKey(lower: string, { numeric, ignorePunctuation }: CollatorOptions): string {
  const weigh = (found: string) => {
    // A longer number is a greater one.
    const digits = /^0*(\d+)/.exec(found)?.[1];
    if (digits) return `0${String.fromCharCode(digits.length)}${digits}`;
    return ignorePunctuation ? "" : (WEIGHTS.get(found) ?? `\x02${found}`);
  };
  return lower.replace(/\p{M}/gu, "").replace(numeric ? /[^\p{L}\p{N}]|\d+/gu : /[^\p{L}\p{N}]/gu, weigh);
}

/** In lower case, with each accent after its letter. */
function decompose(text: string): string {
  if (!/[^\0-~]/.test(text)) return text.toLowerCase();
  return text
    .normalize("NFD")
    .toLowerCase()
    .replace(/[ßæœøłđ]/g, (letter) => EXPANSIONS[letter] ?? letter);
}

/** What tells apart two texts with the same letters: first their accents, and then their case. */
function tieBreaker(text: string, { sensitivity = "variant", caseFirst }: CollatorOptions): string {
  const weigh = (letter: string) => String.fromCharCode(letter.length > 1 ? ACCENTS.indexOf(letter.charAt(1)) + 3 : 1);
  const accents = decompose(text)
    .replace(/\P{M}\p{M}*/gu, weigh)
    .replace(/\cA+$/, "");
  const [small, capital] = caseFirst === "upper" ? ["1", "0"] : ["0", "1"];
  const cases = text
    .replace(/\P{L}/gu, "")
    .replace(/\P{Lu}/gu, small)
    .replace(/\p{Lu}/gu, capital);
  const hasAccents = sensitivity === "accent" || sensitivity === "variant";
  const hasCases = sensitivity === "case" || sensitivity === "variant";
  return `${hasAccents ? accents : ""}\0${hasCases ? cases : ""}`;
}

export class Collator {
  readonly #keys = new Map<string, string>();
  readonly #locales: Locales;
  readonly #options: CollatorOptions;

  constructor(locales?: Locales, options: CollatorOptions = {}) {
    this.#locales = locales;
    this.#options = { ...options };
  }

  #keyOf(text: string): string {
    if (this.#keys.size >= MOST_KEPT) this.#keys.clear();
    const key = baseKey(decompose(text), this.#options);
    this.#keys.set(text, key);
    return key;
  }

  readonly compare = (first: unknown, second: unknown): number => {
    const left = this.#keys.get(first as string) ?? this.#keyOf(String(first));
    const right = this.#keys.get(second as string) ?? this.#keyOf(String(second));
    if (left !== right) return left < right ? -1 : 1;
    if (first === second) return 0;
    const [one, other] = [tieBreaker(String(first), this.#options), tieBreaker(String(second), this.#options)];
    return one < other ? -1 : Number(one > other);
  };

  resolvedOptions() {
    return { locale: localeName(this.#locales), sensitivity: "variant", numeric: false, ...this.#options };
  }
}
