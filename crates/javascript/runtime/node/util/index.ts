import { checkFunction, invalidValue } from "../../core/errors";
import { nextTick } from "../../core/loop";
import { type Callback, CUSTOM_PROMISIFY, defineHidden } from "../../core/objects";
import { types } from "../../core/types";
import { colors, paint } from "../../inspect/context";
import { format, formatWithOptions } from "../../inspect/format";
import { inspect } from "../../inspect/inspect";
import { stripEscapes } from "../../inspect/width";
import { TextDecoder, TextEncoder } from "../../web/encoding";
import { stdio } from "../descriptor-streams";
import { process } from "../process";
import { isDeepStrictEqual } from "./equal";
import { parseArgs } from "./parse-args";

function promisify(original: unknown): Callback {
  checkFunction("original", original);
  function promised(this: unknown, ...args: unknown[]) {
    return new Promise((resolve, reject) => {
      const done = (error: unknown, value: unknown) => (error ? reject(error) : resolve(value));
      Reflect.apply(original as Callback, this, [...args, done]);
    });
  }
  return Reflect.get(original, CUSTOM_PROMISIFY) ?? promised;
}
promisify.custom = CUSTOM_PROMISIFY;

function callbackify(original: (...args: unknown[]) => Promise<unknown>) {
  return function (this: unknown, ...args: unknown[]): void {
    const done = args.pop();
    checkFunction("last argument", done);
    original.apply(this, args).then(
      (value) => nextTick(done, null, value),
      (error) => nextTick(done, error || new Error("Promise was rejected with falsy value")),
    );
  };
}

function inherits(child: { prototype: object }, parent: { prototype: object }): void {
  defineHidden(child, { super_: parent });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

function deprecate(original: Callback, message: string, code?: string): Callback {
  let hasWarned = false;
  return function (this: unknown, ...args) {
    if (!hasWarned) process.emitWarning(message, "DeprecationWarning", code);
    hasWarned = true;
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  };
}

function debuglog(section: string) {
  const enabled = (process.env.NODE_DEBUG ?? "").toUpperCase().split(",").includes(section.toUpperCase());
  const log = (...values: unknown[]) => {
    if (enabled) stdio.stderr.write(`${section.toUpperCase()} ${process.pid}: ${format(...values)}\n`);
  };
  return Object.assign(log, { enabled });
}

function styleText(styles: string | string[], text: string): string {
  const unknown = [styles].flat().find((style) => !colors[style]);
  if (unknown) throw invalidValue("format", unknown, `must be one of: ${Object.keys(colors).join(", ")}`);
  return [styles].flat().reduceRight(paint, text);
}

export default {
  ...{ format, formatWithOptions, inspect, styleText, stripVTControlCharacters: stripEscapes },
  ...{ promisify, callbackify, inherits, deprecate, debuglog, parseArgs, isDeepStrictEqual, types },
  ...{ TextDecoder, TextEncoder, isArray: Array.isArray, toUSVString: (text: string) => `${text}`.toWellFormed() },
};
