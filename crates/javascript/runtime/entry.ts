// Starts the script that the command line names.
import type { CommandLine } from "./command-line";
import { EvalFlag, engine } from "./core/engine";
import { invocation } from "./core/invocation";
import { defineHidden } from "./core/objects";
import { sources } from "./core/stack";
import { builtins } from "./loader/builtins";
import { load, Module, type Program, readProgram, requireFor, suggestsModule } from "./loader/commonjs";
import { compileFunction, runScript, stripTypes, withoutPreamble } from "./loader/compile";
import { runModule } from "./loader/esm";
import { declaredFormat, readText, resolveFile } from "./loader/resolve";
import { console } from "./node/console";
import { readFile } from "./node/fs/content";
import { path } from "./node/path";
import { process } from "./node/process";
import { runTestFiles } from "./node/test/files";

/** Settles when an ES module has run to its end. CommonJS has ended by the time that it returns. */
type Completion = Promise<unknown> | undefined;

const ENV_LINE = /^[ \t]*(?:export )?([\w.-]+)[ \t]*=[ \t]*(?:(["'`])([\s\S]*?)\2|([^#\n]*))/gm;

/** Gives code that has no wrapper what CommonJS has. Even a module may then mix `require` with `await`. */
function exposeCommonJs(file: string, shownName: string, shownFolder: string): void {
  const module = new Module(file);
  const { exports } = module;
  defineHidden(globalThis, {
    module,
    exports,
    require: requireFor(module),
    __filename: shownName,
    __dirname: shownFolder,
  });
}

/** As in `node -e`, `fs` needs no `require`. The globals inherit these, which costs a run one step and not thirty. */
const BUILTINS_AS_GLOBALS = {};
defineHidden(BUILTINS_AS_GLOBALS, Object.fromEntries([...builtins].filter(([name]) => /^\w+$/.test(name))));

function startModule(program: Program, { action }: CommandLine): Completion {
  if (action !== "check") return runModule(program);
  sources.set(program.file, program.source);
  engine.evaluate(program.source, program.file, EvalFlag.module | EvalFlag.compileOnly);
  return undefined;
}

function isModuleText(source: string, name: string): boolean {
  if (!/\b(import|export|await)\b/.test(source)) return false;
  try {
    compileFunction([], source, name);
    return false;
  } catch (error) {
    return suggestsModule(error, source);
  }
}

function startText(text: string, name: string, line: CommandLine): Completion {
  const source = line.hasTypes ? stripTypes(withoutPreamble(text), name) : withoutPreamble(text);
  exposeCommonJs(path.join(invocation.cwd, name), name, ".");
  Object.setPrototypeOf(globalThis, BUILTINS_AS_GLOBALS);
  // The module has all that the global of that name has.
  Reflect.deleteProperty(globalThis, "crypto");
  if (line.format ? line.format === "module" : isModuleText(source, name)) {
    if (line.prints) throw new Error("--print cannot be used with an ES module. Use console.log.");
    return startModule({ file: name, source }, line);
  }
  const value = line.action === "check" ? compileFunction([], source, name) : runScript(source, name);
  if (line.prints) console.log(value);
  return undefined;
}

function startFile(operand: string, line: CommandLine): Completion {
  const absolute = path.resolve(operand);
  process.argv[1] = absolute;
  const file = resolveFile(absolute, absolute, "require");
  const format = declaredFormat(file);
  const program = readProgram(
    file,
    line.format ?? format,
    line.hasTypes && !/\.[cm]?js$/.test(file) ? true : undefined,
  );
  if (program.run) return void (line.action === "check" || load(program, undefined, true));
  if (format !== "module") exposeCommonJs(file, file, path.dirname(file));
  return startModule(program, line);
}

function prepare({ envFiles, preloads }: CommandLine): void {
  for (const file of envFiles) {
    for (const [, name = "", , quoted, bare] of readText(file).matchAll(ENV_LINE))
      process.env[name] ??= quoted ?? bare?.trim();
  }
  if (invocation.bootstrap !== null) {
    exposeCommonJs(path.join(invocation.cwd, "[bootstrap]"), "[bootstrap]", ".");
    runScript(invocation.bootstrap, "[bootstrap]");
  }
  for (const specifier of preloads) new Module(path.join(invocation.cwd, "[preload]")).require(specifier);
}

export function startScript(line: CommandLine): Completion {
  const [operand = "-"] = line.operands;
  process.execArgv = line.options;
  process.argv = [process.execPath, ...line.operands];
  prepare(line);
  if (line.action === "test") return runTestFiles(line.operands);
  if (line.code !== undefined) return startText(line.code, "[eval]", line);
  return operand === "-" ? startText(String(readFile(0, "utf8")), "[stdin]", line) : startFile(operand, line);
}
