// `assert.throws`, `assert.rejects` and their opposites.
import { checkFunction } from "../../core/errors";
import { type Dictionary, isObject } from "../../core/objects";
import { inspect } from "../../inspect/inspect";
import { isDeepStrictEqual } from "../util/equal";
import { AssertionError, failure } from "./error";

/** Absent if nothing was thrown. */
type Caught = { error: unknown } | undefined;
type Expectation = [expected?: unknown, message?: unknown];

function propertyMismatch(error: unknown, expected: Dictionary): string | undefined {
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])];
  const actual = isObject(error) ? error : {};
  const matches = (found: unknown, wanted: unknown) =>
    wanted instanceof RegExp && typeof found === "string" ? wanted.test(found) : isDeepStrictEqual(found, wanted);
  const wrong = keys.filter((key) => !matches(actual[key], expected[key]));
  const pick = (source: Dictionary) => Object.fromEntries(wrong.map((key) => [key, source[key]]));
  const details = { actual: pick(actual), expected: pick(expected), operator: "deepStrictEqual" };
  return wrong.length > 0 ? new AssertionError(details).message : undefined;
}

/** Why the error is not the expected one, if it is not. */
function mismatch(error: unknown, expected: unknown): string | undefined {
  if (expected instanceof RegExp) {
    if (expected.test(String(error))) return undefined;
    return `The input did not match the regular expression ${expected}. Input:\n\n${inspect(String(error))}\n`;
  }
  if (isObject(expected)) return propertyMismatch(error, expected);
  if (typeof expected !== "function" || (expected.prototype && error instanceof expected)) return undefined;
  if (expected === Error || expected.prototype instanceof Error) {
    const received =
      error instanceof Error
        ? `"${error.constructor.name}"\n\nError message:\n\n${error.message}`
        : `"${inspect(error)}"`;
    return `The error is expected to be an instance of "${expected.name}". Received ${received}`;
  }
  const verdict = expected(error);
  if (verdict === true) return undefined;
  return `The validation function is expected to return "true". Received ${inspect(verdict)}\n\nCaught error:\n\n${error}`;
}

function normalize([expected, message]: Expectation): Expectation {
  return typeof expected === "string" ? [undefined, expected] : [expected, message];
}

function expectError(operator: string, noun: string, caught: Caught, expectation: Expectation): void {
  const [expected, message] = normalize(expectation);
  if (!caught) {
    const name = Reflect.get(Object(expected), "name");
    const text = `Missing expected ${noun}${name ? ` (${name})` : ""}${message ? `: ${message}` : "."}`;
    throw new AssertionError({ message: text, expected, operator });
  }
  const complaint = mismatch(caught.error, expected);
  if (complaint) throw failure(message, { actual: caught.error, expected, operator }, complaint);
}

function expectNoError(operator: string, noun: string, caught: Caught, expectation: Expectation): void {
  if (!caught) return;
  const [expected, message] = normalize(expectation);
  if (mismatch(caught.error, expected)) throw caught.error;
  const actualMessage = Reflect.get(Object(caught.error), "message");
  const text = `Got unwanted ${noun}${message ? `: ${message}` : "."}\nActual message: "${actualMessage}"`;
  throw new AssertionError({ message: text, actual: caught.error, expected, operator });
}

function attempt(work: unknown): Caught {
  checkFunction("fn", work);
  try {
    work();
    return undefined;
  } catch (error) {
    return { error };
  }
}

function settle(work: unknown): Promise<Caught> {
  return Promise.resolve(typeof work === "function" ? work() : work).then(
    () => undefined,
    (error) => ({ error }),
  );
}

export const errorAssertions = {
  throws: (work: unknown, ...rest: Expectation) => expectError("throws", "exception", attempt(work), rest),
  doesNotThrow: (work: unknown, ...rest: Expectation) =>
    expectNoError("doesNotThrow", "exception", attempt(work), rest),
  rejects: async (work: unknown, ...rest: Expectation) => expectError("rejects", "rejection", await settle(work), rest),
  doesNotReject: async (work: unknown, ...rest: Expectation) =>
    expectNoError("doesNotReject", "rejection", await settle(work), rest),
};
