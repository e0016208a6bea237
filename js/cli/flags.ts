// A flag is defined once, for parsing, for its type and for the help.
import { parseArgs } from "node:util";

/** The command line is at fault. */
export class UsageError extends Error {}

export interface Flag<Value> {
  help: string;
  short?: string;
  /** What the help calls its value. A flag without one is a switch. */
  placeholder?: string;
  /** Gets the text of each time that it was given. */
  read(texts: string[], name: string): Value;
}

export type Flags = Record<string, Flag<unknown>>;
export type Values<Defined extends Flags> = { [Name in keyof Defined]: ReturnType<Defined[Name]["read"]> };

export interface Format<Value> {
  placeholder: string;
  /** Completes "must be". */
  expected: string;
  parse(text: string): Value | undefined;
}

export function toggle(help: string): Flag<boolean> {
  return { help, read: (texts) => texts.length > 0 };
}

export function repeated<Value>(format: Format<Value>, help: string): Flag<Value[]> {
  const read = (texts: string[], name: string) => texts.map((text) => parseAs(format, text, `--${name}`));
  return { help: `${help} (repeatable)`, placeholder: format.placeholder, read };
}

export function single<Value>(format: Format<Value>, help: string): Flag<Value | undefined> {
  const read = ([text, second]: string[], name: string) => {
    if (second !== undefined) throw new UsageError(`--${name} is given twice.`);
    return text === undefined ? undefined : parseAs(format, text, `--${name}`);
  };
  return { help, placeholder: format.placeholder, read };
}

export function parseAs<Value>(format: Format<Value>, text: string, name: string): Value {
  const value = format.parse(text);
  if (value === undefined) throw new UsageError(`${name} must be ${format.expected}, but it is "${text}".`);
  return value;
}

export function parse<Defined extends Flags>(words: string[], flags: Defined) {
  const given = new Map(Object.keys(flags).map((name) => [name, [] as string[]]));
  const operands: string[] = [];
  for (const token of tokenize(words, flags)) {
    if (token.kind === "positional") operands.push(token.value);
    if (token.kind !== "option") continue;
    const { name, rawName, value, inlineValue } = token;
    const texts = given.get(name);
    if (!texts) throw new UsageError(`Unknown flag ${rawName}.`);
    const placeholder = flags[name]?.placeholder;
    if (!placeholder && value !== undefined) throw new UsageError(`${rawName} takes no value.`);
    if (placeholder && (value === undefined || (!inlineValue && /^-./.test(value)))) {
      throw new UsageError(`${rawName} needs a value, as in --${name}=${placeholder}.`);
    }
    texts.push(value ?? "");
  }
  const values = [...given].map(([name, texts]) => [name, flags[name]?.read(texts, name)]);
  return { values: Object.fromEntries(values) as Values<Defined>, operands };
}

/** Whatever else is wrong with the words. */
export function hasFlag(words: string[], name: string, flags: Flags): boolean {
  return tokenize(words, flags).some((token) => token.kind === "option" && token.name === name);
}

export function firstOperand(words: string[], flags: Flags): { value: string; index: number } | undefined {
  return tokenize(words, flags).find((token) => token.kind === "positional");
}

function tokenize(words: string[], flags: Flags) {
  const describe = ({ short, placeholder }: Flag<unknown>) =>
    ({ type: placeholder ? "string" : "boolean", ...(short && { short }) }) as const;
  const options = Object.fromEntries(Object.entries(flags).map(([name, flag]) => [name, describe(flag)]));
  return parseArgs({ args: words, options, strict: false, tokens: true }).tokens;
}
