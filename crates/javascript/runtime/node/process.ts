import { now } from "../core/clock";
import { engine } from "../core/engine";
import { asSyscall, SIGNALS, systemError } from "../core/errno";
import { checkString, invalidType } from "../core/errors";
import { host } from "../core/host";
import { invocation } from "../core/invocation";
import { nextTick, queueImmediate } from "../core/loop";
import { defineHidden, isObject } from "../core/objects";
import { EventEmitter } from "./events";

export const NODE_VERSION = "20.19.0";
export const USER_ID = 1000;

const variables: Record<string, string | undefined> = {};

function noteChange(name: string | symbol): true {
  if (name === "TZ") host("setZone", { zone: variables.TZ });
  return true;
}

const env = new Proxy(variables, {
  set: (target, name, value) => Reflect.set(target, name, String(value)) && noteChange(name),
  deleteProperty: (target, name) => Reflect.deleteProperty(target, name) && noteChange(name),
});

function hrtime(earlier: [number, number] = [0, 0]): [number, number] {
  const nanoseconds = Math.round(now() * 1e6) - earlier[0] * 1e9 - earlier[1];
  return [Math.floor(nanoseconds / 1e9), nanoseconds % 1e9];
}
hrtime.bigint = () => BigInt(Math.round(now() * 1e6));

/** All that QuickJS has allocated, buffers included. */
function memoryUsage() {
  const bytes = engine.heapBytes();
  return { rss: bytes, heapTotal: bytes, heapUsed: bytes, external: 0, arrayBuffers: 0 };
}
memoryUsage.rss = () => engine.heapBytes();

let isExiting = false;

function exit(code?: number | string | null): never {
  if (code !== undefined && code !== null) {
    if (!Number.isInteger(Number(code))) throw invalidType("code", "of type number", code);
    process.exitCode = code;
  }
  if (!isExiting) {
    isExiting = true;
    process.emit("exit", Number(process.exitCode ?? 0));
  }
  return host("exit", { status: Number(process.exitCode ?? 0) & 0xff });
}

/** A script can signal only itself, and its children through their objects. */
function kill(pid: number, signal: string | number = "SIGTERM"): true {
  if (pid !== process.pid) throw systemError("ESRCH", "kill");
  const number = typeof signal === "number" ? signal : SIGNALS.indexOf(signal) + 1;
  const name = SIGNALS[number - 1];
  if (name && process.listenerCount(name) > 0) queueImmediate(() => process.emit(name, name, number));
  else if (name) host("exit", { status: 128 + number });
  return true;
}

function emitWarning(
  warning: string | Error,
  options?: string | { type?: string; code?: string },
  code?: string,
): void {
  const details = isObject(options) ? options : { type: options, code };
  const error =
    typeof warning === "string" ? Object.assign(new Error(warning), { name: details.type ?? "Warning" }) : warning;
  nextTick(() => {
    const label = details.code ? `[${details.code}] ` : "";
    host("write", { fd: 2 }, `(node:${process.pid}) ${label}${error.name}: ${error.message}\n`);
    process.emit("warning", error);
  });
}

export const process = Object.assign(new EventEmitter(), {
  title: "node",
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION },
  release: { name: "node" },
  platform: "linux",
  arch: "x64",
  execPath: "/usr/bin/node",
  execArgv: [] as string[],
  argv0: "node",
  argv: [] as string[],
  env,
  pid: 0,
  ppid: 1,
  exitCode: undefined as number | string | undefined,
  exit,
  kill,
  abort: () => host("exit", { status: 134 }),
  emitWarning,
  nextTick,
  hrtime,
  memoryUsage,
  uptime: () => now() / 1e3,
  cpuUsage: (earlier?: { user: number }) => ({ user: Math.round(now() * 1e3) - (earlier?.user ?? 0), system: 0 }),
  cwd: () => invocation.cwd,
  chdir(path: unknown) {
    checkString("directory", path);
    invocation.cwd = asSyscall("chdir", () => host("chdir", { path }), invocation.cwd, path);
  },
  umask: (mask?: number | string) =>
    host("umask", { mask: typeof mask === "string" ? Number.parseInt(mask, 8) : mask }),
  getuid: () => USER_ID,
  geteuid: () => USER_ID,
  getgid: () => USER_ID,
  getegid: () => USER_ID,
});
defineHidden(process, { [Symbol.toStringTag]: "process" });

export function startProcess(): void {
  for (const [name, value] of invocation.env) variables[name] = value;
  process.pid = invocation.pid;
}
