// The `filesystem` sandbox: files and folders, with no shell for the model.
import { posix } from "node:path";
import type { FileEdit, FileEntry, ReadOutcome, Session, TreeEntry } from "../../index.js";
import { invalid, messageOf, SandboxError } from "../error.js";
import { quote, WORKSPACE } from "../shell.js";
import { PATH as PATH_FIELD, shorten } from "../tools.js";
import { editFile } from "./filesystem/edit.js";
import { searchEntries } from "./filesystem/search.js";
import { type Kind, operation } from "./kind.js";

const PATH = { ...PATH_FIELD, minLength: 1 };
const MOST_FILES_READ = 100;
/** How many entries of a listing a model gets. */
const MOST_SHOWN = 1000;
/** The exit codes with which the script of `move_file` refuses. */
const [NO_SOURCE, DESTINATION_EXISTS] = [66, 73];

export const filesystem: Kind = {
  create: ({ session }) => ({ operations: { ...reading(session), ...changing(session), ...listing(session) } }),
};

function reading(session: Session) {
  const readOne = (path: string): Promise<ReadOutcome> =>
    session.readFile(path).then(
      (content) => ({ path, content }),
      (thrown) => ({ path, error: messageOf(thrown) }),
    );
  return {
    read_file: operation({
      description: "Read a text file.",
      input: { path: PATH },
      required: ["path"],
      run: async ({ path }: { path: string }) => ({ content: await session.readFile(path) }),
      forModel: ({ content }) => ({ content: shorten(content) }),
    }),
    read_multiple_files: operation({
      description: "Read several text files. One that cannot be read gets an error, and does not stop the others.",
      input: { paths: { type: "array", items: PATH, maxItems: MOST_FILES_READ } },
      required: ["paths"],
      run: async ({ paths }: { paths: string[] }) => ({ files: await Promise.all(paths.map(readOne)) }),
      forModel: ({ files }) => ({
        files: files.map((file) => ("content" in file ? { ...file, content: shorten(file.content) } : file)),
      }),
    }),
  };
}

function changing(session: Session) {
  const text = (description: string) => ({ type: "string", description });
  const edit = {
    type: "object",
    properties: {
      oldText: { ...text("The exact text to replace, with enough around it to be unique."), minLength: 1 },
      newText: text("What to put in its place."),
    },
    required: ["oldText", "newText"],
    additionalProperties: false,
  };
  return {
    write_file: operation({
      description: "Create a text file, or replace all of its content. Missing folders are created.",
      input: { path: PATH, content: text("The whole new content.") },
      required: ["path", "content"],
      async run({ path, content }: { path: string; content: string }) {
        await session.writeFile(path, content);
        return { path: absolute(path) };
      },
    }),
    edit_file: operation({
      description: "Replace pieces of a text file, in order, and get the diff. If one does not fit, none is made.",
      input: {
        path: PATH,
        edits: { type: "array", items: edit, minItems: 1, maxItems: 100 },
        dry_run: { type: "boolean", description: "Only show the diff." },
      },
      required: ["path", "edits"],
      run: async ({ path, edits, dry_run = false }: { path: string; edits: FileEdit[]; dry_run?: boolean }) => ({
        diff: await editFile(session, absolute(path), edits, dry_run),
      }),
      forModel: ({ diff }) => ({ diff: shorten(diff) }),
    }),
    move_file: operation({
      description: "Move or rename a file or a folder. It fails if the destination exists.",
      input: { source: PATH, destination: PATH },
      required: ["source", "destination"],
      run: ({ source, destination }: { source: string; destination: string }, { signal }) =>
        move(session, absolute(source), absolute(destination), signal),
    }),
    create_directory: operation({
      description: "Create a folder, and those above it. It is no error if it exists.",
      input: { path: PATH },
      required: ["path"],
      async run({ path }: { path: string }, { signal }) {
        await runScript(session, `mkdir -p ${quote(absolute(path))}`, signal);
        return { path: absolute(path) };
      },
    }),
  };
}

function listing(session: Session) {
  const folder = { ...PATH, description: `${PATH.description} Default /workspace.` };
  return {
    list_directory: operation({
      description: "List what is in a folder, with each entry's type and size.",
      input: { path: folder },
      run: async ({ path }: { path?: string }) => ({ entries: await session.listFiles(path) }),
      forModel: ({ entries }) => firstOf("entries", entries),
    }),
    directory_tree: operation({
      description: "Get all that is under a folder, as a tree.",
      input: { path: folder, depth: { type: "integer", minimum: 1, description: "How many levels. Default: all." } },
      run: async ({ path, depth = Infinity }: { path?: string; depth?: number }) => ({
        tree: nest(await session.listFiles(path, { depth })),
      }),
      forModel(output) {
        const json = JSON.stringify(output);
        return shorten(json) === json ? output : { error: "The tree is too large. Give a subfolder, or a depth." };
      },
    }),
    search_files: operation({
      description: "Find files and folders by name, at any depth under a folder.",
      input: {
        path: folder,
        pattern: {
          type: "string",
          minLength: 1,
          maxLength: 1000,
          description: "A part of the name, or a glob with * ? and **, such as *.csv or src/**/*.ts. Case is ignored.",
        },
        exclude_patterns: {
          type: "array",
          items: { type: "string", minLength: 1, maxLength: 1000 },
          maxItems: 100,
          description: "Names or globs to leave out, with all that is under them.",
        },
      },
      required: ["pattern"],
      async run({ path, pattern, exclude_patterns }: { path?: string; pattern: string; exclude_patterns?: string[] }) {
        const entries = await session.listFiles(path, { depth: Infinity });
        return { paths: searchEntries(entries, pattern, exclude_patterns ?? []) };
      },
      forModel: ({ paths }) => firstOf("paths", paths),
    }),
    get_file_info: operation({
      description: "Get the type, size, permissions and time of modification of a file or a folder.",
      input: { path: PATH },
      required: ["path"],
      run: ({ path }: { path: string }) => entryAt(session, absolute(path)),
    }),
    list_allowed_directories: operation({
      description: "Get the folders whose files are kept.",
      input: {},
      run: async () => ({ directories: [WORKSPACE] }),
    }),
  };
}

/** It starts with a slash, so no command takes it for an option. */
function absolute(path: string): string {
  if (path.includes("\0")) throw invalid("A path must have no NUL character.");
  return posix.resolve(WORKSPACE, path);
}

async function move(session: Session, source: string, destination: string, signal: AbortSignal | undefined) {
  const exists = (path: string) => `[[ -e ${quote(path)} || -L ${quote(path)} ]]`;
  const script = [
    `${exists(source)} || exit ${NO_SOURCE}`,
    `${exists(destination)} && exit ${DESTINATION_EXISTS}`,
    `mkdir -p ${quote(posix.dirname(destination))} && mv ${quote(source)} ${quote(destination)}`,
  ];
  await runScript(session, script.join("\n"), signal, {
    [NO_SOURCE]: notFound(source),
    [DESTINATION_EXISTS]: invalid(`${destination} already exists. Give a path that is free.`),
  });
  return { path: destination };
}

/** Throws unless it succeeds. `refusals` are by exit code. */
async function runScript(
  session: Session,
  script: string,
  signal: AbortSignal | undefined,
  refusals: Record<number, Error> = {},
): Promise<void> {
  const { exitCode, stderr, blocked, timedOut } = await session.bash(script, { signal });
  if (exitCode === 0) return;
  signal?.throwIfAborted();
  if (blocked) throw new SandboxError("BLOCKED", blocked.reason);
  if (timedOut) throw new SandboxError("TIMEOUT", stderr.trim());
  if (/Permission denied|Read-only/.test(stderr)) throw new SandboxError("PERMISSION_DENIED", stderr.trim());
  if (/No space left/.test(stderr)) throw new SandboxError("QUOTA_EXCEEDED", stderr.trim());
  throw refusals[exitCode] ?? invalid(stderr.trim());
}

/** From its folder's listing, since a listing of the path itself follows a link and opens a folder. */
async function entryAt(session: Session, path: string): Promise<FileEntry> {
  if (path === "/") throw invalid("Give the path of a file or a folder below /.");
  const name = posix.basename(path);
  const siblings = await session.listFiles(`${posix.dirname(path)}/`);
  const entry = siblings.find((sibling) => sibling.name === name);
  if (entry) return entry;
  throw notFound(path);
}

function notFound(path: string): SandboxError {
  return new SandboxError("NOT_FOUND", `${path} does not exist. List its folder to see what is there.`);
}

/** `entries` has each folder before its content. */
function nest(entries: FileEntry[]): TreeEntry[] {
  const top: TreeEntry[] = [];
  const childrenOf = new Map<string, TreeEntry[]>();
  for (const { path, name, type } of entries) {
    const children = type === "directory" ? [] : undefined;
    if (children) childrenOf.set(path, children);
    (childrenOf.get(posix.dirname(path)) ?? top).push({ name, type, ...(children && { children }) });
  }
  return top;
}

function firstOf(name: string, items: unknown[]): object {
  if (items.length <= MOST_SHOWN) return { [name]: items };
  return { [name]: items.slice(0, MOST_SHOWN), note: `These are the first ${MOST_SHOWN} of ${items.length}.` };
}
