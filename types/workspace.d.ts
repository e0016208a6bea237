import type { IncomingMessage, ServerResponse } from "node:http";
import type { InputSchema, Session, TenantHome } from "../index.js";

/** A file that passes between a tenant's sandbox and its user. */
export interface Attachment {
  /** Random, and known only to its own tenant. */
  id: string;
  filename: string;
  mimeType: string;
  size: number;
  /** Milliseconds since the Unix epoch. */
  createdAt: number;
}

export interface LinkedAttachment extends Attachment {
  /** `<basePath>/<id>/download`. */
  downloadUrl: string;
}

export interface AttachmentOptions {
  /** Default: the tenant's volume, where attachments may take as much as `volumeBytes` again. */
  store?: AttachmentStore | undefined;
  /** What each `downloadUrl` starts with: a path or a URL. Default `/api/attachments`. */
  basePath?: string | undefined;
}

/** Keeps attachments for any number of tenants, each apart from the others. */
export interface AttachmentStore {
  put(tenantId: string, attachment: Attachment, content: Buffer, options: Abortable): Promise<void>;
  get(tenantId: string, id: string, options: Abortable): Promise<StoredAttachment | undefined>;
  list(tenantId: string): Promise<Attachment[]>;
  delete(tenantId: string, id: string): Promise<void>;
}

export interface StoredAttachment {
  attachment: Attachment;
  content: Uint8Array;
}

export interface Abortable {
  signal?: AbortSignal | undefined;
}

/** The host's own access: no guard, no redaction and no audit. */
export interface Attachments {
  /** Stores what a user sent. Give its `downloadUrl` to the model. The type is guessed from the name by default. */
  add(
    filename: string,
    content: string | Uint8Array,
    options?: Abortable & { mimeType?: string | undefined },
  ): Promise<LinkedAttachment>;
  /** Takes an id or a `downloadUrl`. */
  get(id: string, options?: Abortable): Promise<{ attachment: LinkedAttachment; content: Buffer } | undefined>;
  list(): Promise<LinkedAttachment[]>;
  delete(id: string): Promise<void>;
  /** The most that one may have: `limits.attachmentBytes`. */
  readonly maxBytes: number;
}

export interface WorkspaceMethods {
  /** Fails, and changes nothing, unless `oldText` is in the file exactly once. */
  editFile(path: string, oldText: string, newText: string): Promise<void>;
  /** Copies a file out of the sandbox. One that is protected, or holds one of the `secrets`, is refused. */
  uploadAttachment(path: string, options?: Abortable): Promise<LinkedAttachment>;
  /** Copies one of the tenant's attachments into the sandbox. Takes an id or a `downloadUrl`. */
  downloadAttachment(id: string, path: string, options?: Abortable): Promise<{ path: string; size: number }>;
}

/** Says whose attachments a request may reach. Nothing means 401. */
export type Authorize<R> = (request: R) => TenantHome | undefined | null | Promise<TenantHome | undefined | null>;

/** Serves `GET …/<id>/download`, and takes a `POST` whose body is a file, named by the header `X-Filename`. */
export function attachmentHandler(authorize: Authorize<Request>): (request: Request) => Promise<Response>;

/** The same for `node:http` and Express. A failure of `authorize` or the store goes to `next`, or is a 500. */
export function nodeAttachmentHandler<R extends IncomingMessage>(
  authorize: Authorize<R>,
): (request: R, response: ServerResponse, next?: (error: unknown) => void) => Promise<void>;

/** Tools for apps that exchange files with their users. Use them in place of `session.tools`. */
export function workspaceTools(session: Session): WorkspaceTools;

export type WorkspaceTools = {
  exec: WorkspaceTool<{ command: string; working_dir?: string; timeout?: number }, ExecOutput, Partial<ExecOutput>>;
  list_files: WorkspaceTool<{ path: string; depth?: number }, { files: ListedFile[]; note?: string }>;
  read_file: WorkspaceTool<{ file_path: string }, { content: string; format: "text" | "bytes"; file_size: number }>;
  write_file: WorkspaceTool<
    { file_path: string; content: string; format?: "text" | "bytes"; create_dirs?: boolean },
    { file_path: string; file_size: number }
  >;
  edit_file: WorkspaceTool<{ file_path: string; old_text: string; new_text: string }, { file_path: string }>;
  upload_attachment: WorkspaceTool<
    { file_path: string; timeout_seconds?: number },
    { attachment_id: string; filename: string; file_size: number; mime_type: string; download_url: string }
  >;
  download_attachment: WorkspaceTool<
    { attachment_url: string; save_path: string; timeout_seconds?: number },
    { file_path: string; file_size: number }
  >;
};

export interface WorkspaceTool<Input, Output, Failure = object> {
  description: string;
  inputSchema: InputSchema<Input>;
  /** A failure is returned, not thrown, and its `error` says what to do. */
  execute(
    input: Input,
    options?: { abortSignal?: AbortSignal | undefined },
  ): Promise<({ success: true } & Output) | ({ success: false; error: string } & Failure)>;
}

export interface ExecOutput {
  stdout: string;
  stderr: string;
  exit_code: number;
}

export interface ListedFile {
  name: string;
  path: string;
  type: "file" | "directory" | "symlink" | "other";
  size: number;
  /** As `ls -l` shows them, such as `rw-r--r--`. */
  permissions: string;
  /** ISO 8601. */
  modified_at: string;
}
