// Turns source into something that QuickJS has compiled, and remembers it for stacks.
import { transform } from "sucrase";
import { EvalFlag, engine } from "../core/engine";
import { unavailable } from "../core/errors";
import { defineHidden } from "../core/objects";
import { margins, sources } from "../core/stack";

export function isTypeScript(file: string): boolean {
  return /\.[cm]?ts$/.test(file);
}

/** Sucrase takes every namespace for one of types alone, and drops it. */
function checkNamespaces(source: string, stripped: string): void {
  for (const [, name] of source.includes("namespace") ? source.matchAll(/^\s*(?:export )?namespace (\w+)/gm) : []) {
    const isLost = new RegExp(`(?<![.\\w])${name}\\.\\w`).test(stripped);
    const isDeclared = new RegExp(`\\b(class|const|function|var) ${name}\\b`).test(stripped);
    if (isLost && !isDeclared) throw unavailable(`The namespace ${name}`, "Use an object or a module.");
  }
}

/** Lines keep their numbers. */
export function stripTypes(source: string, name: string): string {
  try {
    const { code } = transform(source, { transforms: ["typescript"], disableESTransforms: true });
    checkNamespaces(source, code);
    return code;
  } catch (failure) {
    const { message, loc } = failure as Error & { loc?: { line: number; column: number } };
    if (!loc) throw failure;
    sources.set(name, source);
    const error = new SyntaxError(message.replace(/ \(\d+:\d+\)$/, ""));
    defineHidden(error, { stack: `${error}\n    at ${name}:${loc.line}:${loc.column}` });
    throw error;
  }
}

/** Takes out a byte order mark and a `#!` line, which may not come after the code that we put first. */
export function withoutPreamble(source: string): string {
  if (source.startsWith("\ufeff")) return withoutPreamble(source.slice(1));
  return source.startsWith("#!") ? `//${source.slice(2)}` : source;
}

export function runScript(source: string, name: string): unknown {
  sources.set(name, source);
  margins.delete(name);
  return engine.evaluate(source, name, EvalFlag.script);
}

export function compileFunction(parameters: string[], body: string, name: string): (...args: unknown[]) => unknown {
  const head = `(function (${parameters.join(", ")}) { `;
  sources.set(name, body);
  margins.set(name, head.length);
  return engine.evaluate(`${head}${body}\n})`, name, EvalFlag.script) as () => unknown;
}
