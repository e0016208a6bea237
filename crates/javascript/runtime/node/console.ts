import { now } from "../core/clock";
import { defineHidden, isObject } from "../core/objects";
import type { Options } from "../inspect/context";
import { format } from "../inspect/format";
import { inspect } from "../inspect/inspect";
import { formatTable } from "../inspect/table";
import { stdio } from "./descriptor-streams";
import { process } from "./process";

interface Output {
  write(text: string): unknown;
}

function formatDuration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Number(milliseconds.toFixed(3))}ms` : `${(milliseconds / 1000).toFixed(3)}s`;
}

function methodsOn(stdout: Output, stderr: Output) {
  const counts = new Map<string, number>();
  const timers = new Map<string, number>();
  let indentation = "";

  const print = (output: Output, text: string) => {
    output.write(`${indentation ? indentation + text.replaceAll("\n", `\n${indentation}`) : text}\n`);
  };
  const log = (...values: unknown[]) => print(stdout, format(...values));
  const error = (...values: unknown[]) => print(stderr, format(...values));
  const group = (...labels: unknown[]) => {
    if (labels.length > 0) log(...labels);
    indentation += "  ";
  };
  const showTime = (method: string, label: string, values: unknown[]) => {
    const start = timers.get(label);
    if (start === undefined) process.emitWarning(`No such label '${label}' for console.${method}()`);
    else log("%s: %s", label, formatDuration(now() - start), ...values);
  };

  return {
    log,
    info: log,
    debug: log,
    dirxml: log,
    error,
    warn: error,
    group,
    groupCollapsed: group,
    groupEnd() {
      indentation = indentation.slice(2);
    },
    dir: (value: unknown, options?: Partial<Options>) =>
      print(stdout, inspect(value, { customInspect: false, ...options })),
    table: (data: unknown, columns?: string[]) =>
      isObject(data) ? print(stdout, formatTable(data, columns)) : log(data),
    trace: (...values: unknown[]) =>
      print(stderr, String(new Error(format(...values)).stack).replace("Error", "Trace")),
    assert(condition: unknown, ...values: unknown[]) {
      if (!condition) error(values.length > 0 ? `Assertion failed: ${format(...values)}` : "Assertion failed");
    },
    count(label = "default") {
      counts.set(label, (counts.get(label) ?? 0) + 1);
      print(stdout, `${label}: ${counts.get(label)}`);
    },
    countReset: (label = "default") => void counts.delete(label),
    time: (label = "default") => void timers.set(label, now()),
    timeLog: (label = "default", ...values: unknown[]) => showTime("timeLog", label, values),
    timeEnd(label = "default") {
      showTime("timeEnd", label, []);
      timers.delete(label);
    },
    /** There is no terminal to clear. */
    clear() {},
  };
}

class Console {
  constructor(first: Output | { stdout: Output; stderr?: Output }, second?: Output) {
    const { stdout, stderr = stdout } = "write" in first ? { stdout: first, stderr: second } : first;
    Object.assign(this, methodsOn(stdout, stderr));
  }
}

export const console = { ...methodsOn(stdio.stdout, stdio.stderr), Console };
defineHidden(console, { [Symbol.toStringTag]: "console" });
