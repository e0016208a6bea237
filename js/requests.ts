// Turns the addon's numbered events into promises and callbacks.
import { setInterval } from "node:timers";
import type { AuditRecord, FileMethods, ProviderProgress, SandboxErrorCode } from "../index.js";
import { SandboxError } from "./error.js";
import { type Chunk, type Engine, type EventKind, type FileMethod, type Invocation, loadEngine } from "./native.js";

/** Hears from running work. Its methods must not throw. */
export interface Listener {
  output?(chunks: Chunk[]): void;
  input?(request: number): void;
  startCommand?(started: [command: number, invocation: Invocation]): void;
  stopCommand?(command: number): void;
  progress?(progress: never): void;
}

/** Talks back to a request that is running: the addon does, or a service's client. */
export type Control = Pick<
  Engine,
  "abort" | "feedStdin" | "commandStdin" | "commandFiles" | "commandExec" | "commandReturned" | "commandThrew"
>;

interface Pending {
  resolve(value: never): void;
  reject(error: unknown): void;
  listener: Listener | undefined;
}

const pending = new Map<number, Pending>();
/** By the request that opened their home. They outlast it, and do not keep the process alive. */
export const auditListeners = new Map<number, (records: AuditRecord[]) => void>();
export const startupListeners = new Map<number, (progress: ProviderProgress) => void>();
let lastRequest = 0;
/** Keeps the process alive while it is referenced, which is while a request is pending. */
const keepAlive = setInterval(() => {}, 2 ** 30).unref();

export const engine = loadEngine(dispatch);

/** `start` hands the addon the request's number. */
export function request<T>(start: (request: number) => void, listener?: Listener): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    lastRequest = (lastRequest + 1) >>> 0;
    const number = lastRequest;
    start(number);
    // Events come through the event loop, so none is early.
    if (pending.size === 0) keepAlive.ref();
    pending.set(number, { resolve, reject, listener });
  });
}

/** A home on a service brings its own. */
export function controlOf(home: object): Control {
  return (home as { control?: Control }).control ?? engine;
}

/** For a request that JavaScript answers, and not the addon. */
export function settle(number: number, outcome: Promise<unknown>): void {
  outcome.then(
    (value) => dispatch(number, "resolve", value as never),
    (thrown) => take(number)?.reject(thrown),
  );
}

function take(number: number): Pending | undefined {
  const target = pending.get(number);
  pending.delete(number);
  if (pending.size === 0) keepAlive.unref();
  return target;
}

export function dispatch(number: number, kind: EventKind, payload: never): void {
  if (kind === "audit") {
    auditListeners.get(number)?.(payload);
  } else if (kind === "startup") {
    startupListeners.get(number)?.(payload);
  } else if (kind !== "resolve" && kind !== "reject") {
    pending.get(number)?.listener?.[kind]?.(payload);
  } else if (kind === "resolve") {
    take(number)?.resolve((payload ?? undefined) as never);
  } else {
    const { code, message } = payload as { code: SandboxErrorCode; message: string };
    take(number)?.reject(new SandboxError(code, message));
  }
}

/** A session, a volume and a custom command all have these. */
export function fileMethods(
  start: (request: number, method: FileMethod, path: unknown, second: unknown) => void,
): FileMethods {
  const method =
    <T>(name: FileMethod) =>
    (path: unknown, second?: unknown) =>
      request<T>((number) => start(number, name, path, second));
  return {
    readFile: method("readFile"),
    readFileBytes: method("readFileBytes"),
    writeFile: method("writeFile"),
    listFiles: method("listFiles"),
  };
}
