// What the server and the page say to each other.

export const BASE = "/code-runner";
export const WORKSPACE = "/workspace";

export const MAX_TEXT_BYTES = 256 * 2 ** 10;
export const MAX_UPLOAD_BYTES = 25 * 2 ** 20;
export const RUN_TIMEOUT_MS = 60_000;

export const TENANT_ID = /^[a-z0-9][a-z0-9_-]{0,39}$/;
export const TENANT_ID_RULE = "Use up to 40 lower-case letters, digits, - and _, and start with a letter or a digit.";

export const LANGUAGES = ["bash", "javascript", "python"] as const;
export type Language = (typeof LANGUAGES)[number];

export interface Script {
  language: Language;
  code: string;
}

export interface AppInfo {
  tenants: string[];
  /** The chat's model, if there is one. */
  model?: string;
}

export interface Failure {
  code: string;
  message: string;
}

export interface Change {
  path: string;
  kind: "created" | "modified" | "deleted";
}

/** The start of a list that may be too long to show. */
export interface Some<Item> {
  items: Item[];
  total: number;
}

/** The start of a text that may be too long to show. */
export interface Excerpt {
  text: string;
  isCut: boolean;
}

/** A job answers with a line of JSON for each event. `id` is what stops it. */
export type JobEvent<Event> = { type: "started"; id: string } | { type: "failed"; message: string } | Event;

export interface Chunk {
  stream: "stdout" | "stderr";
  text: string;
}

export interface RunResult {
  exitCode: number;
  durationMs: number;
  ending: "exited" | "blocked" | "timedOut" | "stopped";
  truncated: boolean;
  changes: Some<Change>;
}

export type RunEvent = ({ type: "output" } & Chunk) | { type: "finished"; result: RunResult };

export type ChatEvent =
  | { type: "user"; text: string }
  | { type: "text"; text: string }
  | { type: "toolCall"; id: string; tool: string; input: unknown }
  | { type: "toolResult"; id: string; output: unknown }
  | { type: "error"; text: string }
  | { type: "notice"; text: string };

export interface Entry {
  path: string;
  name: string;
  type: "file" | "directory" | "symlink" | "other";
  size: number;
}

export interface Usage {
  usedBytes: number;
  totalBytes: number;
}

export type Preview = { size: number } & (
  | ({ type: "text" } & Excerpt)
  | { type: "image"; dataUrl: string }
  | { type: "binary" }
);

export interface Call {
  seq: number;
  createdAt: number;
  /** The kind of the audit record. */
  kind: string;
  byAgent: boolean;
  language?: Language;
  subject: Excerpt;
  exitCode?: number;
  durationMs?: number;
  isBlocked: boolean;
  /** Why it was blocked, or why it failed. */
  reason?: string;
  changes: Some<Change>;
  /** The `seq` of the call that this one took back. */
  undoes?: number;
  hash: string;
}

export interface TimelinePage {
  /** Newest first. */
  calls: Call[];
  /** The `before` of the next page, if there is one. */
  next?: number;
}

export interface Chain {
  ok: boolean;
  records: number;
  head: string;
}
