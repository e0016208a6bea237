// The operations that have a synchronous form, a callback form and a promise form.
import type { Mode } from "./arguments";
import { appendFile, copyFile, fstat, fsync, ftruncate, open, pathOf, readFile, truncate, writeFile } from "./content";
import * as names from "./names";
import { cp, mkdir, mkdtemp, opendir, readdir, rm, rmdir } from "./trees";

const { access, chmod, chown, link, lstat, lutimes, readlink, realpath, rename, stat, symlink, unlink, utimes } = names;

export const onPaths = {
  ...{ open, readFile, writeFile, appendFile, copyFile, truncate },
  ...{ access, chmod, chown, link, lstat, lutimes, readlink, realpath, rename, stat, symlink, unlink, utimes },
  ...{ cp, mkdir, mkdtemp, opendir, readdir, rm, rmdir },
};

export const onDescriptors = {
  fstat,
  ftruncate,
  fsync,
  fdatasync: fsync,
  fchmod: (fd: number, mode: Mode) => chmod(pathOf(fd, "fchmod"), mode),
  fchown: (fd: number, user: number, group: number) => chown(pathOf(fd, "fchown"), user, group),
  futimes: (fd: number, accessed: Date, modified: Date) => utimes(pathOf(fd, "futime"), accessed, modified),
};
