import { codedError } from "../core/errors";
import { percentDecode } from "../web/search-params";
import { URL } from "../web/url";
import { path } from "./path";

export function fileURLToPath(given: string | URL): string {
  const url = typeof given === "string" ? new URL(given) : given;
  if (url.protocol !== "file:") throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  return percentDecode(url.pathname);
}

export function pathToFileURL(file: string): URL {
  const absolute = path.resolve(file).replace(/(?<!\/)$/, file.endsWith("/") ? "/" : "");
  return new URL(`file://${absolute.replace(/[%\\?#\s]/g, encodeURIComponent)}`);
}
