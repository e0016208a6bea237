// Loads the addon, and describes the classes of src/binding. The addon checks every `unknown` itself.
import { existsSync } from "node:fs";
import { totalmem } from "node:os";
import { join } from "node:path";
import type { Attachment, FileMethods, Limits, ProcessUsage } from "../index.js";
import type { AuditEngine } from "./audit.js";
import type { ServiceEngine } from "./cli/serve/native.js";
import { messageOf, SandboxError } from "./error.js";
import type { HistoryHandle } from "./history.js";
import type { RemoteEngine } from "./remote/home.js";
import type { TransferEngine, TransferHandle } from "./transfer.js";

export type EventKind =
  "resolve" | "reject" | "output" | "input" | "startCommand" | "stopCommand" | "progress" | "audit" | "startup";
export type Dispatch = (request: number, kind: EventKind, payload: never) => void;
export type FileMethod = keyof FileMethods | "editFile" | "upload" | "download";

export interface Engine extends AuditEngine, RemoteEngine, ServiceEngine, TransferEngine {
  commandNames(): string[];
  openHome(request: number, options: unknown): void;
  setMemoryLimit(bytes: number): void;
  processUsage(): ProcessUsage;
  abort(request: number): void;
  feedStdin(request: number, piece: string | Uint8Array): void;
  commandStdin(request: number, command: number, toEnd: boolean): void;
  commandFiles(request: number, command: number, method: FileMethod, path: unknown, second: unknown): void;
  commandExec(request: number, command: number, script: unknown, options: unknown): void;
  commandReturned(command: number, result: unknown): void;
  commandThrew(command: number, message: string): void;
}

export interface HomeHandle extends HistoryHandle, TransferHandle {
  describe(): Description;
  openSession(request: number, id: unknown): void;
  redact(text: string): string;
  listAudit(request: number, filter: unknown): void;
  verifyAudit(request: number, options: unknown): void;
  files(request: number, method: FileMethod, path: unknown, second: unknown): void;
  remove(request: number, path: unknown): void;
  usage(request: number): void;
  putAttachment(request: number, attachment: Attachment, content: Buffer): void;
  getAttachment(request: number, id: string): void;
  listAttachments(request: number): void;
  deleteAttachment(request: number, id: string): void;
  close(request: number): void;
}

export interface SessionHandle {
  /** Settles once the audit has the record, so run the tool after it. */
  recordTool(request: number, name: string, inputJson: string): void;
  /** Resolves to the JSON of an MCP tool's result. */
  callProviderTool(request: number, name: string, argumentsJson: string): void;
  bash(request: number, command: unknown, options: unknown, isAborted: boolean, streamsInput: boolean): void;
  cwd(request: number): void;
  files(request: number, method: FileMethod, path: unknown, second: unknown): void;
  close(request: number): void;
}

export interface Description {
  hasShell: boolean;
  hasSecrets: boolean;
  network?: { commands: string[]; hosts: string[]; methods: string[]; hasCredentials: boolean };
  /** Absent on the virtual provider. */
  machine?: Machine;
  guestCommands: string[];
  guestNotes: string[];
  limits: Record<keyof Limits, number>;
}

export interface Machine {
  provider: string;
  isRoot: boolean;
  isNetworkOpen: boolean;
  hasProxy: boolean;
  excludes: string[];
}

/** Text for `onOutput`, and bytes for `onOutputBytes`. */
export interface Chunk {
  stream: "stdout" | "stderr";
  content: string | Buffer;
}

export interface Invocation {
  name: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

/** The name that napi-rs gives this platform's package. */
function platformPackage(): string {
  const base = `tenantbox-${process.platform}-${process.arch}`;
  if (process.platform !== "linux") return process.platform === "win32" ? `${base}-msvc` : base;
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return `${base}-${header.glibcVersionRuntime ? "gnu" : "musl"}`;
}

export function loadEngine(dispatch: Dispatch): Engine {
  const packageFolder = join(__dirname, "..");
  const built = join(packageFolder, "tenantbox.node");
  const source = existsSync(built) ? built : platformPackage();
  try {
    const addon: { Engine: new (dispatch: Dispatch, packageFolder: string, machineBytes: number) => Engine } = require(
      source,
    );
    return new addon.Engine(dispatch, packageFolder, Math.min(totalmem(), process.constrainedMemory() || Infinity));
  } catch (cause) {
    const cure =
      "Keep tenantbox out of your bundle, or build it for this platform with `npm run build`, which needs Rust.";
    const message = `tenantbox could not load its addon from ${source}: ${messageOf(cause)}\n${cure}`;
    throw new SandboxError("UNSUPPORTED", message, { cause });
  }
}
