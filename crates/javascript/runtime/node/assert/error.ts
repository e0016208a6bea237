// `AssertionError`, and how it words a difference.
import { defineHidden, isObject } from "../../core/objects";
import { inspect } from "../../inspect/inspect";

export interface Details {
  message?: string;
  actual?: unknown;
  expected?: unknown;
  operator?: string;
}

const HEADINGS: Record<string, string> = {
  deepStrictEqual: "Expected values to be strictly deep-equal:",
  strictEqual: "Expected values to be strictly equal:",
  strictEqualObject: 'Expected "actual" to be reference-equal to "expected":',
  deepEqual: "Expected values to be loosely deep-equal:",
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
  notStrictEqualObject: 'Expected "actual" not to be reference-equal to "expected":',
  notDeepEqual: 'Expected "actual" not to be loosely deep-equal to:',
};
/** Two values that are together no longer than this go on one line. */
const SHORT = 12;
/** Past this many pairs of lines, finding the shortest difference would take too long. */
const MOST_COMPARISONS = 250_000;
const CONTEXT_LINES = 5;

function show(value: unknown): string {
  const unlimited = { depth: 1000, maxArrayLength: null, breakLength: Number.POSITIVE_INFINITY };
  return inspect(value, { ...unlimited, compact: false, sorted: true, getters: true, customInspect: false });
}

/** The lines of both, each marked with "+", "-" or a space. */
function diffLines(actual: string[], expected: string[]): string[] {
  const [left, right] = [actual, expected].map((lines) => lines.map((line) => line.replace(/,$/, "")));
  const isSame = (row: number, column: number) => left?.[row] === right?.[column];
  const width = expected.length + 1;
  const isSmall = actual.length * expected.length <= MOST_COMPARISONS;
  // How many lines the rests have in common, from each pair of lines on.
  const common = new Uint16Array(isSmall ? (actual.length + 1) * width : 0);
  const at = (row: number, column: number) => common[row * width + column] ?? 0;
  for (let row = actual.length - 1; isSmall && row >= 0; row--) {
    for (let column = expected.length - 1; column >= 0; column--) {
      const skipping = Math.max(at(row + 1, column), at(row, column + 1));
      common[row * width + column] = isSame(row, column) ? at(row + 1, column + 1) + 1 : skipping;
    }
  }
  const lines = [];
  for (let row = 0, column = 0; row < actual.length || column < expected.length; ) {
    const prefersActual = isSmall ? at(row + 1, column) >= at(row, column + 1) : row <= column;
    if (isSame(row, column)) {
      lines.push(`  ${actual[row++]}`);
      column++;
    } else if (column >= expected.length || (row < actual.length && prefersActual)) lines.push(`+ ${actual[row++]}`);
    else lines.push(`- ${expected[column++]}`);
  }
  return lines;
}

function withoutFarContext(lines: string[]): string[] {
  const isNear = (index: number) =>
    lines.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).some((line) => !line.startsWith(" "));
  return lines.flatMap((line, index) => (isNear(index) ? [line] : index === 0 || isNear(index - 1) ? ["..."] : []));
}

function describeDifference(actual: unknown, expected: unknown, operator: string): string {
  const [left, right] = [show(actual), show(expected)];
  if (left === right) return `Values have same structure but are not reference-equal:\n\n${left}\n`;
  const areObjects = isObject(actual) && isObject(expected);
  const heading = HEADINGS[operator === "strictEqual" && areObjects ? "strictEqualObject" : operator];
  const isShort = left.length + right.length <= SHORT && !isObject(actual) && !isObject(expected);
  if (isShort) return `${heading}\n\n${left} !== ${right}\n`;
  const lines = withoutFarContext(diffLines(left.split("\n"), right.split("\n")));
  const firstDifference = [...left, ""].findIndex((character, index) => character !== right[index]);
  const isPointed = lines.length === 2 && left.length + right.length < 80 && firstDifference > 2;
  const pointer = isPointed ? `\n  ${" ".repeat(firstDifference)}^` : "";
  const legend = `+ actual - expected${lines.includes("...") ? " ... Lines skipped" : ""}`;
  return `${heading}\n${legend}\n\n${lines.join("\n")}${pointer}`;
}

function describe({ actual, expected, operator = "" }: Details): string {
  if (operator === "strictEqual" || operator === "deepStrictEqual")
    return describeDifference(actual, expected, operator);
  if (operator === "deepEqual") {
    return `${HEADINGS[operator]}\n\n${show(actual)}\n\nshould loosely deep-equal\n\n${show(expected)}`;
  }
  const heading = HEADINGS[operator === "notStrictEqual" && isObject(actual) ? "notStrictEqualObject" : operator];
  if (!heading) return `${show(actual)} ${operator} ${show(expected)}`;
  const shown = show(actual);
  return shown.includes("\n") ? `${heading}\n\n${shown}\n` : `${heading}${shown.length > 5 ? "\n\n" : " "}${shown}`;
}

export class AssertionError extends Error {
  generatedMessage: boolean;
  readonly code = "ERR_ASSERTION";
  readonly actual: unknown;
  readonly expected: unknown;
  readonly operator: string | undefined;

  constructor(details: Details) {
    super(String(details.message ?? describe(details)));
    defineHidden(this, {
      name: "AssertionError",
      stack: this.stack?.replace("Error", "AssertionError [ERR_ASSERTION]"),
    });
    this.generatedMessage = details.message === undefined;
    this.actual = details.actual;
    this.expected = details.expected;
    this.operator = details.operator;
  }

  override toString(): string {
    return `${this.name} [${this.code}]: ${this.message}`;
  }
}

/** `message` is the script's own, and wins over the `wording` that would otherwise be used. */
export function failure(message: unknown, details: Details, wording?: string): Error {
  if (message instanceof Error) return message;
  const error = new AssertionError({ ...details, message: message === undefined ? wording : String(message) });
  error.generatedMessage = message === undefined;
  return error;
}
