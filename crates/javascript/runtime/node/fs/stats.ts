import type { Metadata } from "../../core/host";
import { constants } from "./arguments";

const BLOCK_BYTES = 4096;

const toDate = (milliseconds: number) => new Date(Math.round(milliseconds));

class Typed {
  readonly #type: number;

  constructor(mode: number) {
    this.#type = mode & constants.S_IFMT;
  }

  isFile(): boolean {
    return this.#type === constants.S_IFREG;
  }

  isDirectory(): boolean {
    return this.#type === constants.S_IFDIR;
  }

  isSymbolicLink(): boolean {
    return this.#type === constants.S_IFLNK;
  }

  isFIFO(): boolean {
    return this.#type === constants.S_IFIFO;
  }

  isCharacterDevice(): boolean {
    return this.#type === constants.S_IFCHR;
  }

  isBlockDevice(): boolean {
    return this.#type === constants.S_IFBLK;
  }

  isSocket(): boolean {
    return this.#type === constants.S_IFSOCK;
  }
}

export class Stats extends Typed {
  readonly dev: number;
  readonly mode: number;
  readonly nlink: number;
  readonly uid: number;
  readonly gid: number;
  readonly rdev = 0;
  readonly blksize = BLOCK_BYTES;
  readonly ino: number;
  readonly size: number;
  readonly blocks: number;
  readonly atimeMs: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
  readonly birthtimeMs: number;
  readonly atime: Date;
  readonly mtime: Date;
  readonly ctime: Date;
  readonly birthtime: Date;

  constructor({ device, mode, links, owner, inode, size, times }: Metadata, asBigInts = false) {
    super(mode);
    this.dev = device;
    this.mode = mode;
    this.nlink = links;
    this.uid = this.gid = owner;
    this.ino = inode;
    this.size = size;
    this.blocks = Math.ceil(size / BLOCK_BYTES) * (BLOCK_BYTES / 512);
    [this.atimeMs, this.mtimeMs, this.ctimeMs, this.birthtimeMs] = times;
    this.atime = toDate(this.atimeMs);
    this.mtime = toDate(this.mtimeMs);
    this.ctime = toDate(this.ctimeMs);
    this.birthtime = toDate(this.birthtimeMs);
    for (const [key, value] of asBigInts ? Object.entries(this) : []) {
      if (typeof value === "number") Reflect.set(this, key, BigInt(Math.floor(value)));
    }
  }
}

export class Dirent extends Typed {
  readonly path: string;

  constructor(
    readonly name: string,
    readonly parentPath: string,
    type: number,
  ) {
    super(type);
    this.path = parentPath;
  }
}
