import { unavailable } from "../core/errors";
import { Decimal } from "./decimal";
import { conventions, type Locales, localeName } from "./locale";

export interface NumberOptions {
  style?: string;
  currency?: string;
  currencyDisplay?: string;
  currencySign?: string;
  notation?: string;
  compactDisplay?: string;
  signDisplay?: string;
  useGrouping?: boolean;
  roundingMode?: string;
  minimumIntegerDigits?: number;
  minimumFractionDigits?: number;
  maximumFractionDigits?: number;
  minimumSignificantDigits?: number;
  maximumSignificantDigits?: number;
}

interface Style {
  group: string;
  point: string;
  /** Where the separators go in the whole part. */
  grouping: RegExp;
  /** "#" is the number, and "¤" the currency. */
  money: string;
  percent: string;
  symbols?: Record<string, string>;
}

const SPACE = "\u00a0";
const THOUSANDS = /\B(?=(\d{3})+$)/g;
const ENGLISH: Style = { group: ",", point: ".", grouping: THOUSANDS, money: "¤#", percent: "#%" };
const GERMAN: Style = { group: ".", point: ",", grouping: THOUSANDS, money: `#${SPACE}¤`, percent: `#${SPACE}%` };
const FOREIGN_DOLLAR = { USD: "US$" };
const STYLES: Record<string, Style> = {
  "en-US": ENGLISH,
  "en-GB": { ...ENGLISH, symbols: FOREIGN_DOLLAR },
  "en-CA": { ...ENGLISH, symbols: { ...FOREIGN_DOLLAR, CAD: "$" } },
  "en-AU": { ...ENGLISH, symbols: { USD: "USD", EUR: "EUR", GBP: "GBP", AUD: "$" } },
  "en-IN": { ...ENGLISH, grouping: /\B(?=(\d\d)*\d{3}$)/g },
  "de-DE": GERMAN,
  "es-ES": { ...GERMAN, grouping: /(?<=\d\d|^\d(?=\d{6}))(?=(\d{3})+$)/g, symbols: FOREIGN_DOLLAR },
  "fr-FR": { ...GERMAN, group: "\u202f", percent: `#${SPACE}%`, symbols: { USD: "$US", GBP: "£GB" } },
  "nl-NL": { ...GERMAN, money: `¤${SPACE}#`, percent: "#%", symbols: FOREIGN_DOLLAR },
  "pt-BR": { ...GERMAN, money: `¤${SPACE}#`, percent: "#%", symbols: FOREIGN_DOLLAR },
  "ja-JP": { ...ENGLISH, symbols: { JPY: "￥" } },
  "zh-CN": { ...ENGLISH, symbols: { ...FOREIGN_DOLLAR, CNY: "¥", JPY: "JP¥" } },
};
const SYMBOLS: Record<string, string> = {
  ...{ USD: "$", EUR: "€", GBP: "£", JPY: "¥", INR: "₹", KRW: "₩", ILS: "₪", VND: "₫", CNY: "CN¥" },
  ...{ CAD: "CA$", AUD: "A$", NZD: "NZ$", BRL: "R$", MXN: "MX$", HKD: "HK$", TWD: "NT$" },
};
const WITHOUT_CENTS = ["JPY", "KRW", "VND", "CLP", "ISK"];
const COMPACT = { short: ["", "K", "M", "B", "T"], long: ["", " thousand", " million", " billion", " trillion"] };

function checkSupported(options: NumberOptions, style: Style): void {
  const unsupported = [
    options.style === "unit" && 'style: "unit"',
    options.currencyDisplay === "name" && 'currencyDisplay: "name"',
    options.roundingMode && options.roundingMode !== "halfExpand" && "roundingMode",
    /^(scientific|engineering)$/.test(options.notation ?? "") && `notation: "${options.notation}"`,
    options.notation === "compact" && style.point !== "." && 'notation: "compact" in this locale',
  ].find(Boolean);
  if (unsupported) throw unavailable(`Intl.NumberFormat with ${unsupported}`);
  if (options.style === "currency" && !options.currency) {
    throw new TypeError("Currency code is required with currency style.");
  }
}

export class NumberFormat {
  readonly #locale: string;
  readonly #options: NumberOptions;
  readonly #style: Style;

  constructor(locales?: Locales, options: NumberOptions = {}) {
    this.#locale = localeName(locales);
    this.#options = { ...options, currency: options.currency?.toUpperCase() };
    this.#style = conventions(STYLES, locales, "numbers");
    checkSupported(options, this.#style);
  }

  /** The fewest and the most digits after the point. */
  #fractionDigits({ magnitude }: Decimal): [number, number] {
    const { style, currency = "", notation, minimumFractionDigits: least, maximumFractionDigits: most } = this.#options;
    const { minimumSignificantDigits, maximumSignificantDigits } = this.#options;
    if (minimumSignificantDigits || maximumSignificantDigits) {
      return [(minimumSignificantDigits ?? 1) - magnitude, (maximumSignificantDigits ?? 21) - magnitude];
    }
    if (notation === "compact" && least === undefined && most === undefined) return [0, Math.max(0, 2 - magnitude)];
    const cents = style === "currency" && notation !== "compact" && !WITHOUT_CENTS.includes(currency) ? 2 : 0;
    const usualMost = style === "currency" || style === "percent" ? cents : 3;
    return [least ?? Math.min(cents, most ?? cents), most ?? Math.max(usualMost, least ?? 0)];
  }

  #rounded(number: Decimal): Decimal {
    return number.rounded(this.#fractionDigits(number)[1]);
  }

  #digits(number: Decimal): string {
    const { useGrouping = true, minimumIntegerDigits = 1, notation } = this.#options;
    const [whole, fraction] = number.split();
    const padded = whole.padStart(minimumIntegerDigits, "0");
    const isGrouped = useGrouping && (notation !== "compact" || padded.length > 4);
    const grouped = isGrouped ? padded.replace(this.#style.grouping, this.#style.group) : padded;
    const filled = fraction.padEnd(this.#fractionDigits(number)[0], "0");
    return filled ? grouped + this.#style.point + filled : grouped;
  }

  #withUnit(text: string): string {
    const { style, currency = "", currencyDisplay } = this.#options;
    if (style === "percent") return this.#style.percent.replace("#", text);
    if (style !== "currency") return text;
    const known = this.#style.symbols?.[currency] ?? SYMBOLS[currency] ?? currency;
    const narrow = SYMBOLS[currency]?.at(-1) ?? currency;
    const symbol = currencyDisplay === "code" ? currency : currencyDisplay === "narrowSymbol" ? narrow : known;
    const pattern = /[A-Z]$/.test(symbol) ? this.#style.money.replace("¤#", `¤${SPACE}#`) : this.#style.money;
    return pattern.replace("#", text).replace("¤", () => symbol);
  }

  #withSign(text: string, isNegative: boolean, isZero: boolean): string {
    const { signDisplay = "auto", currencySign } = this.#options;
    if (signDisplay === "never" || (isZero && (signDisplay === "exceptZero" || signDisplay === "negative")))
      return text;
    if (isNegative) return currencySign === "accounting" ? `(${text})` : `-${text}`;
    return signDisplay === "always" || signDisplay === "exceptZero" ? `+${text}` : text;
  }

  readonly format = (given: unknown): string => {
    const value = typeof given === "bigint" ? given : Number(given);
    const isNegative = value < 0 || Object.is(value, -0);
    if (typeof value === "number" && !Number.isFinite(value)) {
      return this.#withSign(this.#withUnit(Number.isNaN(value) ? "NaN" : "∞"), isNegative, false);
    }
    const { style, notation, compactDisplay } = this.#options;
    const suffixes = notation === "compact" ? COMPACT[compactDisplay === "long" ? "long" : "short"] : [""];
    const exact = Decimal.of(value).shifted(style === "percent" ? 2 : 0);
    const scaled = (thousands: number) => this.#rounded(exact.shifted(-3 * thousands));
    const scale = suffixes.findIndex((_, index) => index === suffixes.length - 1 || scaled(index).magnitude <= 3);
    const number = scaled(scale);
    return this.#withSign(this.#withUnit(this.#digits(number) + suffixes[scale]), isNegative, number.isZero);
  };

  resolvedOptions() {
    return { locale: this.#locale, numberingSystem: "latn", style: "decimal", ...this.#options };
  }
}
