import { origin, sourceLine } from "../../core/stack";
import { inspect } from "../../inspect/inspect";
import { isDeepEqual, isDeepStrictEqual } from "../util/equal";
import { AssertionError, failure } from "./error";
import { errorAssertions } from "./throws";

/** The call of `assert` that failed, as the script wrote it, if it is on one line. */
function failedCall(): string | undefined {
  const position = origin(String(new Error().stack));
  const line = (position && sourceLine(position)) ?? "";
  const starts = [...line.matchAll(/\b(assert[\w.]*|ok|strict)\(/g)].map(({ index }) => index);
  const start = starts.findLast((index) => index < (position?.column ?? 0)) ?? starts[0] ?? line.length;
  let depth = 0;
  for (const { 0: bracket, index } of line.slice(start).matchAll(/[()]/g)) {
    depth += bracket === "(" ? 1 : -1;
    if (depth === 0) return line.slice(start, start + index + 1);
  }
  return undefined;
}

function ok(actual: unknown, message?: unknown): void {
  if (actual) return;
  const call = message === undefined && failedCall();
  const wording = call ? `The expression evaluated to a falsy value:\n\n  ${call}\n` : undefined;
  throw failure(message, { actual, expected: true, operator: "==" }, wording);
}

function comparing(operator: string, areEqual: (first: unknown, second: unknown) => boolean, wanted: boolean) {
  return (actual: unknown, expected: unknown, message?: unknown): void => {
    if (areEqual(actual, expected) !== wanted) throw failure(message, { actual, expected, operator });
  };
}

function matching(operator: string, wanted: boolean, complaint: string) {
  return (actual: unknown, expected: RegExp, message?: unknown): void => {
    if (typeof actual === "string" && expected.test(actual) === wanted) return;
    const wording = `The input ${complaint} the regular expression ${expected}. Input:\n\n${inspect(actual)}\n`;
    throw failure(message, { actual, expected, operator }, wording);
  };
}

// biome-ignore lint/suspicious/noDoubleEquals: this is what loose equality means
const isLooselyEqual = (first: unknown, second: unknown) => first == second || Object.is(first, second);

const assertions = {
  AssertionError,
  ok,
  equal: comparing("==", isLooselyEqual, true),
  notEqual: comparing("!=", isLooselyEqual, false),
  deepEqual: comparing("deepEqual", isDeepEqual, true),
  notDeepEqual: comparing("notDeepEqual", isDeepEqual, false),
  strictEqual: comparing("strictEqual", Object.is, true),
  notStrictEqual: comparing("notStrictEqual", Object.is, false),
  deepStrictEqual: comparing("deepStrictEqual", isDeepStrictEqual, true),
  notDeepStrictEqual: comparing("notDeepStrictEqual", isDeepStrictEqual, false),
  match: matching("match", true, "did not match"),
  doesNotMatch: matching("doesNotMatch", false, "was expected to not match"),
  ...errorAssertions,
  fail(message?: unknown): never {
    throw failure(message, { operator: "fail" }, "Failed");
  },
  ifError(actual: unknown): void {
    if (actual === undefined || actual === null) return;
    const wording = `ifError got unwanted exception: ${actual instanceof Error ? actual.message : inspect(actual)}`;
    throw failure(wording, { actual, expected: null, operator: "ifError" });
  },
};

export const strict = Object.assign(ok.bind(null), assertions, {
  equal: assertions.strictEqual,
  notEqual: assertions.notStrictEqual,
  deepEqual: assertions.deepStrictEqual,
  notDeepEqual: assertions.notDeepStrictEqual,
});
Object.assign(strict, { strict });

export const assert = Object.assign(ok, assertions, { strict });
