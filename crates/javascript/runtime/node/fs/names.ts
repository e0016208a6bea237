// Operations on one name. Each function is the synchronous form of Node's of that name.
import { asSyscall, systemError } from "../../core/errno";
import { host } from "../../core/host";
import { USER_ID } from "../process";
import { type Mode, toMilliseconds, toMode, toPath } from "./arguments";
import { Stats } from "./stats";

type StatOptions = { bigint?: boolean; throwIfNoEntry?: boolean };
type Time = Date | number | string;

export function onPath<T>(syscall: string, file: unknown, work: (path: string) => T): T {
  const path = toPath(file);
  return asSyscall(syscall, () => work(path), path);
}

/** Undefined if there is no such file. Throws as `host` does. */
export function find(path: string, follow: boolean, asBigInts = false): Stats | undefined {
  try {
    return new Stats(host("stat", { path, follow }), asBigInts);
  } catch (failure) {
    if (failure === "ENOENT" || failure === "ENOTDIR") return undefined;
    throw failure;
  }
}

function statOf(file: unknown, follow: boolean, { bigint, throwIfNoEntry = true }: StatOptions = {}) {
  return onPath(follow ? "stat" : "lstat", file, (path) =>
    throwIfNoEntry ? new Stats(host("stat", { path, follow }), bigint) : find(path, follow, bigint),
  );
}

export function stat(file: unknown, options?: StatOptions): Stats | undefined {
  return statOf(file, true, options);
}

export function lstat(file: unknown, options?: StatOptions): Stats | undefined {
  return statOf(file, false, options);
}

export function exists(file: unknown): boolean {
  try {
    return Boolean(host("stat", { path: toPath(file), follow: true }));
  } catch {
    return false;
  }
}

export function access(file: unknown, wanted = 0): void {
  const { mode, owner } = onPath("access", file, (path) => host("stat", { path, follow: true }));
  const granted = owner === USER_ID ? mode >> 6 : mode;
  if ((granted & wanted) !== wanted) throw systemError("EACCES", "access", toPath(file));
}

export function readlink(file: unknown): string {
  return onPath("readlink", file, (path) => host("readLink", { path }));
}

export function realpath(file: unknown): string {
  return onPath("realpath", file, (path) => host("realPath", { path: path || "." }));
}

export function unlink(file: unknown): void {
  onPath("unlink", file, (path) => host("unlink", { path }));
}

export function chmod(file: unknown, mode: Mode): void {
  onPath("chmod", file, (path) => host("chmod", { path, mode: toMode(mode) }));
}

/** There is one user, who cannot give files away. */
export function chown(file: unknown, user: number, group: number): void {
  const { owner } = onPath("chown", file, (path) => host("stat", { path, follow: true }));
  if ([user, group].some((id) => id !== -1 && id !== owner)) throw systemError("EPERM", "chown", toPath(file));
}

function setTimes(file: unknown, accessed: Time, modified: Time, follow: boolean): void {
  const times = { accessed: toMilliseconds(accessed), modified: toMilliseconds(modified) };
  onPath(follow ? "utime" : "lutime", file, (path) => host("setTimes", { path, ...times, follow }));
}

export function utimes(file: unknown, accessed: Time, modified: Time): void {
  setTimes(file, accessed, modified, true);
}

export function lutimes(file: unknown, accessed: Time, modified: Time): void {
  setTimes(file, accessed, modified, false);
}

function onPair(syscall: "rename" | "link" | "symlink", first: unknown, second: unknown): void {
  const [from, to] = [toPath(first, "oldPath"), toPath(second, "newPath")];
  asSyscall(syscall, () => host(syscall, { from, to }), from, to);
}

export function rename(from: unknown, to: unknown): void {
  onPair("rename", from, to);
}

export function link(existing: unknown, name: unknown): void {
  onPair("link", existing, name);
}

export function symlink(target: unknown, name: unknown): void {
  onPair("symlink", target, name);
}
