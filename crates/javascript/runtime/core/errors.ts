// Errors with Node's codes and wording.
import { inspect } from "../inspect/inspect";
import { type Callback, defineHidden, isObject } from "./objects";

export type CodedError = Error & { code: string };

export function codedError(type: ErrorConstructor, code: string, message: string): CodedError {
  const error = Object.assign(new type(message), { code });
  defineHidden(error, { stack: error.stack?.replace(error.name, `${error.name} [${code}]`) });
  return error;
}

function describe(value: unknown): string {
  if (value === undefined || value === null) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (isObject(value)) return value.constructor ? `an instance of ${value.constructor.name}` : inspect(value);
  const shown = typeof value === "string" && value.length > 28 ? `${value.slice(0, 25)}...` : value;
  return `type ${typeof value} (${inspect(shown)})`;
}

/** `expected` completes "must be". */
export function invalidType(name: string, expected: string, value: unknown): CodedError {
  const subject = name.endsWith(" argument") ? name : `"${name}" argument`;
  const message = `The ${subject} must be ${expected}. Received ${describe(value)}`;
  return codedError(TypeError, "ERR_INVALID_ARG_TYPE", message);
}

export function invalidValue(name: string, value: unknown, complaint = "is invalid"): CodedError {
  const message = `The argument '${name}' ${complaint}. Received ${inspect(value)}`;
  return codedError(TypeError, "ERR_INVALID_ARG_VALUE", message);
}

export function outOfRange(name: string, range: string, value: unknown): CodedError {
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${inspect(value)}`;
  return codedError(RangeError, "ERR_OUT_OF_RANGE", message);
}

export function abortError(cause: unknown): CodedError {
  return Object.assign(new Error("The operation was aborted", { cause }), { code: "ABORT_ERR", name: "AbortError" });
}

export function unavailable(feature: string, advice = ""): CodedError {
  const message = `${feature} is not available in js-exec. ${advice}`.trimEnd();
  return codedError(Error, "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", message);
}

/** Functions of a module that Node has and we lack. Each says so when it is called. */
export function absent(module: string, names: string, advice?: string): Record<string, Callback> {
  const standIn = (name: string) =>
    function refuse() {
      throw unavailable(`${module}.${name}`, advice);
    };
  return Object.fromEntries(names.split(" ").map((name) => [name, standIn(name)]));
}

export function checkString(name: string, value: unknown): asserts value is string {
  if (typeof value !== "string") throw invalidType(name, "of type string", value);
}

export function checkFunction(name: string, value: unknown): asserts value is Callback {
  if (typeof value !== "function") throw invalidType(name, "of type function", value);
}

export function checkInteger(name: string, value: unknown, least: number, most: number): asserts value is number {
  if (typeof value !== "number") throw invalidType(name, "of type number", value);
  if (!Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  if (value < least || value > most) throw outOfRange(name, `>= ${least} && <= ${most}`, value);
}
