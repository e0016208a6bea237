// From the options of `child_process` to a command for the host.

import { asSyscall, errnoOf, SIGNALS } from "../../core/errno";
import { checkString, codedError, invalidValue, unavailable } from "../../core/errors";
import { type Command, host } from "../../core/host";
import { isObject } from "../../core/objects";
import type { AbortSignal } from "../../web/abort";
import { toPath } from "../fs/arguments";
import { process } from "../process";

export const DEFAULT_MAX_BUFFER = 1024 * 1024;

export interface Options {
  cwd?: unknown;
  env?: Record<string, unknown>;
  shell?: boolean | string;
  stdio?: string | unknown[];
  input?: unknown;
  encoding?: string | null;
  timeout?: number;
  maxBuffer?: number;
  killSignal?: string | number;
  signal?: AbortSignal;
}

export interface Launch {
  file: string;
  args: string[];
  options: Options;
}

/** Any of the arguments after the file may be left out. */
export function toLaunch(file: unknown, rest: unknown[]): Launch {
  checkString("file", file);
  const args = rest.find(Array.isArray)?.map(String) ?? [];
  const options: Options = rest.find((argument) => isObject(argument) && !Array.isArray(argument)) ?? {};
  if (!options.shell) return { file, args, options };
  const shell = typeof options.shell === "string" ? options.shell : "/bin/sh";
  return { file: shell, args: ["-c", [file, ...args].join(" ")], options };
}

/** The options of `exec` and `execSync`, which always use a shell. */
export function inShell(options: unknown): Options {
  const given: Options = isObject(options) ? options : {};
  return { ...given, shell: given.shell || true };
}

/** How the command is named in an error. */
export function describeCommand(file: unknown, rest: unknown[]): string {
  return [file, ...(rest.find(Array.isArray) ?? [])].join(" ");
}

function toDescriptor(wish: unknown, index: number): number | null | "pipe" {
  if (wish === undefined || wish === null || wish === "pipe") return "pipe";
  if (wish === "inherit" || wish === "ignore") return wish === "inherit" ? index : null;
  const fd = isObject(wish) ? wish.fd : wish;
  if (typeof fd === "number") return fd;
  throw invalidValue("stdio", wish);
}

/** Makes the pipes. `ends` has the script's end of each, by the child's descriptor. */
export function prepare({ file, args, options }: Launch): { command: Command; ends: (number | undefined)[] } {
  const { stdio = "pipe", env = process.env, cwd } = options;
  if (Array.isArray(stdio) && stdio.length > 3) throw unavailable("A child with more than three descriptors");
  const wishes = [0, 1, 2].map((index) => toDescriptor(Array.isArray(stdio) ? stdio[index] : stdio, index));
  const variables = Object.entries(env).filter(([, value]) => value !== undefined);
  const command: Command = {
    argv: [file, ...args].map((word) => word.toWellFormed()),
    cwd: cwd ? toPath(cwd, "options.cwd") : ".",
    env: Object.fromEntries(variables.map(([name, value]) => [name, String(value)])),
    stdio: [],
    handOver: [],
  };
  const ends = wishes.map((wish, index) => {
    if (wish !== "pipe") return void command.stdio.push(wish);
    const [reader, writer] = asSyscall("pipe", () => host("pipe", {}));
    command.stdio.push(index === 0 ? reader : writer);
    command.handOver.push(index === 0 ? reader : writer);
    return index === 0 ? writer : reader;
  });
  return { command, ends };
}

export function toSignalNumber(signal: string | number = "SIGTERM"): number {
  if (typeof signal === "number") return signal;
  if (!SIGNALS.includes(signal)) throw codedError(TypeError, "ERR_UNKNOWN_SIGNAL", `Unknown signal: ${signal}`);
  return SIGNALS.indexOf(signal) + 1;
}

export function signalName(number: number | undefined): string | null {
  return SIGNALS[(number ?? 0) - 1] ?? null;
}

export function spawnError(call: string, code: string, { file, args }: Launch): Error {
  const details = { errno: errnoOf(code), code, syscall: `${call} ${file}`, path: file, spawnargs: args };
  return Object.assign(new Error(`${call} ${file} ${code}`), details);
}
