// `require`, and the choice between CommonJS and an ES module.
import { checkString, unavailable } from "../core/errors";
import { fileURLToPath } from "../node/file-url";
import { path } from "../node/path";
import { builtinName, builtins } from "./builtins";
import { compileFunction, isTypeScript, stripTypes, withoutPreamble } from "./compile";
import { requireModule } from "./esm";
import { declaredFormat, parseJsonFile, readText, resolveFile } from "./resolve";

const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];

export const cache: Record<string, Module | undefined> = Object.create(null);
let main: Module | undefined;

/** A file that has been read. `run` is absent if it is an ES module. */
export interface Program {
  file: string;
  source: string;
  run?: (...args: unknown[]) => unknown;
}

export class Module {
  id: string;
  path: string;
  exports: unknown = {};
  loaded = false;
  children: Module[] = [];
  paths: string[] = [];
  readonly #parent: Module | undefined;

  constructor(
    public filename: string,
    parent?: Module,
  ) {
    this.id = filename;
    this.path = path.dirname(filename);
    this.#parent = parent;
  }

  get parent(): Module | null {
    return this.#parent ?? null;
  }

  require(specifier: unknown): unknown {
    checkString("id", specifier);
    const builtin = builtinName(specifier);
    if (builtin) return builtins.get(builtin);
    const file = resolveFile(specifier, this.filename, "require");
    return (cache[file] ?? load(readProgram(file), this)).exports;
  }
}

/** Whether the error might go away if the source were read as a module. */
export function suggestsModule(error: unknown, source: string): boolean {
  return error instanceof SyntaxError && /\b(import|export|await)\b/.test(source);
}

export function readProgram(file: string, format = declaredFormat(file), hasTypes = isTypeScript(file)): Program {
  if (file.endsWith(".node")) throw unavailable("A native addon");
  if (file.endsWith(".json")) {
    return {
      file,
      source: "",
      run: (_, __, module) => Object.assign(module as Module, { exports: parseJsonFile(file) }),
    };
  }
  const text = withoutPreamble(readText(file));
  const source = hasTypes ? stripTypes(text, file) : text;
  if (format === "module") return { file, source };
  try {
    return { file, source, run: compileFunction(PARAMETERS, source, file) };
  } catch (error) {
    if (file.endsWith(".cjs") || !suggestsModule(error, source)) throw error;
    return { file, source };
  }
}

export function load(program: Program, parent?: Module, isMain = false): Module {
  const { file, run } = program;
  const module = new Module(file, parent);
  if (isMain) main = Object.assign(module, { id: "." });
  cache[file] = module;
  parent?.children.push(module);
  try {
    if (run) run.call(module.exports, module.exports, requireFor(module), module, file, module.path);
    else module.exports = requireModule(program);
  } catch (error) {
    delete cache[file];
    throw error;
  }
  module.loaded = true;
  return module;
}

export function requireFor(module: Module) {
  const require = (specifier: unknown) => module.require(specifier);
  const resolve = (specifier: string) =>
    builtinName(specifier) ? specifier : resolveFile(specifier, module.filename, "require");
  return Object.assign(require, { resolve, main, cache });
}

function createRequire(from: unknown) {
  const file = String(from).startsWith("file:") ? fileURLToPath(String(from)) : String(from);
  return requireFor(new Module(path.resolve(file.endsWith("/") ? `${file}index.js` : file)));
}

builtins.set("module", Module);
Object.assign(Module, {
  Module,
  createRequire,
  builtinModules: [...builtins.keys()],
  isBuiltin: (name: string) => builtins.has(name) || builtins.has(name.replace(/^node:/, "")),
});
