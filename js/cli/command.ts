// What a command is, and how the words of a command line lead to one.
import { type Flags, firstOperand, parse, single, toggle, UsageError, type Values } from "./flags.js";
import { text } from "./formats.js";

export const COMMON_FLAGS = {
  tenant: { ...single(text("ID"), 'The tenant. Default: $TENANTBOX_TENANT, or "default"'), short: "t" },
  "data-dir": single(text("DIR"), "Where the volumes are. Default: $TENANTBOX_DATA_DIR, or ./data"),
  volume: single(text("FILE"), "The volume's own file, such as a backup. :memory: keeps nothing"),
  json: toggle("Print results and errors as JSON"),
  help: { ...toggle("Show this help"), short: "h" },
  version: { ...toggle("Show the version"), short: "V" },
};

export type CommonValues = Values<typeof COMMON_FLAGS>;

/** The exit code. Nothing means 0. */
// biome-ignore lint/suspicious/noConfusingVoidType: a command with no return statement has to fit.
type Outcome = Promise<number | void>;

interface Described {
  summary: string;
  /** More lines for the help. */
  details?: string[];
  /** Common flags that it refuses, and that its help leaves out. */
  refuses?: readonly (keyof typeof COMMON_FLAGS)[];
}

export interface Command extends Described {
  /** As the help shows them: `FILE`, `[FILE]` if it is optional, and `[FILE...]` for any number. */
  operands: string[];
  flags: Flags;
  run(words: string[]): Outcome;
}

export interface Group extends Described {
  commands: Record<string, Command | Group>;
  /** Runs when none is named. */
  fallback?: Command;
}

interface Definition<Own extends Flags> extends Described {
  operands?: string[];
  flags: Own;
  run(values: Values<Own> & CommonValues, operands: string[]): Outcome;
}

export function command<Own extends Flags>({ operands: names = [], ...definition }: Definition<Own>): Command {
  return {
    ...definition,
    operands: names,
    run(words) {
      const { values, operands } = parse(words, { ...definition.flags, ...COMMON_FLAGS });
      checkOperands(operands, names);
      return definition.run(values as Values<Own> & CommonValues, operands);
    },
  };
}

function checkOperands(operands: string[], names: string[]): void {
  const missing = names.find((name, index) => !name.startsWith("[") && !operands[index]);
  if (missing) throw new UsageError(`${missing} is missing.`);
  const extra = names.at(-1)?.includes("...") ? undefined : operands[names.length];
  if (extra !== undefined) throw new UsageError(`"${extra}" is one argument too many.`);
}

/** Follows the names among `words` as far as they lead. Flags may stand before, between and after them. */
export function resolve(
  target: Command | Group,
  words: string[],
  path: string[] = [],
): { path: string[]; target: Command | Group; rest: string[] } {
  const name = firstOperand(words, flagsOf(target));
  const next =
    name && "commands" in target && Object.hasOwn(target.commands, name.value) && target.commands[name.value];
  return next ? resolve(next, words.toSpliced(name.index, 1), [...path, name.value]) : { path, target, rest: words };
}

/** What to run where `resolve` ended. */
export function commandOf(target: Command | Group, words: string[]): Command {
  if ("run" in target) return target;
  // An unknown flag is the likelier fault, since its value would be taken for the name.
  const [name] = parse(words, flagsOf(target)).operands;
  if (name === undefined && target.fallback) return target.fallback;
  const fault = name === undefined ? "The command is missing." : `Unknown command "${name}".`;
  throw new UsageError(`${fault} Use one of: ${Object.keys(target.commands).join(", ")}.`);
}

/** A group has the flags of all its commands, so that a flag's value is never taken for a command's name. */
export function flagsOf(target: Command | Group): Flags {
  const own = "run" in target ? [target.flags] : Object.values(target.commands).map(flagsOf);
  return Object.assign({}, ...own, COMMON_FLAGS);
}
