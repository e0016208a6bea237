// QuickJS's commonest errors in V8's words, which scripts match on and models know.
import { defineHidden } from "./objects";

/** The line of source at fault. Columns count from 1. `builtin` is the function of the engine that threw, if one did. */
type Site = { text: string; column: number; builtin?: string };

const REWORDINGS: Record<string, [RegExp, string][]> = {
  TypeError: [
    [/^cannot read property 'Symbol.iterator' of (\w+)$/, "$1 is not iterable"],
    [/^cannot read property '(.*)' of (null|undefined)$/, "Cannot read properties of $2 (reading '$1')"],
    [/^cannot read property of (null|undefined)$/, "Cannot read properties of $1"],
    [/^cannot set property '(.*)' of (null|undefined)$/, "Cannot set properties of $2 (setting '$1')"],
    [/^circular reference$/, "Converting circular structure to JSON"],
    [/^BigInt are forbidden in JSON.stringify$/, "Do not know how to serialize a BigInt"],
    [/^cannot convert BigInt to number$/, "Cannot mix BigInt and other types, use explicit conversions"],
    [/^cannot convert symbol to (\w+)$/, "Cannot convert a Symbol value to a $1"],
    [/^class constructors must be invoked with 'new'$/, "Class constructor cannot be invoked without 'new'"],
    [/^object is not extensible$/, "Cannot add property, object is not extensible"],
    [/^empty array$/, "Reduce of empty array with no initial value"],
  ],
  RangeError: [
    [/^invalid array length$/, "Invalid array length"],
    [/^string too long$/, "Invalid string length"],
    [/^Date value is NaN$/, "Invalid time value"],
    [/^BigInt division by zero$/, "Division by zero"],
  ],
  ReferenceError: [[/^(\S+) is not initialized$/, "Cannot access '$1' before initialization"]],
  URIError: [[/^(expecting hex digit|malformed UTF-8)$/, "URI malformed"]],
};

/** The match of `pattern` that the site is in. */
function matchAt({ text, column }: Site, pattern: RegExp): RegExpExecArray | undefined {
  const near = text.slice(Math.max(0, column - 100), column + 100);
  const at = Math.min(column, 100) - 1;
  return [...near.matchAll(pattern)].find(({ 0: found, index }) => index <= at && at <= index + found.length);
}

/** QuickJS does not name what could not be called or iterated, so the name is read from the source. */
function nameTheCulprit(message: string, site: Site): string | undefined {
  if (message === "value is not iterable") {
    const sources = [...site.text.matchAll(/(?:\bof\s+|\.\.\.)([\w$.]+)\s*[)\],]/g)];
    return sources.length === 1 ? `${sources[0]?.[1]} is not iterable` : undefined;
  }
  if (site.builtin) return `The argument of ${site.builtin} is ${message}`;
  const [, isNew, callee] = matchAt(site, /(new\s+)?([\w$]+(?:\??\.[\w$]+)*)\s*\(/g) ?? [];
  return callee && `${callee} is ${isNew ? "not a constructor" : message}`;
}

function isConstantAt(name: string, { text }: Site): boolean {
  return !text.includes(`.${name}`) && !text.includes("]");
}

export function inV8Words({ name, message }: Error, findSite: () => Site | undefined): string | undefined {
  if (typeof message !== "string" || !Object.hasOwn(REWORDINGS, name)) return undefined;
  if (["not a function", "not a constructor", "value is not iterable"].includes(message)) {
    const site = findSite();
    return site && nameTheCulprit(message, site);
  }
  const readOnly = /^'(.*)' is read-only$/.exec(message)?.[1];
  if (readOnly !== undefined) {
    const site = findSite();
    if (site && isConstantAt(readOnly, site)) return "Assignment to constant variable.";
    return `Cannot assign to read only property '${readOnly}' of object '#<Object>'`;
  }
  const rule = REWORDINGS[name]?.find(([pattern]) => pattern.test(message));
  return rule && message.replace(...rule);
}

/** V8's complaint about `text`, given QuickJS's and the index at which it arose. */
function jsonComplaint(message: string, text: string, index: number): string {
  if (message === "unexpected data at the end") {
    return `Unexpected non-whitespace character after JSON at position ${index}`;
  }
  if (message.startsWith("Expected property name") && text.slice(0, index).trimEnd().endsWith(",")) {
    return `Expected double-quoted property name in JSON at position ${index}`;
  }
  if (message.startsWith("Unexpected end") && text.replace(/\\./g, "").split('"').length % 2 === 0) {
    return `Unterminated string in JSON at position ${text.length}`;
  }
  if (!message.startsWith("unexpected token")) return message.replace(/ \(line \d+ column \d+\)$/, "");
  if (["undefined", "NaN", "Infinity", "[object Object]"].includes(text)) return `"${text}" is not valid JSON`;
  // V8 reads on for as long as a word could still be a literal.
  const literal = ["true", "false", "null"].find((word) => word[0] === text[index]) ?? "";
  const at = index + [...literal, ""].findIndex((letter, offset) => letter !== text[index + offset]);
  if (at >= text.length) return "Unexpected end of JSON input";
  const [start, end] = text.length <= 40 ? [0, text.length] : [at - 10, at + 10];
  const excerpt = `${start > 0 ? "..." : ""}"${text.slice(Math.max(start, 0), end)}"${end < text.length ? "..." : ""}`;
  return `Unexpected token '${text[at]}', ${excerpt} is not valid JSON`;
}

/** Where in the text `JSON.parse` last failed. Only the error's first frame tells. */
export const jsonFailure = { error: {}, line: 1, column: 1 };

export function installJsonWording(): void {
  const native = JSON.parse;
  function parse(given: string, reviver?: (key: string, value: unknown) => unknown): unknown {
    try {
      return native(given, reviver);
    } catch (error) {
      if (error !== jsonFailure.error) throw error;
      const text = String(given);
      const lineStart = text.split("\n", jsonFailure.line - 1).reduce((sum, line) => sum + line.length + 1, 0);
      throw new SyntaxError(jsonComplaint((error as Error).message, text, lineStart + jsonFailure.column - 1));
    }
  }
  defineHidden(JSON, { parse });
}
