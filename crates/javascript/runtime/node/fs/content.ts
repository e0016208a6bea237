// Opening, reading and writing files. Each function is the synchronous form of Node's of that name.
import { asSyscall, systemError } from "../../core/errno";
import { checkInteger } from "../../core/errors";
import { host } from "../../core/host";
import { isObject } from "../../core/objects";
import { asBuffer, inEncoding, toBytes } from "../buffer/buffer";
import { codec, utf8 } from "../buffer/encodings";
import {
  constants,
  type Flags,
  type Mode,
  toMode,
  toOpenOptions,
  toOptions,
  toPath,
  type WithEncoding,
} from "./arguments";
import { Stats } from "./stats";

type Position = number | bigint | null | undefined;
type Range = { offset?: number; length?: number; position?: Position };
export type FileOptions = WithEncoding<{ flag?: Flags; mode?: Mode }>;

/** The path by which each descriptor was opened, for the operations that the host has only by name. */
const openedAs = new Map<number, string>();

export function pathOf(fd: number, syscall: string): string {
  const path = openedAs.get(fd);
  if (path === undefined) throw systemError("EBADF", syscall);
  return path;
}

function openPath(path: string, flags: Flags, mode: Mode): number {
  return host("open", { path, ...toOpenOptions(flags), mode: toMode(mode) });
}

export function open(file: unknown, flags?: Flags | null, mode?: Mode | null): number {
  const path = toPath(file);
  const fd = asSyscall("open", () => openPath(path, flags ?? "r", mode ?? 0o666), path);
  openedAs.set(fd, path);
  return fd;
}

export function close(fd: number): void {
  checkInteger("fd", fd, 0, 2 ** 31 - 1);
  openedAs.delete(fd);
  asSyscall("close", () => host("close", { fd }));
}

function closing<T>(fd: number, work: (fd: number) => T): T {
  try {
    return work(fd);
  } finally {
    close(fd);
  }
}

/** `file` is a path, a descriptor or a FileHandle. Only a path is opened and closed. */
function withFile<T>(file: unknown, flags: Flags, mode: Mode | undefined, work: (fd: number) => T): T {
  const given = isObject(file) ? file.fd : file;
  return typeof given === "number" ? work(given) : closing(open(file, flags, mode), work);
}

function toOffset(position: unknown): number | undefined {
  return (typeof position === "number" || typeof position === "bigint") && position >= 0 ? Number(position) : undefined;
}

function toRange(buffer: ArrayBufferView, [first, length, position]: unknown[]) {
  const range = (isObject(first) ? first : { offset: first, length, position }) as Range;
  const offset = range.offset ?? 0;
  const size = range.length ?? buffer.byteLength - offset;
  checkInteger("length", size, 0, buffer.byteLength - offset);
  return { bytes: asBuffer(buffer).subarray(offset, offset + size), position: toOffset(range.position) };
}

export function read(fd: number, buffer: ArrayBufferView, ...range: unknown[]): number {
  const { bytes, position } = toRange(buffer, range);
  const data = asSyscall("read", () => host("read", { fd, length: bytes.length, position }));
  bytes.set(data);
  return data.length;
}

/** A string is followed by a position and an encoding, and a buffer by a range. */
export function write(fd: number, data: unknown, ...rest: unknown[]): number {
  const { bytes, position } = ArrayBuffer.isView(data)
    ? toRange(data, rest)
    : { bytes: toBytes(data, rest[1], "buffer"), position: toOffset(rest[0]) };
  asSyscall("write", () => host("write", { fd, position }, bytes));
  return bytes.length;
}

export function readFile(file: unknown, options?: FileOptions) {
  const { encoding, flag = "r" } = toOptions(options);
  const bytes = withFile(file, flag, undefined, (fd) => asSyscall("read", () => host("readToEnd", { fd })));
  return inEncoding(bytes, encoding);
}

export function writeFile(file: unknown, data: unknown, options?: FileOptions): void {
  const { encoding, flag = "w", mode } = toOptions(options);
  const payload = typeof data === "string" && codec(encoding) === utf8 ? data : toBytes(data, encoding);
  withFile(file, flag, mode, (fd) => asSyscall("write", () => host("write", { fd }, payload)));
}

export function appendFile(file: unknown, data: unknown, options?: FileOptions): void {
  writeFile(file, data, { flag: "a", ...toOptions(options) });
}

export function copyFile(source: unknown, destination: unknown, mode = 0): void {
  const [sourcePath, targetPath] = [toPath(source, "src"), toPath(destination, "dest")];
  const flags = constants.O_WRONLY | constants.O_CREAT | (mode & constants.COPYFILE_EXCL ? constants.O_EXCL : 0);
  const copy = (from: number) => {
    const original = fstat(from);
    if (original.isDirectory()) throw "EISDIR";
    closing(openPath(targetPath, flags, original.mode & 0o777), (to) => {
      const target = fstat(to);
      if (target.ino !== original.ino || target.dev !== original.dev) host("copy", { from, to });
    });
  };
  asSyscall("copyfile", () => closing(openPath(sourcePath, "r", 0), copy), sourcePath, targetPath);
}

export function fstat(fd: number, options?: { bigint?: boolean }): Stats {
  const metadata = asSyscall("fstat", () => host("fstat", { fd }));
  return new Stats(metadata, options?.bigint);
}

export function ftruncate(fd: number, size = 0): void {
  asSyscall("ftruncate", () => host("truncate", { fd, size }));
}

export function truncate(file: unknown, size = 0): void {
  withFile(file, "r+", undefined, (fd) => ftruncate(fd, size));
}

/** Files are stored when the call ends, so there is only the descriptor to check. */
export function fsync(fd: number): void {
  asSyscall("fsync", () => host("fstat", { fd }));
}
