// Gives errors the `stack` that V8 would: the message first, and the script's own frames.
import { defineHidden } from "./objects";
import { inV8Words, jsonFailure } from "./wording";

type Frame = NodeJS.CallSite;

/** The name under which the build compiles this runtime. */
const RUNTIME_FILE = "node:internal";
const MOST_FRAMES = 10;

export interface Position {
  file: string;
  line: number;
  column: number;
}

/** Every script and module that has been compiled, by its name in stacks. */
export const sources = new Map<string, string>();

/** How many characters of our own precede the first line of a source. */
export const margins = new Map<string, number>();

export function sourceLine({ file, line }: Position): string | undefined {
  return sources.get(file)?.split("\n", line)[line - 1];
}

function positionOf(frame: Frame): Position {
  const [file, line] = [frame.getFileName() ?? "", frame.getLineNumber() ?? 0];
  const margin = line === 1 ? (margins.get(file) ?? 0) : 0;
  return { file, line, column: Math.max(1, (frame.getColumnNumber() ?? 0) - margin) };
}

/** Where the first frame of a stack is. */
export function origin(stack: string): Position | undefined {
  const [, file, line, column] = /^ {4}at (?:.*? \()?(.+?):(\d+):(\d+)\)?$/m.exec(stack) ?? [];
  return file === undefined ? undefined : { file, line: Number(line), column: Number(column) };
}

function describeFrame(frame: Frame): string {
  const { file, line, column } = positionOf(frame);
  const name = frame.getFunctionName();
  const place = `${file}:${line}:${column}`;
  if (!name || name.startsWith("<")) return `\n    at ${place}`;
  return `\n    at ${frame.isConstructor() ? "new " : ""}${name} (${place})`;
}

function isScripts(frame: Frame): boolean {
  const file = frame.getFileName();
  return Boolean(file) && file !== RUNTIME_FILE && file !== "<input>";
}

function headline(error: object): string {
  return Error.prototype.toString.call(error);
}

/** What `prepareStackTrace` gives, so that it can be told from what a script's own would. */
class Trace {
  constructor(readonly frames: string) {}
}

/** As in V8, the message is read when the stack first is, by which time a subclass has set its name. */
function attach(error: object, { frames }: Trace): void {
  let stack: unknown;
  Reflect.defineProperty(error, "stack", {
    configurable: true,
    get() {
      stack ??= headline(this) + frames;
      return stack;
    },
    set(value) {
      stack = value;
    },
  });
}

let isCapturing = false;

function prepareStackTrace(error: Error, frames: Frame[]): Trace | string {
  // QuickJS also asks at each `throw`, whatever is thrown.
  if (!isCapturing && (!(error instanceof Error) || Object.hasOwn(error, "stack"))) return "";
  const [top, caller] = frames;
  if (top && !top.getFunction() && caller?.getFunctionName() === "parse") {
    Object.assign(jsonFailure, positionOf(top), { error });
  }
  const ownConstructor = frames.findIndex(
    (frame) => frame.isConstructor() && frame.getFunction() === error.constructor,
  );
  const shown = frames.slice(ownConstructor + 1).filter(isScripts);
  const first = shown[0] && positionOf(shown[0]);
  if (Object.hasOwn(error, "message") && top?.getFileName() !== RUNTIME_FILE) {
    const builtin = (top?.isNative() && top.getFunctionName()) || undefined;
    const reworded = inV8Words(error, () => first && { text: sourceLine(first) ?? "", column: first.column, builtin });
    if (reworded) error.message = reworded;
  }
  const trace = new Trace(shown.slice(0, MOST_FRAMES).map(describeFrame).join(""));
  attach(error, trace);
  return trace;
}

export function installStacks(): void {
  Error.prepareStackTrace = prepareStackTrace;
  // The runtime's own frames count towards the engine's limit.
  Error.stackTraceLimit = 2 * MOST_FRAMES;

  const capture = Error.captureStackTrace;
  function captureStackTrace(target: { stack?: unknown }, skipped = captureStackTrace): void {
    isCapturing = true;
    try {
      capture(target, skipped);
    } finally {
      isCapturing = false;
    }
    if (target.stack instanceof Trace) attach(target, target.stack);
  }
  defineHidden(Error, { captureStackTrace });

  // When the stack overflows there is no room to call `prepareStackTrace`, and the engine keeps null.
  const native = Object.getOwnPropertyDescriptor(Error.prototype, "stack");
  Object.defineProperty(Error.prototype, "stack", {
    get(this: object) {
      const stack = native?.get?.call(this);
      return stack === null ? headline(this) : stack instanceof Trace ? headline(this) + stack.frames : stack;
    },
  });
}
