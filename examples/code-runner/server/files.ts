// The file tree. It goes through a session, not `home.volume`, so the guard, redaction and the audit all apply.
import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { z } from "zod";
import { type Entry, MAX_UPLOAD_BYTES, type Preview, type Some, WORKSPACE } from "../shared/protocol.js";
import { excerpt, some } from "./cut.js";
import { type Exchange, HttpError, readBody, readQuery } from "./http.js";
import { quote } from "./script.js";
import type { Tenant } from "./tenants.js";

const MAX_ENTRIES = 500;
const MAX_IMAGE_BYTES = 5 * 2 ** 20;
const MAX_DECODED_BYTES = 2 ** 20;

/** SVG is left out: it can hold scripts, so it is shown as text. */
const IMAGE_TYPES = new Map([
  [".gif", "image/gif"],
  [".jpeg", "image/jpeg"],
  [".jpg", "image/jpeg"],
  [".png", "image/png"],
  [".webp", "image/webp"],
]);

const byName = new Intl.Collator("en", { numeric: true }).compare;

function readPath(exchange: Exchange): string {
  const path = posix.resolve(WORKSPACE, readQuery(exchange, z.object({ path: z.string() })).path);
  if (!`${path}/`.startsWith(`${WORKSPACE}/`)) {
    throw new HttpError(400, "INVALID_ARGUMENT", `The path must be in ${WORKSPACE}.`);
  }
  return path;
}

export async function listFolder({ files }: Tenant, exchange: Exchange): Promise<Some<Entry>> {
  const entries = await files.listFiles(readPath(exchange));
  const rank = ({ type }: Entry) => (type === "directory" ? 0 : 1);
  entries.sort((a, b) => rank(a) - rank(b) || byName(a.name, b.name));
  return some(entries, MAX_ENTRIES);
}

export async function previewFile({ files }: Tenant, exchange: Exchange): Promise<Preview> {
  const path = readPath(exchange);
  const bytes = await files.readFileBytes(path);
  const size = bytes.length;
  const imageType = IMAGE_TYPES.get(posix.extname(path).toLowerCase());
  if (imageType && size <= MAX_IMAGE_BYTES) {
    return { size, type: "image", dataUrl: `data:${imageType};base64,${bytes.toString("base64")}` };
  }
  if (bytes.includes(0) || !isUtf8(bytes)) return { size, type: "binary" };
  return { size, type: "text", ...excerpt(bytes.toString("utf8", 0, MAX_DECODED_BYTES)) };
}

/** Never with the file's own type: a page that a script wrote would run with this origin's rights. */
export async function downloadFile({ files }: Tenant, exchange: Exchange): Promise<void> {
  const path = readPath(exchange);
  const bytes = await files.readFileBytes(path);
  const percentEncode = (character: string) => `%${character.charCodeAt(0).toString(16)}`;
  const name = encodeURIComponent(posix.basename(path)).replace(/['()*]/g, percentEncode);
  exchange.response.writeHead(200, {
    "content-type": "application/octet-stream",
    "content-disposition": `attachment; filename*=UTF-8''${name}`,
    "content-length": bytes.length,
  });
  exchange.response.end(bytes);
}

export async function uploadFile({ files }: Tenant, exchange: Exchange): Promise<void> {
  await files.writeFile(readPath(exchange), await readBody(exchange.request, MAX_UPLOAD_BYTES));
}

/** As a command, so that it is on the timeline and can be undone. */
export async function deleteFile({ files }: Tenant, exchange: Exchange): Promise<void> {
  const { exitCode, stderr } = await files.bash(`rm -r ${quote(readPath(exchange))}`);
  if (exitCode !== 0) throw new HttpError(409, "NOT_DELETED", stderr.trim());
}
