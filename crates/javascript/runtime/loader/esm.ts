// ES modules. QuickJS links and runs them, and asks here for their names and their source.
import { EvalFlag, engine, PromiseState } from "../core/engine";
import { codedError } from "../core/errors";
import { invocation } from "../core/invocation";
import { trackRejection } from "../core/loop";
import { defineHidden } from "../core/objects";
import { margins, sources } from "../core/stack";
import { pathToFileURL } from "../node/file-url";
import { path } from "../node/path";
import { builtinName, builtins } from "./builtins";
import { cache, load, type Program, readProgram } from "./commonjs";
import { resolveFile } from "./resolve";

/** The global by which the source that we write reaches the values in `handedOver`. */
const HANDED_OVER = "js-exec.loader";
const BUILTIN = "node:";

const handedOver: unknown[] = [];
/** Files that have been read, and that QuickJS is about to ask for. */
const ready = new Map<string, Program>();
defineHidden(globalThis, { [Symbol.for(HANDED_OVER)]: handedOver });

function expressionFor(value: unknown): string {
  return `globalThis[globalThis.Symbol.for("${HANDED_OVER}")][${handedOver.push(value) - 1}]`;
}

/** `importer` is a file, or a name such as "[eval]". */
export function resolveImport(importer: string, specifier: string): string {
  const builtin = builtinName(specifier);
  if (builtin) return BUILTIN + builtin;
  return ready.has(specifier) ? specifier : resolveFile(specifier, path.resolve(invocation.cwd, importer), "import");
}

function importMeta(name: string) {
  const filename = path.resolve(invocation.cwd, name);
  const resolve = (specifier: string) => {
    const isPath = /^\.{0,2}\//.test(specifier);
    const found = isPath ? path.resolve(filename, "..", specifier) : resolveImport(filename, specifier);
    return found.startsWith(BUILTIN) ? found : pathToFileURL(found).href;
  };
  return { dirname: path.dirname(filename), filename, resolve, url: pathToFileURL(filename).href };
}

function moduleSource({ file, source }: Program): string {
  const head = source.includes("import.meta") ? `Object.assign(import.meta, ${expressionFor(importMeta(file))}); ` : "";
  sources.set(file, source);
  margins.set(file, head.length);
  return head + source;
}

/** A module whose default export is `exports`, and whose others are its properties. */
function facade(exports: unknown, hasNames: boolean): string {
  const names = hasNames ? Object.keys(Object(exports)).filter((name) => name !== "default") : [];
  const quoted = names.map((name) => JSON.stringify(name));
  const bindings = quoted.map((name, index) => `${name}: _${index}`);
  const exported = quoted.map((name, index) => `_${index} as ${name}`);
  return `const all = ${expressionFor(exports)}, {${bindings}} = all ?? {}; export { all as default, ${exported} };`;
}

export function loadImport(name: string): string {
  if (name.startsWith(BUILTIN)) return facade(builtins.get(name.slice(BUILTIN.length)), true);
  const hasNames = !name.endsWith(".json");
  const loaded = cache[name];
  if (loaded && !ready.has(name)) return facade(loaded.exports, hasNames);
  const program = ready.get(name) ?? readProgram(name);
  return program.run ? facade(load(program).exports, hasNames) : moduleSource(program);
}

/** Runs a module as far as its first `await`. The promise settles when it has run to its end. */
export function runModule(program: Program): Promise<unknown> {
  return engine.evaluate(moduleSource(program), program.file, EvalFlag.module) as Promise<unknown>;
}

/** `require` of an ES module, which works if nothing in it has to wait. */
export function requireModule(program: Program): unknown {
  const found: unknown[] = [];
  ready.set(program.file, program);
  const source = `import * as all from ${JSON.stringify(program.file)}; ${expressionFor(found)}.push(all);`;
  const outcome = engine.evaluate(source, `require(${program.file})`, EvalFlag.module) as Promise<unknown>;
  const state = engine.promiseState(outcome);
  if (state === PromiseState.fulfilled) return found[0];
  if (state === PromiseState.rejected) {
    trackRejection(outcome, undefined, true);
    throw engine.promiseResult(outcome);
  }
  const message = `require() cannot be used on an ESM graph with top-level await. Use import() for ${program.file}.`;
  throw codedError(Error, "ERR_REQUIRE_ASYNC_MODULE", message);
}
