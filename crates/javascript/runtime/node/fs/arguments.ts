// The many ways in which a path, flags or options may be given.
import { invalidType, invalidValue } from "../../core/errors";
import type { OpenOptions } from "../../core/host";
import { URL } from "../../web/url";
import { checkEncoding } from "../buffer/buffer";
import { utf8 } from "../buffer/encodings";
import { fileURLToPath } from "../file-url";

export const constants = {
  F_OK: 0,
  R_OK: 4,
  W_OK: 2,
  X_OK: 1,
  O_RDONLY: 0,
  O_WRONLY: 1,
  O_RDWR: 2,
  O_CREAT: 0o100,
  O_EXCL: 0o200,
  O_TRUNC: 0o1000,
  O_APPEND: 0o2000,
  S_IFMT: 0o170000,
  S_IFIFO: 0o010000,
  S_IFCHR: 0o020000,
  S_IFDIR: 0o040000,
  S_IFBLK: 0o060000,
  S_IFREG: 0o100000,
  S_IFLNK: 0o120000,
  S_IFSOCK: 0o140000,
  S_IRWXU: 0o700,
  S_IRUSR: 0o400,
  S_IWUSR: 0o200,
  S_IXUSR: 0o100,
  S_IRWXG: 0o070,
  S_IRGRP: 0o040,
  S_IWGRP: 0o020,
  S_IXGRP: 0o010,
  S_IRWXO: 0o007,
  S_IROTH: 0o004,
  S_IWOTH: 0o002,
  S_IXOTH: 0o001,
  COPYFILE_EXCL: 1,
  COPYFILE_FICLONE: 2,
};

export type Mode = number | string;
export type Flags = number | string;
export type WithEncoding<Options = unknown> = string | null | undefined | (Options & { encoding?: string | null });

export function toPath(given: unknown, name = "path"): string {
  const path = given instanceof URL ? fileURLToPath(given) : given instanceof Uint8Array ? utf8.decode(given) : given;
  if (typeof path !== "string") throw invalidType(name, "of type string or an instance of Buffer or URL", given);
  if (path.includes("\0")) throw invalidValue(name, path, "must be a string, Uint8Array, or URL without null bytes");
  return path.toWellFormed();
}

export function toMode(mode: Mode): number {
  return typeof mode === "string" ? Number.parseInt(mode, 8) : mode;
}

export function toOptions<Options>(given: WithEncoding<Options>): Partial<Options> & { encoding?: string | null } {
  const options = typeof given === "string" ? { encoding: given } : (given ?? {});
  checkEncoding(Reflect.get(options, "encoding"));
  return options as Partial<Options>;
}

export function toOpenOptions(flags: Flags): OpenOptions {
  if (typeof flags === "number") {
    const has = (flag: number) => (flags & flag) !== 0;
    const { O_WRONLY, O_RDWR, O_APPEND, O_CREAT, O_EXCL, O_TRUNC } = constants;
    const access = { read: !has(O_WRONLY), write: has(O_WRONLY | O_RDWR), append: has(O_APPEND) };
    return { ...access, create: has(O_CREAT), exclusive: has(O_EXCL), truncate: has(O_TRUNC) };
  }
  if (!/^(rs?|sr|wx?|xw|a[xs]?|[xs]a)\+?$/.test(flags)) throw invalidValue("flags", flags);
  const has = (letter: string) => flags.includes(letter);
  const access = { read: has("r") || has("+"), write: !has("r") || has("+"), append: has("a") };
  return { ...access, create: !has("r"), exclusive: has("x"), truncate: has("w") };
}

export function toMilliseconds(time: Date | number | string): number {
  return time instanceof Date ? time.getTime() : Number(time) * 1000;
}
