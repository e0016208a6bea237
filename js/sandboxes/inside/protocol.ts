// What the host and this folder say to each other. The folder is copied into the sandbox and runs there, on the
// sandbox's Node.js, so it may import only types from the rest of the package.
import type { SandboxErrorCode } from "../../../index.js";

export type DriverName = "browser" | "gui" | "mobile";

/** What the host sends on stdin. */
export interface Request<Settings = unknown> {
  driver: DriverName;
  settings: Settings;
  /** `prepare`, which finds the programs and is called once on connecting, or a tool's name. */
  method: string;
  /** It has passed the tool's schema. */
  input: object;
  /** `"open"`, or the entries of `allowedHosts`. */
  network: "open" | string[];
  timeoutMs: number;
  /** How many characters of text a reply may have. */
  room: number;
}

export interface Call<Settings = unknown> extends Request<Settings> {
  /** The driver's own, outside the workspace. */
  folder: string;
  /** Where `/workspace` really is. */
  workspace: string;
}

export interface Outcome {
  value: object;
  /** For the host to fetch. */
  image?: { file: string; size: number };
  /** What happened besides, in sentences. */
  notes?: string[];
}

export type Reply = Outcome | { failure: { code: SandboxErrorCode; message: string }; notes?: string[] };

/** In the driver's folder. The session's shell reads it after each call, and so carries its variables. */
export const EXPORTS_FILE = "exports";

export class Failure extends Error {
  constructor(
    readonly code: SandboxErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function failed(thrown: unknown): Reply {
  const code = thrown instanceof Failure ? thrown.code : "PROVIDER_UNREACHABLE";
  return { failure: { code, message: thrown instanceof Error ? thrown.message : String(thrown) } };
}

/** Adds to a reply what the caller must know even if the call has failed. */
export function withNotes(reply: Reply, notes: string[]): Reply {
  return { ...reply, notes: [...notes, ...(reply.notes ?? [])] };
}
