// Node's command line, which is not GNU's: letters do not combine, and `-p` may or may not take the code.
import { exists } from "./node/fs/names";

export const HELP = `Usage: js-exec [OPTION]... [-e CODE | FILE | -] [ARGUMENT]...
Runs JavaScript or TypeScript as Node.js does. Without CODE or FILE, the script is standard input.

  -c, -e, --eval CODE             run CODE
  -p, --print CODE                run CODE and print its value
  -m, --module                    treat the script as an ES module
      --input-type=TYPE           module, commonjs, module-typescript or commonjs-typescript
      --strip-types               treat the script as TypeScript, as a .ts file is
      --check                     check the syntax and run nothing
  -r, --require MODULE            load MODULE first
      --env-file=FILE             read variables from FILE
      --test                      run the tests in each FILE, or in the usual files
  -h, --help                      show this help and exit
  -v, --version                   show the version and exit
`;

/** They ask for what is always so here, or tune a V8 that there is not. */
const WITHOUT_EFFECT =
  /^--(no-warnings|no-deprecation|trace-(warnings|uncaught)|enable-source-maps|disable-warning=.*|max-old-space-size=\d+|stack-size=\d+|unhandled-rejections=(strict|throw)|experimental-(modules|json-modules|fetch|detect-module|require-module|specifier-resolution=node))$/;

export class UsageError extends Error {}

export interface CommandLine {
  action: "run" | "check" | "test" | "help" | "version";
  code?: string;
  prints: boolean;
  format?: string;
  hasTypes: boolean;
  preloads: string[];
  envFiles: string[];
  /** The options, as they were typed. */
  options: string[];
  /** The file, unless there is `code`, and then the script's arguments. */
  operands: string[];
}

/** `rest` loses the option's value, if it takes one. */
function apply(line: CommandLine, option: string, rest: string[]): void {
  const [, name = option, attached] = /^(--[^=]+)=(.*)$/s.exec(option) ?? [];
  const value = () => {
    const given = attached ?? rest.shift();
    if (given === undefined) throw new UsageError(`${name} requires an argument`);
    return given;
  };
  // In Node, `-c FILE` checks the file's syntax.
  const isCheck = name === "-c" && /^[^\s(]+\.[cm]?[jt]s$/.test(rest[0] ?? "") && exists(rest[0]);
  switch (isCheck ? "--check" : name) {
    case "-c":
    case "-e":
    case "--eval":
      line.code = value();
      break;
    case "-p":
    case "-pe":
    case "--print":
      line.prints = true;
      if (attached !== undefined || !/^(-e|--eval)?$/.test(rest[0] ?? "")) line.code = value();
      break;
    case "-m":
    case "--module":
      line.format = "module";
      break;
    case "--input-type":
    case "--experimental-default-type": {
      const [, format, types] = /^(module|commonjs)(-typescript)?$/.exec(value()) ?? [];
      if (!format) throw new UsageError(`${name} must be "module" or "commonjs"`);
      line.format = format;
      line.hasTypes ||= Boolean(types);
      break;
    }
    case "--strip-types":
    case "--experimental-strip-types":
    case "--experimental-transform-types":
      line.hasTypes = true;
      break;
    case "-r":
    case "--require":
    case "--import":
      line.preloads.push(value());
      break;
    case "--env-file":
      line.envFiles.push(value());
      break;
    case "--check":
      line.action = "check";
      break;
    case "--test":
      line.action = "test";
      break;
    case "-h":
    case "--help":
      line.action = "help";
      break;
    case "-v":
    case "-V":
    case "--version":
      line.action = "version";
      break;
    default:
      if (!WITHOUT_EFFECT.test(option)) throw new UsageError(`bad option: ${option}`);
  }
}

export function parseCommandLine(args: string[]): CommandLine {
  const operands = [...args];
  const line: CommandLine = {
    action: "run",
    prints: false,
    hasTypes: false,
    preloads: [],
    envFiles: [],
    options: [],
    operands,
  };
  for (let option = operands[0]; option?.startsWith("-") && option !== "-"; option = operands[0]) {
    operands.shift();
    if (option === "--") break;
    apply(line, option, operands);
    line.options = args.slice(0, args.length - operands.length);
  }
  return line;
}
