// The toolset for apps that exchange files with their users.
import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import type {
  BashResult,
  FileEntry,
  InputSchema,
  ListedFile,
  Session,
  WorkspaceTool,
  WorkspaceTools,
} from "../../index.js";
import { describeBash } from "../description.js";
import { invalid, messageOf, SandboxError } from "../error.js";
import { objectSchema } from "../schema.js";
import type { Setting } from "../session.js";
import { anySignal } from "../signal.js";
import { PATH, shellSettingOf, shownOutput, tool, toolOwners } from "../tools.js";

const DEFAULT_SECONDS = 300;
const MOST_LISTED = 1000;

type InputOf<Name extends keyof WorkspaceTools> = Parameters<WorkspaceTools[Name]["execute"]>[0];

export function workspaceTools(session: Session): WorkspaceTools {
  const setting = shellSettingOf(session);
  const tools = {
    exec: exec(session, setting),
    list_files: listFiles(session),
    read_file: readFile(session, setting),
    write_file: writeFile(session, setting),
    edit_file: editFile(session, setting),
    upload_attachment: uploadAttachment(session, setting),
    download_attachment: downloadAttachment(session, setting),
  };
  for (const one of Object.values(tools)) toolOwners.set(one, session);
  return tools;
}

/** `run` reports a failure by throwing, or by returning an `error` beside what it has. */
function workspaceTool<Input, Output extends object>(
  description: string,
  inputSchema: InputSchema<Input>,
  run: (input: Input, signal: AbortSignal | undefined) => Promise<Output>,
): WorkspaceTool<Input, Output> {
  const { execute } = tool(description, inputSchema, run);
  return {
    description,
    inputSchema,
    async execute(input, options) {
      const result = await execute(input, options);
      return "error" in result ? { success: false, ...(result as { error: string }) } : { success: true, ...result };
    },
  };
}

function exec(session: Session, setting: Setting): WorkspaceTools["exec"] {
  return workspaceTool(
    describeBash(setting),
    objectSchema<InputOf<"exec">>(
      {
        command: { type: "string", description: "The script to run. It may have many lines." },
        working_dir: { type: "string", description: `Where to run this one script. ${PATH.description}` },
        timeout: secondsField(setting),
      },
      ["command"],
    ),
    async ({ command, working_dir, timeout }, signal) => {
      const timeoutMs = milliseconds(timeout, setting);
      const result = await session.bash(command, { cwd: working_dir || undefined, timeoutMs, signal });
      const output = { ...shownOutput(result, setting), exit_code: result.exitCode };
      return result.exitCode === 0 ? output : { error: explain(result), ...output };
    },
  );
}

function explain({ blocked, timedOut, exitCode }: BashResult): string {
  if (blocked) return `Blocked: ${blocked.reason}`;
  if (timedOut) return "The command timed out. Do less in one call, or give a larger timeout.";
  return `The command exited with code ${exitCode}. See stderr and stdout for the cause.`;
}

function listFiles(session: Session): WorkspaceTools["list_files"] {
  return workspaceTool(
    "List a folder's files, with their sizes, permissions and times of modification.",
    objectSchema<InputOf<"list_files">>(
      { path: PATH, depth: { type: "integer", minimum: 1, description: "How many levels to list. Default 1." } },
      ["path"],
    ),
    async ({ path, depth }) => {
      const entries = await session.listFiles(path || ".", { depth });
      const files = entries.slice(0, MOST_LISTED).map(listed);
      const note = `These are the first ${files.length} of ${entries.length}. List a subfolder, or use find.`;
      return entries.length > MOST_LISTED ? { files, note } : { files };
    },
  );
}

function listed({ name, path, type, size, mode, modifiedAt }: FileEntry): ListedFile {
  const permissions = [..."rwxrwxrwx"].map((letter, index) => (mode & (0o400 >> index) ? letter : "-")).join("");
  return { name, path, type, size, permissions, modified_at: new Date(modifiedAt).toISOString() };
}

function readFile(session: Session, { limits }: Setting): WorkspaceTools["read_file"] {
  return workspaceTool(
    `Read a whole file of up to ${limits.readFileBytes} bytes. One that is not UTF-8 text comes as base64, with the format "bytes".`,
    objectSchema<InputOf<"read_file">>({ file_path: PATH }, ["file_path"]),
    async ({ file_path }) => {
      const bytes = await session.readFileBytes(file_path);
      const format = isUtf8(bytes) ? ("text" as const) : ("bytes" as const);
      return { content: bytes.toString(format === "text" ? "utf8" : "base64"), format, file_size: bytes.length };
    },
  );
}

function writeFile(session: Session, setting: Setting): WorkspaceTools["write_file"] {
  return workspaceTool(
    `Create a file, or replace all of its content, with up to ${setting.limits.writeFileBytes} bytes.`,
    objectSchema<InputOf<"write_file">>(
      {
        file_path: PATH,
        content: { type: "string", description: "The whole new content." },
        format: {
          type: "string",
          enum: ["text", "bytes"],
          description: 'With "bytes", content is base64. Default "text".',
        },
        create_dirs: { type: "boolean", description: "Whether to create missing folders. Default true." },
      },
      ["file_path", "content"],
    ),
    async ({ file_path, content, format, create_dirs = true }) => {
      const bytes = format === "bytes" ? decodeBase64(content) : Buffer.from(content);
      if (!create_dirs) await requireFolder(session, posix.dirname(file_path));
      await session.writeFile(file_path, bytes);
      return { file_path: shown(file_path, setting), file_size: bytes.length };
    },
  );
}

/** Buffer.from skips what it does not understand, which would store other bytes than were meant. */
function decodeBase64(text: string): Buffer {
  const digits = text.replace(/\s/g, "").replace(/={1,2}$/, "");
  if (/[^\w+/-]/.test(digits) || digits.length % 4 === 1) {
    throw invalid('content is not valid base64. Encode it again, or use the format "text".');
  }
  return Buffer.from(digits, "base64");
}

async function requireFolder(session: Session, path: string): Promise<void> {
  await session.listFiles(path).catch((error) => {
    if (error.code !== "NOT_FOUND") return;
    throw new SandboxError("NOT_FOUND", "The file's folder does not exist. Create it, or set create_dirs to true.");
  });
}

function editFile(session: Session, setting: Setting): WorkspaceTools["edit_file"] {
  return workspaceTool(
    "Replace one piece of a text file. It fails, and changes nothing, unless old_text is in the file exactly once.",
    objectSchema<InputOf<"edit_file">>(
      {
        file_path: PATH,
        old_text: { type: "string", description: "The exact text to replace, with enough around it to be unique." },
        new_text: { type: "string", description: "What to put in its place. It may be empty." },
      },
      ["file_path", "old_text", "new_text"],
    ),
    async ({ file_path, old_text, new_text }) => {
      await session.editFile(file_path, old_text, new_text);
      return { file_path: shown(file_path, setting) };
    },
  );
}

function uploadAttachment(session: Session, setting: Setting): WorkspaceTools["upload_attachment"] {
  return workspaceTool(
    `Give a file of up to ${setting.limits.attachmentBytes} bytes to the user. Show them the download_url that you get.`,
    objectSchema<InputOf<"upload_attachment">>({ file_path: PATH, timeout_seconds: secondsField(setting) }, [
      "file_path",
    ]),
    async ({ file_path, timeout_seconds }, abort) => {
      const { id, filename, size, mimeType, downloadUrl } = await transfer(timeout_seconds, abort, setting, (signal) =>
        session.uploadAttachment(file_path, { signal }),
      );
      return { attachment_id: id, filename, file_size: size, mime_type: mimeType, download_url: downloadUrl };
    },
  );
}

function downloadAttachment(session: Session, setting: Setting): WorkspaceTools["download_attachment"] {
  return workspaceTool(
    "Save an attachment, such as a file that the user sent, in the sandbox.",
    objectSchema<InputOf<"download_attachment">>(
      {
        attachment_url: { type: "string", description: "Its download URL, which ends in /<id>/download." },
        save_path: { type: "string", description: `The file to create or replace. ${PATH.description}` },
        timeout_seconds: secondsField(setting),
      },
      ["attachment_url", "save_path"],
    ),
    async ({ attachment_url, save_path, timeout_seconds }, abort) => {
      const { path, size } = await transfer(timeout_seconds, abort, setting, (signal) =>
        session.downloadAttachment(attachment_url, save_path, { signal }),
      );
      return { file_path: path, file_size: size };
    },
  );
}

/** The host's store may fail with any message, so that is redacted. */
async function transfer<T>(
  seconds: number | undefined,
  abort: AbortSignal | undefined,
  setting: Setting,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const limit = new AbortController();
  const late = new SandboxError("TIMEOUT", "The transfer timed out. Try again, with a larger timeout_seconds.");
  const timer = setTimeout(() => limit.abort(late), Math.min(milliseconds(seconds, setting), 2 ** 31 - 1));
  try {
    return await work(anySignal(abort, limit.signal));
  } catch (thrown) {
    throw new Error(setting.redact(messageOf(thrown)));
  } finally {
    clearTimeout(timer);
  }
}

function secondsField(setting: Setting) {
  const [usual, most] = [undefined, Infinity].map((seconds) => milliseconds(seconds, setting) / 1000);
  return { type: "number", minimum: 0, description: `Seconds to allow. Default ${usual}, at most ${most}.` } as const;
}

function milliseconds(seconds: number | undefined, { limits }: Setting): number {
  return Math.min((seconds || DEFAULT_SECONDS) * 1000, limits.maxTimeoutMs);
}

function shown(path: string, setting: Setting): string {
  return setting.redact(posix.resolve("/workspace", path));
}
