import type { FileEntry, Session } from "../../index.js";

/** For the `experimental_sandbox` option of AI SDK 7. */
export function aiSdkSandbox(session: Session): AiSdkSandbox;
/** For `createBashTool({ sandbox })`. */
export function bashToolSandbox(session: Session): BashToolSandbox;

export interface CommandOutput {
  stdout: string;
  stderr: string;
  exitCode: number;
}

/** bash-tool's `Sandbox`. */
export interface BashToolSandbox {
  executeCommand(command: string): Promise<CommandOutput>;
  readFile(path: string): Promise<string>;
  writeFiles(files: { path: string; content: string | Uint8Array }[]): Promise<void>;
}

/** The SDK's `Experimental_SandboxSession`. A path that does not exist gives `null`. */
export interface AiSdkSandbox {
  readonly description: string;
  run(
    options: ProcessOptions & { maxOutputLength?: number },
  ): Promise<CommandOutput & { stdoutLength?: number; stderrLength?: number }>;
  /** It is refused: a script's stdin cannot be left open. */
  spawn(options: ProcessOptions & { stdin: true }): Promise<never>;
  /** The session's other calls wait until the script has ended. */
  spawn(options: ProcessOptions & { stdin?: boolean }): Promise<SpawnedScript>;
  readFile(options: PathOptions): Promise<ReadableStream<Uint8Array> | null>;
  readBinaryFile(options: PathOptions): Promise<Uint8Array | null>;
  readTextFile(
    options: PathOptions & { encoding?: string; startLine?: number; endLine?: number },
  ): Promise<string | null>;
  writeFile(options: PathOptions & { content: ReadableStream<Uint8Array> }): Promise<void>;
  writeBinaryFile(options: PathOptions & { content: Uint8Array }): Promise<void>;
  writeTextFile(options: PathOptions & { content: string; encoding?: string }): Promise<void>;
  stat(options: PathOptions): Promise<{ type: "file" | "directory" | "other"; size: number } | null>;
  listDirectory(options: PathOptions): Promise<Pick<FileEntry, "name" | "type">[] | null>;
  /** Gives `false` if there was no such file. */
  deleteFile(options: PathOptions): Promise<boolean>;
}

export interface PathOptions {
  path: string;
  abortSignal?: AbortSignal;
}

export interface ProcessOptions {
  command: string;
  /** Default `/workspace`. */
  workingDirectory?: string;
  env?: Record<string, string>;
  abortSignal?: AbortSignal;
}

export interface SpawnedScript {
  readonly stdout: ReadableStream<Uint8Array>;
  readonly stderr: ReadableStream<Uint8Array>;
  wait(): Promise<{ exitCode: number }>;
  kill(): Promise<void>;
}
