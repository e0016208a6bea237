// The request for one of the file methods, which a session, a volume and a custom command all have.
import { types } from "node:util";
import type { FileMethod } from "../native.js";
import type { Ask } from "./client.js";
import { bodyOf } from "./values.js";

const READS = ["readFile", "readFileBytes", "listFiles", "upload"];
/** Longer text goes as bytes, since JSON may need six for one. */
const MOST_JSON_CHARACTERS = 64 << 10;
/** A longer path may not fit in a URL. */
const MOST_QUERY_CHARACTERS = 500;

/** `owner` is the path of whatever has the method. */
export function fileAsk(owner: string, method: FileMethod | "remove", path: unknown, second: unknown): Ask {
  const body = bodyOf(isWrite(method) ? { path, content: second } : { path, options: second });
  return { method: "POST", path: `${owner}/files/${method}`, body, isRepeatable: READS.includes(method) };
}

/** For a session or a volume, which also take content as it is, without base64. */
export function rawFileAsk(owner: string, method: FileMethod, path: unknown, second: unknown): Ask {
  const isBulky = types.isUint8Array(second) || (typeof second === "string" && second.length > MOST_JSON_CHARACTERS);
  const fitsUrl = typeof path === "string" && path !== "" && path.length <= MOST_QUERY_CHARACTERS;
  if (!isWrite(method) || !isBulky || !fitsUrl) return fileAsk(owner, method, path, second);
  const query = `path=${encodeURIComponent(path.toWellFormed())}${method === "download" ? "&as=download" : ""}`;
  return { method: "PUT", path: `${owner}/file?${query}`, body: Buffer.from(second) };
}

function isWrite(method: string): boolean {
  return method === "writeFile" || method === "download";
}
