import { host } from "../core/host";
import { DATE_STYLES, type DateStyle } from "./date-patterns";
import { conventions, type Locales, localeName, type Part } from "./locale";

type Field = "weekday" | "year" | "month" | "day" | "hour" | "minute" | "second";
type Length = "full" | "long" | "medium" | "short";

export interface DateOptions extends Partial<Record<Field, string>> {
  dateStyle?: Length;
  timeStyle?: Length;
  timeZone?: string;
  timeZoneName?: string;
  hour12?: boolean;
  hourCycle?: string;
  fractionalSecondDigits?: number;
}

const DATE: DateOptions = { year: "numeric", month: "numeric", day: "numeric" };
const TIME: DateOptions = { hour: "numeric", minute: "2-digit", second: "2-digit" };
const DATE_LENGTHS: Record<Length, DateOptions> = {
  full: { ...DATE, month: "long", weekday: "long" },
  long: { ...DATE, month: "long" },
  medium: { ...DATE, month: "short" },
  short: DATE,
};
const TIME_LENGTHS: Record<Length, DateOptions> = {
  full: { ...TIME, timeZoneName: "long" },
  long: { ...TIME, timeZoneName: "short" },
  medium: TIME,
  short: { ...TIME, second: undefined },
};
const AMERICAN_ZONES: Record<string, string> = { E: "Eastern", C: "Central", M: "Mountain", P: "Pacific" };

const hasDate = (options: DateOptions) => Boolean(options.weekday ?? options.year ?? options.month ?? options.day);
const hasTime = (options: DateOptions) => Boolean(options.hour ?? options.minute ?? options.second);
const literal = (value: string): Part => ({ type: "literal", value });
const twoDigits = (number: number) => String(number).padStart(2, "0").slice(-2);

/** Spells out `dateStyle` and `timeStyle`, and adds what is shown when the options name nothing. */
export function withDefaults(options: DateOptions = {}, shown: "date" | "time" | "both" = "date"): DateOptions {
  const { dateStyle, timeStyle } = options;
  if (dateStyle || timeStyle) {
    return { ...options, ...(dateStyle && DATE_LENGTHS[dateStyle]), ...(timeStyle && TIME_LENGTHS[timeStyle]) };
  }
  const isComplete = { date: hasDate(options), time: hasTime(options), both: hasDate(options) || hasTime(options) };
  return isComplete[shown] ? options : { ...options, ...(shown !== "time" && DATE), ...(shown !== "date" && TIME) };
}

function zoneAt(zone: string | undefined, milliseconds: number) {
  const name = zone?.toUpperCase() === "UTC" ? "UTC" : zone;
  const found = host("zoneAt", { zone: name, seconds: Math.floor(milliseconds / 1000) });
  if (!found) throw new RangeError(`Invalid time zone specified: ${zone}`);
  return found;
}

function zoneName({ name, offset, abbreviation }: ReturnType<typeof zoneAt>, length: string): string {
  const american = name.startsWith("America/") ? /^([ECMP])([SD])T$/.exec(abbreviation) : null;
  if (length === "short" && (american || name === "UTC")) return abbreviation;
  if (length === "long" && name === "UTC") return "Coordinated Universal Time";
  if (length === "long" && american) {
    return `${AMERICAN_ZONES[american[1] ?? ""]} ${american[2] === "S" ? "Standard" : "Daylight"} Time`;
  }
  const [hours, minutes] = [Math.trunc(Math.abs(offset) / 3600), (Math.abs(offset) / 60) % 60];
  const amount = length.startsWith("long")
    ? `${twoDigits(hours)}:${twoDigits(minutes)}`
    : `${hours}${minutes ? `:${minutes}` : ""}`;
  return offset === 0 ? "GMT" : `GMT${offset < 0 ? "-" : "+"}${amount}`;
}

function shortened(name: string, length: string | undefined, { abbreviations }: DateStyle): string {
  if (length !== "short") return length === "long" ? name : name.charAt(0);
  return abbreviations?.find((short) => name.startsWith(short.replace(".", ""))) ?? name.slice(0, 3);
}

/** `local` has the zone's time in its UTC fields. */
function dateParts(local: Date, options: DateOptions, style: DateStyle): Part[] {
  const isNamed = /long|short|narrow/.test(options.month ?? "");
  const name = (names: string[], index: number, length?: string) => shortened(names[index] ?? "", length, style);
  const number = (value: number, length?: string) =>
    length === "2-digit" || (style.isPadded && !isNamed && options.month) ? twoDigits(value) : String(value);
  const hasShortYear = options.year === "2-digit" || (options.dateStyle === "short" && !style.isPadded);
  const values: Record<string, string> = {
    weekday: name(style.weekdays, local.getUTCDay(), options.weekday),
    day: number(local.getUTCDate(), options.day),
    month: isNamed
      ? name(style.months, local.getUTCMonth(), options.month)
      : number(local.getUTCMonth() + 1, options.month),
    year: hasShortYear ? twoDigits(local.getUTCFullYear()) : String(local.getUTCFullYear()),
  };
  const parts = (isNamed ? style.named : style.numeric).flatMap((piece) => {
    const [, type = "", after = ""] = /^\{(\w+)\}(.*)$/.exec(piece) ?? [];
    return options[type as Field] ? [{ type, value: values[type] ?? "" }, literal(after)] : [];
  });
  return parts.slice(0, -1);
}

function timeParts(local: Date, options: DateOptions, style: DateStyle): Part[] {
  const { hour, minute, second, hourCycle, fractionalSecondDigits } = options;
  const hasTwelveHours = options.hour12 ?? (hourCycle ? /h1/.test(hourCycle) : style.hasTwelveHours);
  const hours = hasTwelveHours ? local.getUTCHours() % 12 || 12 : local.getUTCHours();
  const isPadded = hour === "2-digit" || (!hasTwelveHours && (style.padsHours || style.hasTwelveHours));
  const fields = [
    hour && { type: "hour", value: isPadded ? twoDigits(hours) : String(hours) },
    minute && { type: "minute", value: twoDigits(local.getUTCMinutes()) },
    second && { type: "second", value: twoDigits(local.getUTCSeconds()) },
  ];
  const parts = fields.flatMap((field) => (field ? [literal(":"), field] : [])).slice(1);
  if (fractionalSecondDigits) {
    const value = String(local.getUTCMilliseconds()).padStart(3, "0").slice(0, fractionalSecondDigits);
    parts.push(literal("."), { type: "fractionalSecond", value });
  }
  const period = { type: "dayPeriod", value: style.periods[local.getUTCHours() < 12 ? 0 : 1] };
  return hour && hasTwelveHours ? [...parts, literal(" "), period] : parts;
}

export class DateTimeFormat {
  readonly #locale: string;
  readonly #options: DateOptions;
  readonly #style: DateStyle;

  constructor(locales?: Locales, options: DateOptions = {}) {
    this.#locale = localeName(locales);
    this.#options = hasTime(options) ? options : withDefaults(options);
    this.#style = conventions(DATE_STYLES, locales, "dates");
    zoneAt(options.timeZone, 0);
  }

  formatToParts(date: Date | number = Date.now()): Part[] {
    if (!Number.isFinite(Number(date))) throw new RangeError("Invalid time value");
    const [options, style] = [this.#options, this.#style];
    const zone = zoneAt(options.timeZone, Number(date));
    const local = new Date(Number(date) + zone.offset * 1000);
    const [day, time] = [dateParts(local, options, style), timeParts(local, options, style)];
    if (options.timeZoneName) {
      if (time.length > 0) time.push(literal(" "));
      time.push({ type: "timeZoneName", value: zoneName(zone, options.timeZoneName) });
    }
    if (day.length === 0 || time.length === 0) return [...day, ...time];
    const joiner = day.length === 1 && options.weekday ? " " : style.joiners[options.month === "long" ? 1 : 0];
    return [...day, literal(joiner), ...time];
  }

  readonly format = (date?: Date | number): string =>
    this.formatToParts(date)
      .map(({ value }) => value)
      .join("");

  resolvedOptions() {
    const timeZone = zoneAt(this.#options.timeZone, 0).name;
    return { locale: this.#locale, calendar: "gregory", numberingSystem: "latn", ...this.#options, timeZone };
  }
}
