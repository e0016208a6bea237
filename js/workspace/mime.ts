// The types of the files that agents and their users commonly exchange.
import { posix } from "node:path";

const OFFICE = "application/vnd.openxmlformats-officedocument";
const EXTENSIONS: Record<string, string> = {
  "application/gzip": "gz tgz",
  "application/json": "json ipynb",
  "application/msword": "doc",
  "application/pdf": "pdf",
  "application/vnd.apache.parquet": "parquet",
  "application/vnd.ms-excel": "xls",
  "application/vnd.sqlite3": "sqlite sqlite3",
  "application/x-ndjson": "jsonl ndjson",
  "application/x-tar": "tar",
  "application/xml": "xml",
  "application/yaml": "yaml yml",
  "application/zip": "zip",
  [`${OFFICE}.presentationml.presentation`]: "pptx",
  [`${OFFICE}.spreadsheetml.sheet`]: "xlsx",
  [`${OFFICE}.wordprocessingml.document`]: "docx",
  "audio/mpeg": "mp3",
  "audio/wav": "wav",
  "image/gif": "gif",
  "image/jpeg": "jpg jpeg",
  "image/png": "png",
  "image/svg+xml": "svg",
  "image/webp": "webp",
  "text/calendar": "ics",
  "text/css": "css",
  "text/csv": "csv",
  "text/html": "html htm",
  "text/javascript": "js mjs cjs",
  "text/markdown": "md markdown",
  "text/plain": "txt log diff patch ini toml sql sh py ts",
  "text/tab-separated-values": "tsv",
  "video/mp4": "mp4",
  "video/webm": "webm",
};

export function guessMimeType(filename: string): string {
  const extension = posix.extname(filename).slice(1).toLowerCase();
  const found = Object.entries(EXTENSIONS).find(([, extensions]) => extensions.split(" ").includes(extension));
  return found?.[0] ?? "application/octet-stream";
}
