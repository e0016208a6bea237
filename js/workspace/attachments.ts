// A home's attachments, on the host's store or the volume's.
import { randomBytes } from "node:crypto";
import type { Attachment, AttachmentStore, Attachments } from "../../index.js";
import { invalid, SandboxError } from "../error.js";
import type { HomeHandle } from "../native.js";
import { request } from "../requests.js";
import type { Setting } from "../session.js";
import { untilAborted } from "../signal.js";
import { guessMimeType } from "./mime.js";

const ID = /^[0-9a-f]{32}$/;
const MIME_TYPE = /^[\w!#$&^.+-]{1,127}\/[\w!#$&^.+-]{1,127}(;[ -~]{0,127})?$/;
const MOST_NAME_BYTES = 255;
const STORE_METHODS = ["put", "get", "list", "delete"] as const;

interface Options {
  store: AttachmentStore | undefined;
  basePath: string;
}

export function readAttachmentOptions(options: unknown): Options {
  if (typeof (options ?? {}) !== "object") throw invalid("attachments must be an object.");
  const { store, basePath = "/api/attachments", ...rest } = (options ?? {}) as Partial<Options>;
  const [unknown] = Object.keys(rest);
  if (unknown) throw invalid(`Unknown option attachments.${unknown}. Use one of: store, basePath.`);
  if (typeof basePath !== "string") throw invalid("attachments.basePath must be a string.");
  const missing = store === undefined ? undefined : STORE_METHODS.find((name) => typeof store?.[name] !== "function");
  if (missing) throw invalid(`attachments.store must have the method ${missing}.`);
  return { store, basePath: basePath.replace(/\/+$/, "") };
}

export function createAttachments(
  handle: HomeHandle,
  options: Options,
  setting: Pick<Setting, "tenantId" | "closing" | "limits">,
): Attachments {
  const { tenantId, closing } = setting;
  const store = options.store ?? volumeStore(handle);
  const maxBytes = setting.limits.attachmentBytes;
  const link = (attachment: Attachment) => ({
    ...attachment,
    downloadUrl: `${options.basePath}/${attachment.id}/download`,
  });
  const use = async <T>(work: () => Promise<T>, signal?: AbortSignal) => {
    closing.throwIfAborted();
    return untilAborted(work, signal);
  };
  return {
    maxBytes,
    async add(filename, content, { mimeType, signal } = {}) {
      const bytes = toBuffer(content);
      if (bytes.length > maxBytes) throw tooLarge(maxBytes);
      const attachment = describe(filename, mimeType, bytes.length);
      await use(() => store.put(tenantId, attachment, bytes, { signal }), signal);
      return link(attachment);
    },
    async get(idOrUrl, { signal } = {}) {
      const id = idIn(idOrUrl);
      const found = await use(async () => id && store.get(tenantId, id, { signal }), signal);
      return found ? { attachment: link(found.attachment), content: toBuffer(found.content) } : undefined;
    },
    list: async () => (await use(() => store.list(tenantId))).map(link),
    async delete(idOrUrl) {
      const id = idIn(idOrUrl);
      if (id) await use(() => store.delete(tenantId, id));
    },
  };
}

export function tooLarge(maxBytes: number): SandboxError {
  const cure = "Compress or split it, or raise sandbox.limits.attachmentBytes.";
  return new SandboxError("TOO_LARGE", `An attachment may have at most ${maxBytes} bytes. ${cure}`);
}

function describe(filename: string, mimeType: string | undefined, size: number): Attachment {
  if (typeof filename !== "string") throw invalid("filename must be a string.");
  // Only its last part is kept, and nothing that would end a header or mislead the eye.
  const name = filename
    .toWellFormed()
    .replace(/^.*[/\\]/s, "")
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, "_");
  if (/^\.{0,2}$/.test(name) || Buffer.byteLength(name) > MOST_NAME_BYTES) {
    throw invalid(`filename must be a file's name, of at most ${MOST_NAME_BYTES} bytes.`);
  }
  if (mimeType !== undefined && !MIME_TYPE.test(mimeType)) throw invalid("mimeType must be a type such as text/csv.");
  const id = randomBytes(16).toString("hex");
  return { id, filename: name, mimeType: mimeType ?? guessMimeType(name), size, createdAt: Date.now() };
}

/** A store is asked only for a well-formed id, so it can use one as a key or a path. */
function idIn(idOrUrl: string): string | undefined {
  if (typeof idOrUrl !== "string") throw invalid("An attachment's id or URL must be a string.");
  const id = /\/([^/]{32})\/download\/?(?:[?#]|$)/.exec(idOrUrl.trim())?.[1] ?? idOrUrl.trim();
  return ID.test(id) ? id : undefined;
}

function toBuffer(content: string | Uint8Array): Buffer {
  if (typeof content === "string") return Buffer.from(content);
  if (!ArrayBuffer.isView(content)) throw invalid("content must be a string or a Uint8Array.");
  return Buffer.from(content.buffer, content.byteOffset, content.byteLength);
}

function volumeStore(handle: HomeHandle): AttachmentStore {
  return {
    put: (_, attachment, content) => request((number) => handle.putAttachment(number, attachment, content)),
    async get(_, id) {
      const found = await request<[Attachment, Buffer] | undefined>((number) => handle.getAttachment(number, id));
      return found && { attachment: found[0], content: found[1] };
    },
    list: () => request((number) => handle.listAttachments(number)),
    delete: (_, id) => request((number) => handle.deleteAttachment(number, id)),
  };
}
