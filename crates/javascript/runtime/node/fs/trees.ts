// Operations on folders. Each function is the synchronous form of Node's of that name.
import { codedError } from "../../core/errors";
import { host } from "../../core/host";
import { path as paths } from "../path";
import { constants, type Mode, toMode, toOptions, toPath, type WithEncoding } from "./arguments";
import { copyFile } from "./content";
import { chmod, find, lstat, onPath, readlink, stat, symlink, unlink, utimes } from "./names";
import { Dirent, type Stats } from "./stats";

export type ListOptions = WithEncoding<{ withFileTypes?: boolean; recursive?: boolean }>;

export interface CopyOptions {
  recursive?: boolean;
  force?: boolean;
  errorOnExist?: boolean;
  dereference?: boolean;
  preserveTimestamps?: boolean;
  verbatimSymlinks?: boolean;
  filter?(source: string, destination: string): unknown;
}

function entriesOf(folder: unknown): [name: string, type: number][] {
  return onPath("scandir", folder, (path) => host("readDir", { path }));
}

export function readdir(folder: unknown, options?: ListOptions): (string | Dirent)[] {
  const { withFileTypes, recursive } = toOptions(options);
  const root = toPath(folder);
  const found = [];
  const prefixes = [""];
  for (const prefix of prefixes) {
    const parent = prefix ? paths.join(root, prefix.slice(0, -1)) : root;
    for (const [name, type] of entriesOf(parent)) {
      found.push(withFileTypes ? new Dirent(name, parent, type) : prefix + name);
      if (recursive && type === constants.S_IFDIR) prefixes.push(`${prefix}${name}/`);
    }
  }
  return found;
}

/** Returns the first folder that it made. */
function makeWithParents(path: string, mode: number): string | undefined {
  if (find(path, true)?.isDirectory()) return undefined;
  const parent = paths.dirname(path);
  const first = parent === path || find(parent, true) ? undefined : makeWithParents(parent, mode);
  if (!first || !find(path, true)) host("mkdir", { path, mode });
  return first ?? path;
}

export function mkdir(folder: unknown, options?: Mode | { recursive?: boolean; mode?: Mode }): string | undefined {
  const { recursive = false, mode = 0o777 } = typeof options === "object" ? (options ?? {}) : { mode: options };
  return onPath("mkdir", folder, (path) =>
    recursive ? makeWithParents(path, toMode(mode)) : host("mkdir", { path, mode: toMode(mode) }),
  );
}

export function mkdtemp(prefix: unknown): string {
  const suffix = host("random", { length: 32 }).toBase64().replace(/\W/g, "").slice(0, 6);
  const path = toPath(prefix, "prefix") + suffix;
  onPath("mkdtemp", `${toPath(prefix)}XXXXXX`, () => host("mkdir", { path, mode: 0o700 }));
  return path;
}

function removeTree(folder: string): void {
  for (const [name, type] of entriesOf(folder)) {
    if (type === constants.S_IFDIR) removeTree(`${folder}/${name}`);
    else unlink(`${folder}/${name}`);
  }
  rmdir(folder);
}

export function rmdir(folder: unknown, options?: { recursive?: boolean }): void {
  if (options?.recursive) rm(folder, options);
  else onPath("rmdir", folder, (path) => host("rmdir", { path }));
}

export function rm(file: unknown, { recursive = false, force = false }: { recursive?: boolean; force?: boolean } = {}) {
  const path = toPath(file);
  const stats = lstat(path, { throwIfNoEntry: !force });
  if (!stats) return;
  if (!stats.isDirectory()) return unlink(path);
  if (!recursive) {
    throw codedError(Error, "ERR_FS_EISDIR", `Path is a directory: rm returned EISDIR (is a directory) ${path}`);
  }
  onPath("rm", path, () => host("announceRemoval", { path }));
  removeTree(path);
}

function copyFolder(source: string, target: string, options: CopyOptions): void {
  if (!options.recursive) {
    throw codedError(Error, "ERR_FS_EISDIR", `Recursive option is required to copy a directory: ${source}`);
  }
  mkdir(target, { recursive: true });
  for (const [name] of entriesOf(source)) copyEntry(paths.join(source, name), paths.join(target, name), options);
}

/** Says whether the copy is to go ahead. */
function clearTheWay(target: string, { force = true, errorOnExist }: CopyOptions): boolean {
  if (!lstat(target, { throwIfNoEntry: false })) return true;
  if (force) unlink(target);
  else if (errorOnExist) throw codedError(Error, "ERR_FS_CP_EEXIST", `Target already exists: ${target}`);
  return force;
}

function copyEntry(source: string, target: string, options: CopyOptions): void {
  if (options.filter && !options.filter(source, target)) return;
  const stats = (options.dereference ? stat : lstat)(source) as Stats;
  if (stats.isDirectory()) copyFolder(source, target, options);
  else if (!clearTheWay(target, options)) return;
  else if (stats.isSymbolicLink()) {
    const text = readlink(source);
    symlink(options.verbatimSymlinks ? text : paths.resolve(paths.dirname(source), text), target);
  } else {
    copyFile(source, target);
    chmod(target, stats.mode & 0o7777);
    if (options.preserveTimestamps) utimes(target, stats.atime, stats.mtime);
  }
}

export function cp(from: unknown, to: unknown, options: CopyOptions = {}): void {
  const [source, target] = [toPath(from, "src"), toPath(to, "dest")];
  if (`${paths.resolve(target)}/`.startsWith(`${paths.resolve(source)}/`)) {
    throw codedError(Error, "ERR_FS_CP_EINVAL", `Cannot copy ${source} to itself or into itself, ${target}`);
  }
  mkdir(paths.dirname(target), { recursive: true });
  copyEntry(source, target, options);
}

class Dir {
  readonly #entries: Dirent[];

  constructor(
    readonly path: string,
    entries: Dirent[],
  ) {
    this.#entries = entries.reverse();
  }

  readSync(): Dirent | null {
    return this.#entries.pop() ?? null;
  }

  async read(): Promise<Dirent | null> {
    return this.readSync();
  }

  closeSync(): void {
    this.#entries.length = 0;
  }

  async close(): Promise<void> {
    this.closeSync();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    for (let entry = this.readSync(); entry; entry = this.readSync()) yield entry;
  }
}

export function opendir(folder: unknown, options?: { recursive?: boolean }): Dir {
  return new Dir(toPath(folder), readdir(folder, { ...options, withFileTypes: true }) as Dirent[]);
}
