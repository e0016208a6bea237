// `vm`, in the script's one context. As in Node, it does not confine code.
import { unavailable } from "../core/errors";
import { compileFunction, runScript } from "../loader/compile";

type Options = string | { filename?: string; timeout?: number } | undefined;

const contexts = new WeakSet<object>();

function nameOf(options: Options): string {
  if (typeof options === "object" && options.timeout) throw unavailable("The timeout of vm", "Leave it out.");
  return (typeof options === "string" ? options : options?.filename) ?? "evalmachine.<anonymous>";
}

function createContext<T extends object>(context: T = {} as T): T {
  contexts.add(context);
  return context;
}

/** The context stands in front of the globals, and takes the names that are not yet defined. */
function runInContext(code: string, context: object = {}, options?: Options): unknown {
  const scope = new Proxy(context, { has: (target, name) => name in target || !(name in globalThis) });
  const declared = [...code.matchAll(/\b(?:var|function)\s+([\w$]+)/g)].map(([, name]) => name);
  const publish = declared.map((name) => `if (${name} !== undefined) this.${name} ??= ${name};`).join(" ");
  const body = `try { with (this) return eval(${JSON.stringify(code)}); } finally { try { ${publish} } catch {} }`;
  return compileFunction([], body, nameOf(options)).call(scope);
}

class Script {
  constructor(
    private readonly code: string,
    private readonly options?: Options,
  ) {
    compileFunction([], code, nameOf(options));
  }

  runInThisContext(): unknown {
    return runScript(this.code, nameOf(this.options));
  }

  runInContext(context: object): unknown {
    return runInContext(this.code, context, this.options);
  }

  runInNewContext(context?: object): unknown {
    return runInContext(this.code, context, this.options);
  }
}

export default {
  Script,
  createContext,
  isContext: (value: object) => contexts.has(value),
  runInContext,
  runInNewContext: runInContext,
  runInThisContext: (code: string, options?: Options) => runScript(code, nameOf(options)),
  compileFunction: (code: string, parameters: string[] = [], options?: Options) =>
    compileFunction(parameters, code, nameOf(options)),
};
