// The runtime's entry. The build evaluates it once, and each run then begins at `main`.
import { HELP, parseCommandLine, UsageError } from "./command-line";
import { startClock } from "./core/clock";
import { engine, PromiseState } from "./core/engine";
import { codedError } from "./core/errors";
import { host } from "./core/host";
import { invocation } from "./core/invocation";
import { EventLoop, trackRejection } from "./core/loop";
import { defineHidden } from "./core/objects";
import { describeUncaught } from "./core/report";
import { isError } from "./core/types";
import { startScript } from "./entry";
import { installGlobals } from "./globals";
import { inspect } from "./inspect/inspect";
import { loadImport, resolveImport } from "./loader/esm";
import { process, startProcess } from "./node/process";

/** Node's exit codes. */
const Exit = { uncaught: 1, failedHandler: 7, usage: 9, unsettledAwait: 13 };

// Taken now, since a script may replace it.
const { exit } = process;

function end(message: string, status: number, fd = 2): never {
  host("write", { fd }, message);
  return host("exit", { status });
}

function uncaught(error: unknown, origin = "uncaughtException"): void {
  try {
    if (process.emit("uncaughtException", error, origin)) return;
  } catch (another) {
    end(describeUncaught(another), Exit.failedHandler);
  }
  host("write", { fd: 2 }, describeUncaught(error));
  try {
    exit(Exit.uncaught);
  } finally {
    host("exit", { status: Exit.uncaught });
  }
}

function unhandled(reason: unknown, promise: object): void {
  if (process.emit("unhandledRejection", reason, promise)) return;
  const wrap = () =>
    codedError(
      Error,
      "ERR_UNHANDLED_REJECTION",
      `A promise was rejected with ${inspect(reason)}, and nothing caught it.`,
    );
  uncaught(isError(reason) ? reason : wrap(), "unhandledRejection");
}

function readCommandLine() {
  try {
    const line = parseCommandLine(invocation.args);
    if (line.action === "help") end(HELP, 0, 1);
    if (line.action === "version") end(`${process.version}\n`, 0, 1);
    return line;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return end(
      `${invocation.name}: ${error.message}\nTry '${invocation.name} --help' for more information.\n`,
      Exit.usage,
    );
  }
}

function main(): void {
  Reflect.deleteProperty(globalThis, "hooks");
  startClock();
  Object.assign(invocation, host("invocation", {}));
  new Uint8Array(engine.randomState).set(host("random", { length: engine.randomState.byteLength }));
  startProcess();
  const line = readCommandLine();

  const loop = new EventLoop({ uncaught, unhandled });
  let completion: Promise<unknown> | undefined;
  loop.runTask(() => {
    completion = startScript(line);
    completion?.catch((error) => uncaught(error));
    // Node runs a module as a microtask, so the others go ahead of the ticks.
    if (completion) engine.runMicrotasks();
  });
  do {
    loop.run();
    loop.runTask(() => process.emit("beforeExit", Number(process.exitCode ?? 0)));
  } while (loop.hasWork);

  if (completion && engine.promiseState(completion) === PromiseState.pending && process.exitCode === undefined) {
    host("write", { fd: 2 }, "Warning: Detected unsettled top-level await\n");
    process.exitCode = Exit.unsettledAwait;
  }
  loop.runTask(exit);
  exit();
}

installGlobals();
// src/imports.rs calls these.
defineHidden(globalThis, {
  hooks: {
    main,
    resolve: resolveImport,
    load: loadImport,
    rejected: (promise: object, reason: unknown) => trackRejection(promise, reason, false),
    handled: (promise: object, reason: unknown) => trackRejection(promise, reason, true),
  },
});
