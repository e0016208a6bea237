import type { InputSchema, Session, ToolSource, Variables } from "../../index.js";

/** For an `Agent`'s `tools`. */
export function mastraTools(source: ToolSource): Record<string, MastraTool>;
/** For `new Workspace({ sandbox })`. Closing the session is left to you. */
export function mastraSandbox(session: Session): MastraSandbox;

/** Mastra's `ToolAction`. */
export interface MastraTool {
  id: string;
  description: string;
  inputSchema: InputSchema<unknown>;
  execute(input: unknown, context?: { abortSignal?: AbortSignal | undefined }): Promise<unknown>;
  /** Shows the model a result's `image` as an image. */
  toModelOutput(output: unknown): unknown;
  requireApproval?: (input: unknown) => Promise<boolean>;
}

/** Mastra's `WorkspaceSandbox`. */
export interface MastraSandbox {
  readonly id: string;
  readonly name: string;
  readonly provider: string;
  readonly supportsCheckpoints: false;
  status: "running";
  snapshot(): Promise<void>;
  getInstructions(): string;
  /** `command` is a script, and each of `args` is added to it as one word. */
  executeCommand(command: string, args?: string[], options?: MastraCommandOptions): Promise<MastraCommandResult>;
  writeFiles(files: { path: string; content: string | Uint8Array; mode?: number | undefined }[]): Promise<void>;
}

export interface MastraCommandOptions {
  cwd?: string | undefined;
  env?: Variables | undefined;
  /** In milliseconds, up to `maxTimeoutMs`. */
  timeout?: number | undefined;
  abortSignal?: AbortSignal | undefined;
  onStdout?: ((text: string) => void) | undefined;
  onStderr?: ((text: string) => void) | undefined;
}

export interface MastraCommandResult {
  success: boolean;
  exitCode: number;
  stdout: string;
  stderr: string;
  executionTimeMs: number;
  timedOut: boolean;
  killed: boolean;
}
