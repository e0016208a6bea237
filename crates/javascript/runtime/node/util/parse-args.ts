// `util.parseArgs`.
import { codedError } from "../../core/errors";
import { process } from "../process";

type Value = string | boolean;
type Options = Record<string, { type: "string" | "boolean"; short?: string; multiple?: boolean; default?: unknown }>;
type OptionToken = {
  kind: "option";
  name: string;
  rawName: string;
  index: number;
  value?: string;
  inlineValue?: boolean;
};
type Token =
  OptionToken | { kind: "positional"; index: number; value: string } | { kind: "option-terminator"; index: number };

interface Config {
  args?: string[];
  options?: Options;
  strict?: boolean;
  allowPositionals?: boolean;
  allowNegative?: boolean;
  tokens?: boolean;
}

/** Each option in one argument, with the value that is attached to it. */
function splitOptions(argument: string, options: Options): [name: string, rawName: string, value?: string][] {
  const [, long, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(argument) ?? [];
  if (long) return [[long, `--${long}`, attached]];
  const letter = argument.charAt(1);
  const name = Object.keys(options).find((name) => options[name]?.short === letter) ?? letter;
  const rest = argument.slice(2);
  if (!rest || options[name]?.type === "string") return [[name, `-${letter}`, rest || undefined]];
  return [[name, `-${letter}`], ...splitOptions(`-${rest}`, options)];
}

function tokenize(args: string[], options: Options): Token[] {
  const tokens: Token[] = [];
  let hasEnded = false;
  const remaining = args.entries();
  for (const [index, argument] of remaining) {
    if (hasEnded || !/^-./.test(argument)) tokens.push({ kind: "positional", index, value: argument });
    else if (argument === "--") {
      hasEnded = true;
      tokens.push({ kind: "option-terminator", index });
    } else {
      for (const [name, rawName, attached] of splitOptions(argument, options)) {
        const value = attached ?? (options[name]?.type === "string" ? remaining.next().value?.[1] : undefined);
        const inlineValue = value === undefined ? undefined : attached !== undefined;
        tokens.push({ kind: "option", name, rawName, index, value, inlineValue });
      }
    }
  }
  return tokens;
}

function checkOption({ name, rawName, value, inlineValue }: OptionToken, options: Options, allowPositionals: boolean) {
  const option = Object.hasOwn(options, name) ? options[name] : undefined;
  if (!option) {
    const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- "${rawName}"`;
    throw codedError(
      TypeError,
      "ERR_PARSE_ARGS_UNKNOWN_OPTION",
      `Unknown option '${rawName}'${allowPositionals ? hint : ""}`,
    );
  }
  const spelling = `${option.short ? `-${option.short}, ` : ""}--${name}`;
  const refuse = (message: string) => codedError(TypeError, "ERR_PARSE_ARGS_INVALID_OPTION_VALUE", message);
  if (option.type === "string" && value === undefined) throw refuse(`Option '${spelling} <value>' argument missing`);
  if (option.type === "boolean" && value !== undefined) throw refuse(`Option '${spelling}' does not take an argument`);
  if (inlineValue === false && /^-./.test(value ?? "")) {
    throw refuse(
      `Option '${rawName}' argument is ambiguous. To give one that starts with a dash, use '--${name}=-XYZ'.`,
    );
  }
}

export function parseArgs(config: Config = {}) {
  const { options = {}, strict = true, allowPositionals = !strict } = config;
  const isEvaluating = process.execArgv.some((flag) => /^(-[cep]+|--eval|--print)$/.test(flag));
  const tokens = tokenize(config.args ?? process.argv.slice(isEvaluating ? 1 : 2), options);
  const values: Record<string, unknown> = Object.create(null);
  const positionals: string[] = [];
  for (const token of tokens) {
    if (token.kind === "positional" && !allowPositionals) {
      const message = `Unexpected argument '${token.value}'. This command does not take positional arguments`;
      throw codedError(TypeError, "ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL", message);
    }
    if (token.kind === "positional") positionals.push(token.value);
    if (token.kind !== "option") continue;
    const isNegated = config.allowNegative && token.name.startsWith("no-") && !options[token.name];
    if (isNegated) token.name = token.name.slice("no-".length);
    if (strict) checkOption(token, options, allowPositionals);
    const value = token.value ?? !isNegated;
    values[token.name] = options[token.name]?.multiple ? [...((values[token.name] ?? []) as Value[]), value] : value;
  }
  for (const [name, option] of Object.entries(options)) {
    if (option.default !== undefined) values[name] ??= option.default;
  }
  return { values, positionals, ...(config.tokens && { tokens }) };
}
