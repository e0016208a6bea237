// The common uses of `Intl` and `toLocaleString`. QuickJS has no locale data of its own.
import { absent } from "../core/errors";
import { defineHidden, mapValues } from "../core/objects";
import { Collator, type CollatorOptions } from "./collator";
import { type DateOptions, DateTimeFormat, withDefaults } from "./date-format";
import type { Locales } from "./locale";
import { NumberFormat, type NumberOptions } from "./number-format";
import { ListFormat, PluralRules, RelativeTimeFormat, Segmenter } from "./words";

const usualCollator = new Collator();
const collators = new Map<string, Collator>();

function collatorFor(options: CollatorOptions): Collator {
  const key = JSON.stringify(options);
  const collator = collators.get(key) ?? new Collator(undefined, options);
  collators.set(key, collator);
  return collator;
}

function localeCompare(this: string, other: unknown, _locales?: Locales, options?: CollatorOptions): number {
  return (options ? collatorFor(options) : usualCollator).compare(this, other);
}

function numberToLocaleString(this: number | bigint, locales?: Locales, options?: NumberOptions): string {
  return new NumberFormat(locales, options).format(this.valueOf());
}

function dateToLocale(shown: "date" | "time" | "both") {
  return function (this: Date, locales?: Locales, options?: DateOptions): string {
    if (Number.isNaN(this.getTime())) return "Invalid Date";
    return new DateTimeFormat(locales, withDefaults(options, shown)).format(this);
  };
}

/** V8 names the zone after the offset. */
function withZoneName(original: () => string) {
  return function (this: Date): string {
    const text = original.call(this);
    if (Number.isNaN(this.getTime())) return text;
    return `${text} (${new DateTimeFormat(undefined, { timeZoneName: "long" }).formatToParts(this).at(-1)?.value})`;
  };
}

/** These three may be called without `new`. */
function callable(type: new (...args: never[]) => object) {
  return new Proxy(type, { apply: (target, _, args) => Reflect.construct(target, args) });
}

export function installIntl(): void {
  const namespace = { [Symbol.toStringTag]: "Intl" };
  defineHidden(namespace, {
    ...mapValues<new () => object, unknown>({ Collator, DateTimeFormat, NumberFormat }, callable),
    ...{ ListFormat, PluralRules, RelativeTimeFormat, Segmenter },
    ...absent("Intl", "DisplayNames Locale supportedValuesOf getCanonicalLocales"),
  });
  defineHidden(globalThis, { Intl: namespace });
  defineHidden(String.prototype, { localeCompare });
  for (const type of [Number, BigInt]) defineHidden(type.prototype, { toLocaleString: numberToLocaleString });
  defineHidden(Date.prototype, {
    toLocaleString: dateToLocale("both"),
    toLocaleDateString: dateToLocale("date"),
    toLocaleTimeString: dateToLocale("time"),
    toString: withZoneName(Date.prototype.toString),
    toTimeString: withZoneName(Date.prototype.toTimeString),
  });
}
