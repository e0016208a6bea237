// A session's edits, and its way to and from the attachments.
import { posix } from "node:path";
import type { WorkspaceMethods } from "../../index.js";
import { SandboxError } from "../error.js";
import type { SessionHandle } from "../native.js";
import { request } from "../requests.js";
import type { Setting } from "../session.js";
import { untilAborted } from "../signal.js";

export function workspaceMethods(handle: SessionHandle, setting: Setting): WorkspaceMethods {
  const { attachments } = setting;
  return {
    editFile: (path, oldText, newText) => request((id) => handle.files(id, "editFile", path, { oldText, newText })),
    async uploadAttachment(path, options) {
      const read = () => request<Buffer>((id) => handle.files(id, "upload", path, undefined));
      const content = await untilAborted(read, options?.signal);
      return attachments.add(setting.redact(posix.basename(path)), content, options);
    },
    async downloadAttachment(idOrUrl, path, options) {
      const found = await attachments.get(idOrUrl, options);
      if (!found) {
        const cure = "Use a download URL that this conversation gave. Other URLs cannot be fetched this way.";
        throw new SandboxError("NOT_FOUND", `There is no such attachment. ${cure}`);
      }
      await request((id) => handle.files(id, "download", path, found.content));
      return { path: setting.redact(posix.resolve("/workspace", path)), size: found.content.length };
    },
  };
}
