// Files that go into the workspace or come from it, under names that cannot leave it.
import { lstatSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, parse, posix, relative } from "node:path";
import { type Call, Failure, type Outcome } from "./protocol.js";

const WORKSPACE = "/workspace";
const MOST_NAME_BYTES = 200;

export class Workspace {
  readonly #root: string;

  constructor(root: string) {
    this.#root = realpathSync(root);
  }

  /** The real path of a file that exists. */
  source(name: string): string {
    const path = this.#resolve(name);
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
    throw new Failure("NOT_FOUND", `${name} is not a file in the workspace. Check its path.`);
  }

  /** The real path at which to write, with its folders made. */
  target(name: string): string {
    const path = this.#resolve(name);
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Failure("INVALID_ARGUMENT", `${name} is a folder. Give the name of a file.`);
    }
    mkdirSync(dirname(path), { recursive: true });
    return path;
  }

  /** Like `target`, for a name that a page may have chosen. It replaces nothing, and is never hidden. */
  newTarget(folder: string, suggestion: string): string {
    const characters = [...suggestion.replace(/[/\\\p{C}]/gu, "_").replace(/^[.\s-]+/, "")];
    while (Buffer.byteLength(characters.join("")) > MOST_NAME_BYTES) characters.shift();
    const { name, ext } = parse(characters.join("") || "file");
    for (let count = 1; ; count++) {
      const candidate = join(folder, count === 1 ? `${name}${ext}` : `${name}-${count}${ext}`);
      if (!exists(join(this.#root, candidate))) return this.target(candidate);
    }
  }

  /** A real path, as the session's methods know it. */
  shown(path: string): string {
    return posix.join(WORKSPACE, relative(this.#root, path));
  }

  #resolve(name: string): string {
    const path = join(this.#root, posix.relative(WORKSPACE, posix.resolve(WORKSPACE, name)));
    try {
      const real = withoutLinks(path);
      if (`${real}/`.startsWith(`${this.#root}/`)) return real;
    } catch {
      // A link that leads nowhere, or a name that no file can have.
    }
    throw new Failure("INVALID_ARGUMENT", `${name} is not a path inside ${WORKSPACE}. Give one that is.`);
  }
}

function exists(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

function withoutLinks(path: string): string {
  return exists(path) ? realpathSync(path) : join(withoutLinks(dirname(path)), parse(path).base);
}

/** Leaves a screenshot for the host to fetch, in the workspace if it has a `filename`. */
export function screenshotOutcome(call: Call, png: Buffer, filename: string | undefined): Outcome {
  const workspace = new Workspace(call.workspace);
  const file = filename ? workspace.target(filename) : join(call.folder, "screenshot.png");
  writeFileSync(file, png);
  return { value: filename ? { path: workspace.shown(file) } : {}, image: { file, size: png.length } };
}
