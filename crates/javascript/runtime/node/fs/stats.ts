import type { Metadata } from "../../core/host";
import { constants } from "./arguments";

const TIMES = ["atime", "mtime", "ctime", "birthtime"];
const BLOCK_BYTES = 4096;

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
  declare dev: number;
  declare ino: number;
  declare mode: number;
  declare uid: number;
  declare size: number;
  declare atime: Date;
  declare mtime: Date;

  constructor({ device, mode, links, owner, inode, size, times }: Metadata, asBigInts = false) {
    super(mode);
    const blocks = Math.ceil(size / BLOCK_BYTES) * (BLOCK_BYTES / 512);
    const numbers = {
      ...{ dev: device, mode, nlink: links, uid: owner, gid: owner, rdev: 0 },
      ...{ blksize: BLOCK_BYTES, ino: inode, size, blocks },
      ...Object.fromEntries(times.map((time, index) => [`${TIMES[index]}Ms`, time])),
    };
    for (const [key, value] of Object.entries(numbers)) {
      Reflect.set(this, key, asBigInts ? BigInt(Math.floor(value)) : value);
    }
    for (const [index, time] of times.entries()) Reflect.set(this, `${TIMES[index]}`, new Date(Math.round(time)));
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
