// The client's side of a transfer: the file that is sent, or the one that is received.
import { randomBytes } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, open, realpath, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { SandboxErrorCode } from "../../index.js";
import { invalid, SandboxError } from "../error.js";
import type { Body } from "./endpoint.js";

const CODES: Record<string, SandboxErrorCode> = {
  ENOENT: "NOT_FOUND",
  EACCES: "PERMISSION_DENIED",
  EPERM: "PERMISSION_DENIED",
  EROFS: "PERMISSION_DENIED",
  ENOSPC: "QUOTA_EXCEEDED",
  EDQUOT: "QUOTA_EXCEEDED",
};

function failed(path: string, { code = "" }: NodeJS.ErrnoException): SandboxError {
  return new SandboxError(CODES[code] ?? "INVALID_ARGUMENT", `${path}: ${code}. Check the path, and its disk.`);
}

export function onHost<T>(path: string, work: Promise<T>): Promise<T> {
  return work.catch((error) => Promise.reject(failed(path, error)));
}

export async function fileBody(path: string): Promise<Body> {
  const found = await onHost(path, stat(path));
  // Opening a named pipe would wait for its writer.
  if (!found.isFile()) {
    const cure = found.isDirectory() ? "Import a folder with importFolder." : "Copy its content to one.";
    throw invalid(`${path} is not a regular file. ${cure}`);
  }
  await refuseVolume(await onHost(path, realpath(path)));
  const { size } = found;
  async function* content() {
    let read = 0;
    try {
      for await (const piece of createReadStream(path, { end: Math.max(size - 1, 0) })) {
        read += piece.length;
        yield piece as Buffer;
      }
    } catch (error) {
      throw failed(path, error as Error);
    }
    if (read !== size) throw invalid(`${path} changed while it was being sent. Try again when it is whole.`);
  }
  return { size, content };
}

/** A file that is written under another name, and takes its own only when it is whole. */
export class Target {
  private constructor(
    private readonly path: string,
    private readonly partial: string,
  ) {}

  static async create(given: string): Promise<Target> {
    await onHost(given, mkdir(dirname(given), { recursive: true }));
    const path = await realpath(given).catch(() => given);
    const found = await stat(path).catch(() => undefined);
    if (found ? !found.isFile() : /[/\\]$/.test(path))
      throw invalid(`${path} is not a regular file. Choose another path.`);
    if (found && basename(dirname(path)) === "tenants") {
      throw invalid(`${path} belongs to a tenant's volume. Choose another path.`);
    }
    await refuseVolume(path);
    const partial = join(dirname(path), `.tenantbox-${randomBytes(8).toString("hex")}.partial`);
    await (await onHost(path, open(partial, "wx", 0o600))).close();
    return new Target(path, partial);
  }

  /** Starts afresh each time. A fault of the disk is told from one of the connection, which is worth another try. */
  async receive(content: Readable): Promise<void> {
    await pipeline(content, createWriteStream(this.partial, { flush: true })).catch((error) => {
      throw Object.hasOwn(CODES, error.code) ? failed(this.path, error) : error;
    });
  }

  publish(): Promise<void> {
    return onHost(this.path, rename(this.partial, this.path));
  }

  discard(): Promise<void> {
    return rm(this.partial, { force: true });
  }
}

/** Replacing such a file, or even reading it, would harm a volume that this or another process has open. */
async function refuseVolume(path: string): Promise<void> {
  const volume = path.replace(/-(lock|wal|shm)$/, "");
  const companions = await Promise.allSettled([stat(`${volume}-lock`), stat(`${volume}-wal`)]);
  if (companions.every(({ status }) => status === "rejected")) return;
  throw invalid(`${path} belongs to a volume that is open, or was not closed. Choose another path.`);
}
