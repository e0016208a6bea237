// For the AI SDK's sandbox slot, and for bash-tool. A toolset fits the SDK's `tools` with no adapter.
import { buffer } from "node:stream/consumers";
import type { Session } from "../../index.js";
import type { AiSdkSandbox, BashToolSandbox, PathOptions } from "../../types/adapters/ai-sdk.js";
import { describeBash } from "../description.js";
import { invalid, SandboxError } from "../error.js";
import { quote, WORKSPACE } from "../shell.js";
import { shellSettingOf, stderrWithNotice } from "../tools.js";
import { run, type SpawnOptions, spawn } from "./ai-sdk-process.js";

/** What the scripts below exit with if there is no such path. */
const ABSENT = 66;

export function bashToolSandbox(session: Session): BashToolSandbox {
  const setting = shellSettingOf(session);
  return {
    async executeCommand(command) {
      const result = await session.bash(command);
      return { stdout: result.stdout, stderr: stderrWithNotice(result, setting), exitCode: result.exitCode };
    },
    readFile: (path) => session.readFile(path),
    async writeFiles(files) {
      for (const { path, content } of files) await session.writeFile(path, content);
    },
  };
}

export function aiSdkSandbox(session: Session): AiSdkSandbox {
  const setting = shellSettingOf(session);
  return {
    description: describeBash(setting, `Each command starts in ${WORKSPACE}. One runs at a time.`),
    run: (options) => run(session, options),
    spawn: (options: SpawnOptions) => spawn(session, options) as never,
    ...contentMethods(session),
    ...pathMethods(session),
  };
}

function contentMethods(session: Session) {
  const read = async ({ path, abortSignal }: PathOptions) => {
    abortSignal?.throwIfAborted();
    return session.readFileBytes(path).catch(nullIfMissing);
  };
  const write = async ({ path, abortSignal }: PathOptions, content: Uint8Array) => {
    abortSignal?.throwIfAborted();
    await session.writeFile(path, content);
  };
  return {
    readBinaryFile: read,
    async readFile(options) {
      const bytes = await read(options);
      return bytes && new Blob([new Uint8Array(bytes)]).stream();
    },
    async readTextFile({ encoding, startLine = 1, endLine, ...options }) {
      const lines = (await read(options))?.toString(encodingOf(encoding)).split(/(?<=\n)/);
      return lines?.slice(Math.max(startLine - 1, 0), endLine).join("") ?? null;
    },
    writeBinaryFile: (options) => write(options, options.content),
    writeFile: async (options) => write(options, await buffer(options.content as never)),
    writeTextFile: async (options) => write(options, Buffer.from(options.content, encodingOf(options.encoding))),
  } satisfies Partial<AiSdkSandbox>;
}

function pathMethods(session: Session) {
  /** Gives what `command` prints for the path, or null if the path does not pass the test `exists`. */
  const runOn = async ({ path, abortSignal }: PathOptions, exists: string, command: string) => {
    const script = `set -- ${quote(path)}; [[ ${exists} ]] || exit ${ABSENT}; command ${command} -- "$1"`;
    const { stdout, stderr, exitCode, blocked } = await session.bash(script, { cwd: WORKSPACE, signal: abortSignal });
    abortSignal?.throwIfAborted();
    if (exitCode === 0 || exitCode === ABSENT) return exitCode === 0 ? stdout : null;
    throw new SandboxError(blocked ? "BLOCKED" : "INVALID_ARGUMENT", stderr.trim());
  };
  const stat: AiSdkSandbox["stat"] = async (options) => {
    const line = await runOn(options, "-e $1", "stat -L -c '%s %F'");
    if (line === null) return null;
    const type = line.includes("regular") ? "file" : line.includes("directory") ? "directory" : "other";
    return { type, size: Number.parseInt(line, 10) };
  };
  return {
    stat,
    deleteFile: async (options) => (await runOn(options, "-e $1 || -L $1", "rm")) !== null,
    async listDirectory(options) {
      const found = await stat(options);
      if (!found) return null;
      if (found.type !== "directory") throw invalid(`${options.path} is not a directory. Use stat or readFile.`);
      return (await session.listFiles(options.path)).map(({ name, type }) => ({ name, type }));
    },
  } satisfies Partial<AiSdkSandbox>;
}

function nullIfMissing(thrown: unknown): null {
  if (thrown instanceof SandboxError && thrown.code === "NOT_FOUND") return null;
  throw thrown;
}

function encodingOf(name = "utf-8"): BufferEncoding {
  if (Buffer.isEncoding(name)) return name;
  throw invalid(`Unknown encoding ${name}. Use utf-8, utf-16le or latin1.`);
}
