/// <reference types="node" />
/// <reference lib="esnext.disposable" />

import type { AgentOptions, AgentTurn, SessionOptions } from "./types/agent.js";
import type { History, StorageOptions } from "./types/history.js";
import type { ProviderName, ProviderOptions } from "./types/providers.js";
import type { RemoteOptions } from "./types/service.js";
import type { SubAgentOptions, SubAgentTool } from "./types/sub-agent.js";
import type { Transfer } from "./types/transfer.js";
import type { AttachmentOptions, Attachments, WorkspaceMethods } from "./types/workspace.js";

export * from "./types/agent.js";
export * from "./types/browser.js";
export * from "./types/connector.js";
export * from "./types/devices.js";
export * from "./types/history.js";
export * from "./types/providers.js";
export * from "./types/service.js";
export * from "./types/sub-agent.js";
export * from "./types/training.js";
export * from "./types/transfer.js";
export * from "./types/workspace.js";

/** Opens a tenant's home, and creates it if it is new. Opening it again is cheap, and shares its volume. */
export function createTenantHome(options: TenantHomeOptions): Promise<TenantHome>;

/** The same as `home.openSession(id, options)`. */
export function openSession(home: TenantHome, id: string, options?: SessionOptions): Promise<Session>;

/** Defines a command that scripts run like any other. It is trusted, and runs in the host's process. */
export function defineCommand(
  name: string,
  execute: CustomCommand["execute"],
  options?: { description?: string | undefined },
): CustomCommand;

/** The session's `bash` tool. */
export function bash(session: Session): Tools["bash"];
/** The session's `readFile` tool. */
export function readFile(session: Session): Tools["readFile"];
/** The session's `writeFile` tool. */
export function writeFile(session: Session): Tools["writeFile"];

/** Bounds what all tenants' calls and sessions hold together. Default: half of the machine's or container's memory. */
export function setProcessMemoryLimit(bytes: number): void;

/** What all tenants hold at this moment. */
export function processUsage(): ProcessUsage;

export interface ProcessUsage {
  /** Running calls' memory past their first 2 MiB, and sessions' variables and scratch files. */
  memoryBytes: number;
  memoryLimitBytes: number;
  runningCalls: number;
}

export interface TenantHomeOptions extends AgentOptions, StorageOptions {
  /** Any non-empty string of up to 200 bytes. Distinct ids never share a volume. */
  tenantId: string;
  /** Volumes go in `<dataDir>/tenants`. Default `./data`. */
  dataDir?: string | undefined;
  /** Names the volume's file itself. `":memory:"` keeps nothing. */
  volumePath?: string | undefined;
  /** Seeds `/workspace`, by relative path. A file that exists is never overwritten. */
  workspaceFiles?: Readonly<Record<string, string | Uint8Array>> | undefined;
  /** `false` gives no shell and no tools. */
  sandbox?: boolean | SandboxOptions | undefined;
  /** The same API, served by `tenantbox serve`. The volume is then the service's, so give no `dataDir`. */
  remote?: RemoteOptions | undefined;
  attachments?: AttachmentOptions | undefined;
  /** Older records are dropped, and a `checkpoint` record keeps the chain whole. Default: all are kept. */
  audit?: { keepRecords?: number | undefined; keepMs?: number | undefined } | undefined;
  /** Gets each record of this handle's calls, in order, once it is stored and before its call resolves. */
  onAudit?: ((record: AuditRecord) => unknown) | undefined;
}

export interface SandboxOptions {
  /** Where scripts run. Default "virtual": in this process. */
  provider?: ProviderName | ProviderOptions | undefined;
  /** For a provider with a real OS. Default "none", apart from `allowedHosts`. */
  network?: "none" | "open" | undefined;
  /** For a provider with a real OS: what stays in the machine, as globs. It replaces `node_modules` and its like. */
  syncExclude?: readonly string[] | undefined;
  /** For a provider with a real OS: adds the `sub_claude_agent` tool. */
  subAgent?: SubAgentOptions | undefined;
  /** Variables for every session. The host's environment is never visible. */
  env?: Variables | undefined;
  /** Shown as `***REDACTED***` wherever text leaves the sandbox. Empty and undefined entries are ignored. */
  secrets?: readonly (string | undefined)[] | undefined;
  /** Adds `js-exec` and `node`. `bootstrap` is code that runs before each script. Off by default. */
  javascript?: boolean | { bootstrap?: string | undefined } | undefined;
  /** Adds `python3` and `python`. Off by default. */
  python?: boolean | undefined;
  /** They win over a built-in command of the same name. */
  customCommands?: readonly CustomCommand[] | undefined;
  /** Names, `*.example.com` or `host:port`; without a port, 80 and 443. Without any, `curl` and `wget` are absent. */
  allowedHosts?: readonly string[] | undefined;
  /** Default GET and HEAD. */
  allowedMethods?: readonly string[] | undefined;
  /** Host to headers. They are added outside the sandbox, so a script uses a key that it cannot read. */
  credentials?: Readonly<Record<string, Readonly<Record<string, string>>>> | undefined;
  /** Lets an allowed name resolve to a loopback, private or link-local address. */
  allowPrivateAddresses?: boolean | undefined;
  /** Certificate authorities in PEM format, to trust beside Mozilla's. */
  trustedCertificates?: readonly (string | Uint8Array)[] | undefined;
  limits?: Limits | undefined;
  /** Names of programs, builtins or custom commands that may not run. */
  blockedCommands?: readonly string[] | undefined;
  /** Tried on the script, and on each command once it is expanded. A string is a regular expression's source. */
  blockedPatterns?: readonly (string | RegExp)[] | undefined;
  /** More files that cannot be read, as globs with `*`, `?` and `**`. A relative path starts at `/workspace`. */
  protectedPaths?: readonly string[] | undefined;
  /** Files that can be read after all. They win over the defaults and over `protectedPaths`. */
  unprotectedPaths?: readonly string[] | undefined;
  /** Asked before each of `approveCommands` runs. The wait counts towards the call's timeout. */
  approve?: Approve | undefined;
  /** Default: every command, builtins too. */
  approveCommands?: readonly string[] | undefined;
}

/** Anything but `true` or `{ allow: true }` blocks the call, a throw too. The model is told the reason. */
export type Approve = (request: ApprovalRequest) => Decision | Promise<Decision>;
export type Decision = boolean | { allow: boolean; reason?: string | undefined };

/** Expanded, and redacted. */
export interface ApprovalRequest {
  command: string;
  args: string[];
  /** The command on one line, to show to a person: quoted, with invisible characters spelled out. */
  display: string;
  cwd: string;
  tenantId: string;
  sessionId: string;
  /** Aborted if the call ends first. */
  signal: AbortSignal;
}

export type Variables = Readonly<Record<string, string | undefined>>;

export interface Limits {
  /** For a call that names none. Default 30,000. */
  timeoutMs?: number | undefined;
  /** The most that a model may ask for through the `bash` tool. Default 300,000. */
  maxTimeoutMs?: number | undefined;
  /** For one call. Default 512 MiB. */
  memoryBytes?: number | undefined;
  /** For each of stdout and stderr. Default 1 MiB. */
  outputBytes?: number | undefined;
  /** For `/workspace`. Default 1 GiB. */
  volumeBytes?: number | undefined;
  /** Default 1 MiB. */
  readFileBytes?: number | undefined;
  /** Default 10 MiB. */
  writeFileBytes?: number | undefined;
  /** For one HTTP request, to the end of its response. Default 120,000. */
  requestTimeoutMs?: number | undefined;
  /** For the body of one HTTP request. Default 32 MiB. */
  requestBytes?: number | undefined;
  /** For the body of one HTTP response, both as sent and as decompressed. Default 100 MiB. */
  responseBytes?: number | undefined;
  /** How long a session or a home goes unused before it gives its memory back. Default 30 minutes. */
  idleMs?: number | undefined;
  /** For one attachment. Default 100 MiB. */
  attachmentBytes?: number | undefined;
  /** For one run of the sub-agent. Default 30 minutes. */
  subAgentTimeoutMs?: number | undefined;
}

export interface TenantHome extends History, Transfer, AsyncDisposable {
  readonly tenantId: string;
  /** Opens a session, or resumes the one with this id. */
  openSession(id: string, options?: SessionOptions): Promise<Session>;
  readonly audit: Audit;
  /** The host's own access to `/workspace`: no guard, no redaction and no audit. */
  readonly volume: Volume;
  readonly attachments: Attachments;
  /** Closes this handle and its sessions. Calls already made get a second to end, and are then aborted. */
  close(): Promise<void>;
}

/** A relative path starts at `/workspace`. */
export interface FileMethods {
  readFile(path: string): Promise<string>;
  readFileBytes(path: string): Promise<Buffer>;
  /** Creates the folders above the file. */
  writeFile(path: string, content: string | Uint8Array): Promise<void>;
  /** Each folder comes before its content. `depth` is 1 by default, and may be `Infinity`. */
  listFiles(path?: string, options?: { depth?: number | undefined }): Promise<FileEntry[]>;
}

export interface FileEntry {
  /** Absolute. */
  path: string;
  name: string;
  type: "file" | "directory" | "symlink" | "other";
  size: number;
  /** Permission bits, such as `0o644`. */
  mode: number;
  /** Milliseconds since the Unix epoch. */
  modifiedAt: number;
}

export interface Volume extends FileMethods {
  /** Removes a file, or a folder with all that is in it. */
  remove(path: string): Promise<void>;
  usage(): Promise<{ usedBytes: number; totalBytes: number; inodes: number }>;
}

/** Calls in one session run in order. What they return is redacted. */
export interface Session extends FileMethods, WorkspaceMethods, AgentTurn, AsyncDisposable {
  readonly id: string;
  /** Resolves whatever the script does. Timed out: exit 124. Blocked: 126. Aborted: 130. Over its memory: 137. */
  bash(command: string, options?: BashOptions): Promise<BashResult>;
  /** Where the next call will start, once those already made have ended. */
  cwd(): Promise<string>;
  /** For the AI SDK's `tools`. With `sandbox: false` it is empty. */
  readonly tools: Tools;
  /** Calls already made get a second to end, and are then aborted. */
  close(): Promise<void>;
}

export interface ExecOptions {
  /** For this call alone. A relative path starts at `/workspace`. */
  cwd?: string | undefined;
  /** For this call alone. */
  env?: Variables | undefined;
  stdin?: string | Uint8Array | undefined;
}

export interface BashOptions extends Omit<ExecOptions, "stdin"> {
  /** A stream is read while the script runs, and closed when it ends. If it fails, the call is aborted and rejects. */
  stdin?: ExecOptions["stdin"] | AsyncIterable<string | Uint8Array>;
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
  /** Gets the result's `stdout` and `stderr` as they come. */
  onOutput?: ((chunk: OutputChunk) => void) | undefined;
  /** In place of `onOutput`, for output that may not be text. It is redacted and cut like the result's. */
  onOutputBytes?: ((chunk: { stream: OutputChunk["stream"]; bytes: Buffer }) => void) | undefined;
}

export interface OutputChunk {
  stream: "stdout" | "stderr";
  text: string;
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  exitCode: number;
  /** Whether a stream was cut at `outputBytes`. */
  truncated: boolean;
}

export interface BashResult extends ExecResult {
  durationMs: number;
  timedOut: boolean;
  blocked?: { category: "destructive" | "credential" | "network" | "policy"; reason: string };
  changes: FileChange[];
  /** Set if the call changed more paths than `changes` lists. */
  changesTruncated?: true;
  /** On a real machine: files that this call overwrote after another had changed them. History has the other version. */
  conflicts?: string[];
}

export interface FileChange {
  /** Absolute, under `/workspace`. */
  path: string;
  kind: "created" | "modified" | "deleted";
}

export interface Audit {
  list(filter?: AuditFilter): Promise<AuditRecord[]>;
  /** Every matching record as a line of JSON, oldest first. It can be piped to a stream. */
  export(filter?: Omit<AuditFilter, "limit" | "order">): AsyncIterable<string>;
  /** Checks the chain of hashes. `includes` is an earlier `head`, which also finds a log that was cut or rewritten. */
  verify(options?: { includes?: string | undefined }): Promise<{ ok: boolean; records: number; head: string }>;
}

export interface AuditFilter {
  sessionId?: string | undefined;
  kind?: string | readonly string[] | undefined;
  /** A `seq`. */
  before?: number | undefined;
  /** Milliseconds since the Unix epoch. `since` is included, and `until` is not. */
  since?: number | undefined;
  until?: number | undefined;
  /** Which come first. Default "oldest". */
  order?: "oldest" | "newest" | undefined;
  /** A `seq`. */
  after?: number | undefined;
  /** Default 1,000. */
  limit?: number | undefined;
}

export interface AuditRecord {
  seq: number;
  /** Milliseconds since the Unix epoch. */
  createdAt: number;
  tenantId: string;
  sessionId: string;
  kind:
    | "bash"
    | "readFile"
    | "writeFile"
    | "editFile"
    | "upload"
    | "download"
    | "guardrail_block"
    | "network"
    | "command"
    | "tool"
    | "provider_tool"
    | "sync"
    | "approval"
    | "checkpoint"
    | "sync"
    | (string & {});
  /** The HTTP method of a `network` record. */
  method?: string;
  /** The command, the path or the URL, redacted. */
  subject: string;
  exitCode?: number;
  durationMs?: number;
  /** Why it was blocked, or why a read or a write failed. */
  reason?: string;
  changes?: FileChange[];
  hash: string;
}

export interface CustomCommand {
  readonly name: string;
  /** Shown to the model, in the `bash` tool's description. */
  readonly description: string | undefined;
  /** A throw becomes exit 1 and a redacted message. */
  readonly execute: (args: string[], ctx: CommandContext) => CommandReturn | Promise<CommandReturn>;
}

// biome-ignore lint/suspicious/noConfusingVoidType: a callback with no return statement has to fit.
export type CommandReturn = CommandResult | void;

export interface CommandResult {
  stdout?: string | Uint8Array | undefined;
  stderr?: string | Uint8Array | undefined;
  exitCode?: number | undefined;
}

/** What it reads is guarded but not redacted. Once the command has ended, its methods reject with `CLOSED`. */
export interface CommandContext {
  readonly cwd: string;
  /** The exported variables. */
  readonly env: Readonly<Record<string, string>>;
  /** Aborted if the script is stopped before the command has returned. */
  readonly signal: AbortSignal;
  readonly tenantId: string;
  readonly sessionId: string;
  readonly fs: FileMethods;
  /** Runs a script as a child of the command, within the same call's limits. */
  exec(command: string, options?: ExecOptions): Promise<ExecResult>;
  /** Read only on demand. */
  readonly stdin: CommandInput;
}

export interface CommandInput extends AsyncIterable<Buffer> {
  text(): Promise<string>;
  bytes(): Promise<Buffer>;
}

export type Tools = {
  bash: Tool<{ command: string; timeout?: number }, { stdout: string; stderr: string; exitCode: number }>;
  readFile: Tool<{ path: string; offset?: number; limit?: number }, { content: string }>;
  writeFile: Tool<{ path: string; content: string }, { success: true }>;
  /** With `sandbox.subAgent`. */
  sub_claude_agent?: SubAgentTool;
};

export interface Tool<Input, Output> {
  description: string;
  inputSchema: InputSchema<Input>;
  /** A failure is returned, not thrown. */
  execute(input: Input, options?: { abortSignal?: AbortSignal | undefined }): Promise<Output | { error: string }>;
}

/** A Standard Schema that also gives its JSON Schema. */
export interface InputSchema<Input> {
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: string;
    readonly types?: { readonly input: Input; readonly output: Input };
    validate(value: unknown): { value: Input; issues?: undefined } | { issues: { message: string }[] };
    readonly jsonSchema: { input(): Record<string, unknown>; output(): Record<string, unknown> };
  };
}

/** Its message names the cause and the cure. */
export class SandboxError extends Error {
  constructor(code: SandboxErrorCode, message: string, options?: { cause?: unknown });
  readonly code: SandboxErrorCode;
}

export type SandboxErrorCode =
  | "INVALID_ARGUMENT"
  | "BLOCKED"
  | "NOT_FOUND"
  | "PERMISSION_DENIED"
  | "TOO_LARGE"
  | "QUOTA_EXCEEDED"
  | "TIMEOUT"
  | "CLOSED"
  | "VOLUME_LOCKED"
  | "VOLUME_CORRUPT"
  | "VOLUME_TOO_NEW"
  | "UNSUPPORTED"
  | "UNAUTHORIZED"
  | "PROVIDER_NOT_CONFIGURED"
  | "PROVIDER_UNREACHABLE"
  | "IMAGE_NOT_FOUND"
  | "SANDBOX_NOT_FOUND"
  | "RESOURCE_LIMIT";
