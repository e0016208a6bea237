import { createReadStream, createWriteStream } from "node:fs";
import { open, stat } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { SandboxError } from "../../index.js";
import { command } from "../command.js";
import { single, UsageError } from "../flags.js";
import { text } from "../formats.js";
import { chunksOfStdin } from "../input.js";
import { interrupted } from "../interruption.js";
import { QUOTA_FLAG } from "../sandbox.js";
import { withHome } from "../tenant.js";
import { printSummary, QUIET_FLAG, SELECTION_FLAGS, withProgress, withTemporaryPath } from "../transfer.js";

const SQLITE_MAGIC = "SQLite format 3\0";
/** A volume's `application_id`, and where SQLite's header has it. */
const VOLUME_MARK = { text: "TBox", offset: 68 };

export const importCommand = command({
  summary: "Copy in a folder, a tar archive or an AgentFS database",
  operands: ["SOURCE"],
  details: [
    "Its content tells which it is. An archive may be gzipped, and - reads one from stdin.",
    "Folders are merged, and files of the same name replaced. An import that fails changes nothing.",
    "",
    "  tenantbox import --tenant acme ./site --into www --exclude node_modules --exclude .git",
  ],
  flags: {
    into: single(text("FOLDER"), "Where to put it. Default: /workspace"),
    ...SELECTION_FLAGS,
    ...QUOTA_FLAG,
    ...QUIET_FLAG,
  },
  run: (flags, [source = ""]) =>
    withSeekable(source, async (path) => {
      const method = await methodFor(path);
      const { into, from, exclude, quota } = flags;
      const summary = await withHome(flags, { limits: { volumeBytes: quota } }, (home) =>
        withProgress(flags, "Importing", (options) => home[method](path, { ...options, into, from, exclude })),
      );
      await printSummary(flags, summary, (amounts) => `Imported ${source === "-" ? "stdin" : source}: ${amounts}.`);
    }),
});

/** The library reads files and folders, so what comes from a pipe is put in a file first. */
async function withSeekable(source: string, work: (path: string) => Promise<void>): Promise<void> {
  if (source === "-" && process.stdin.isTTY) throw new UsageError("stdin is a terminal. Name a file, or pipe one in.");
  if (source !== "-" && !(await stat(source).catch((error) => explain(source, error))).isFIFO()) return work(source);
  return withTemporaryPath("stdin", async (path) => {
    await pipeline(source === "-" ? chunksOfStdin() : createReadStream(source), createWriteStream(path));
    interrupted.throwIfAborted();
    await work(path);
  });
}

async function methodFor(path: string): Promise<"importFolder" | "importAgentFs" | "importTar"> {
  if ((await stat(path)).isDirectory()) return "importFolder";
  const file = await open(path).catch((error) => explain(path, error));
  const { buffer } = await file.read(Buffer.alloc(100)).finally(() => file.close());
  const start = buffer.toString("latin1");
  if (!start.startsWith(SQLITE_MAGIC)) return "importTar";
  if (!start.startsWith(VOLUME_MARK.text, VOLUME_MARK.offset)) return "importAgentFs";
  const cure = `To take its files, run "tenantbox export --volume ${path} files.tar" and import that.`;
  throw new SandboxError("INVALID_ARGUMENT", `${path} is a tenantbox volume. ${cure}`);
}

function explain(path: string, error: NodeJS.ErrnoException): never {
  if (error.code === "ENOENT") throw new SandboxError("NOT_FOUND", `${path} does not exist. Check the path.`);
  if (error.code === "EACCES") throw new SandboxError("PERMISSION_DENIED", `${path} cannot be read. Check its mode.`);
  throw error;
}
