// The three tools that a model gets.
import type { BashResult, InputSchema, Session, Tool, Tools } from "../index.js";
import { describeBash, MOST_CHARACTERS } from "./description.js";
import { invalid, messageOf, SandboxError } from "./error.js";
import { objectSchema } from "./schema.js";
import type { Setting } from "./session.js";

export const TOOL_NAMES = ["bash", "readFile", "writeFile"] as const;
export const PATH = { type: "string", description: "Absolute, or relative to /workspace." } as const;

/** Kept beside the sessions, so that it is no part of their public shape. */
export const settings = new WeakMap<Session, Setting>();

/** Tools that already audit and redact through a session, so that adding one to it records no call twice. */
export const toolOwners = new WeakMap<object, Session>();

export const bash = (session: Session) => toolOf(session, "bash");
export const readFile = (session: Session) => toolOf(session, "readFile");
export const writeFile = (session: Session) => toolOf(session, "writeFile");

function toolOf<Name extends keyof Tools>(session: Session, name: Name): Tools[Name] {
  settingOf(session);
  if (name in session.tools) return session.tools[name];
  throw new SandboxError("UNSUPPORTED", `This session has no ${name} tool, through sandbox: false or disableTools.`);
}

/** Also checks that it is a session. */
export function settingOf(session: Session): Setting {
  const setting = settings.get(session);
  if (!setting) throw invalid("session must be what openSession resolves to.");
  return setting;
}

export function shellSettingOf(session: Session): Setting {
  const setting = settingOf(session);
  if (setting.hasShell) return setting;
  throw new SandboxError("UNSUPPORTED", "This home has no shell or file tools. Leave out sandbox: false to get them.");
}

export function createTools(session: Session, setting: Setting): Tools {
  return { bash: bashTool(session, setting), readFile: readFileTool(session), writeFile: writeFileTool(session) };
}

function bashTool(session: Session, setting: Setting): Tools["bash"] {
  const { timeoutMs, maxTimeoutMs } = setting.limits;
  const seconds = `Seconds to allow. Default ${timeoutMs / 1000}, at most ${maxTimeoutMs / 1000}.`;
  return tool(
    describeBash(setting),
    objectSchema<{ command: string; timeout?: number }>(
      {
        command: { type: "string", description: "The script to run. It may have many lines." },
        timeout: { type: "number", minimum: 0, description: seconds },
      },
      ["command"],
    ),
    async ({ command, timeout }, signal) => {
      const options = { signal, timeoutMs: timeout ? Math.min(timeout * 1000, maxTimeoutMs) : undefined };
      const result = await session.bash(command, options);
      return { ...shownOutput(result, setting), exitCode: result.exitCode };
    },
  );
}

function readFileTool(session: Session): Tools["readFile"] {
  return tool(
    "Read a text file in the sandbox. For a long file, read a range of lines.",
    objectSchema<{ path: string; offset?: number; limit?: number }>(
      {
        path: PATH,
        offset: { type: "integer", minimum: 0, description: "The number of the first line to read, from 1." },
        limit: { type: "integer", minimum: 1, description: "How many lines to read." },
      },
      ["path"],
    ),
    async ({ path, offset = 1, limit = Infinity }) => {
      const first = Math.max(offset - 1, 0);
      const lines = (await session.readFile(path)).split(/(?<=\n)/);
      return { content: shorten(lines.slice(first, first + limit).join("")) };
    },
  );
}

function writeFileTool(session: Session): Tools["writeFile"] {
  return tool(
    "Create a file in the sandbox, or replace all of its content. Missing folders are created.",
    objectSchema<{ path: string; content: string }>(
      {
        path: PATH,
        content: { type: "string", description: "The whole new content." },
      },
      ["path", "content"],
    ),
    async ({ path, content }) => {
      await session.writeFile(path, content);
      return { success: true as const };
    },
  );
}

/** A tool that checks its input, and returns a failure as `{ error }`. */
export function tool<Input, Output>(
  description: string,
  inputSchema: InputSchema<Input>,
  run: (input: Input, signal: AbortSignal | undefined) => Promise<Output>,
): Tool<Input, Output> {
  return {
    description,
    inputSchema,
    async execute(input, options) {
      const checked = inputSchema["~standard"].validate(input);
      if (checked.issues) return { error: checked.issues.map((issue) => issue.message).join(" ") };
      return run(checked.value, options?.abortSignal).catch((thrown) => ({ error: messageOf(thrown) }));
    },
  };
}

/** For a result that has no place for `truncated`. */
export function stderrWithNotice({ stderr, truncated }: BashResult, { limits }: Setting): string {
  return truncated ? `${stderr}\n[Output past the first ${limits.outputBytes} bytes was dropped.]\n` : stderr;
}

/** A script's output, as a model gets it. */
export function shownOutput(result: BashResult, setting: Setting): { stdout: string; stderr: string } {
  return { stdout: shorten(result.stdout), stderr: shorten(stderrWithNotice(result, setting)) };
}

/** Keeps the start and the end, where a command says what it does and how that went. */
export function shorten(text: string): string {
  if (text.length <= MOST_CHARACTERS) return text;
  const kept = MOST_CHARACTERS / 2 - 50;
  const [start, end] = [text.slice(0, kept).toWellFormed(), text.slice(-kept).toWellFormed()];
  return `${start}\n[... ${text.length - 2 * kept} characters cut ...]\n${end}`;
}
