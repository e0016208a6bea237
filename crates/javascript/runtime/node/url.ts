// The module `url`: the standard's classes, and Node's older functions.
import { checkString } from "../core/errors";
import { percentDecode, URLSearchParams } from "../web/search-params";
import { URL } from "../web/url";
import { fileURLToPath, pathToFileURL } from "./file-url";
import querystring from "./querystring";

const PARTS =
  /^(?<protocol>[a-z][a-z\d+.-]*:)?(?:(?<=:)(?<slashes>\/\/)(?:(?<auth>[^/?#]*)@)?(?<host>[^/?#]*))?(?<pathname>[^?#]*)(?<search>\?[^#]*)?(?<hash>#.*)?$/is;
const WITH_SLASHES = /^(https?|ftp|file|wss?):?$/;

class Url {
  protocol: string | null = null;
  slashes: boolean | null = null;
  auth: string | null = null;
  host: string | null = null;
  port: string | null = null;
  hostname: string | null = null;
  hash: string | null = null;
  search: string | null = null;
  query: unknown = null;
  pathname: string | null = null;
  path: string | null = null;
  href: string | null = null;
}

function format(url: string | URL | Partial<Url>): string {
  if (typeof url === "string") return format(parse(url));
  if (url instanceof URL) return url.href;
  const prefixed = (mark: string, text?: string | null) =>
    text && !text.startsWith(mark) ? mark + text : (text ?? "");
  const host = url.host ?? (url.hostname ?? "") + prefixed(":", url.port && String(url.port));
  const auth = url.auth && host ? `${encodeURIComponent(url.auth).replace("%3A", ":")}@` : "";
  const slashes = url.slashes || (host && WITH_SLASHES.test(url.protocol ?? "")) ? "//" : "";
  const start = (url.protocol?.replace(/:?$/, ":") ?? "") + slashes + auth + host;
  const search = prefixed("?", url.search || querystring.stringify(url.query));
  return start + prefixed(slashes && "/", url.pathname) + search + prefixed("#", url.hash);
}

function parse(text: unknown, parsesQuery = false): Url {
  checkString("url", text);
  const escaped = text.trim().replace(/[ "<>^`{|}]/g, encodeURIComponent);
  const { protocol, slashes, auth, host, pathname, search, hash } = PARTS.exec(escaped)?.groups ?? {};
  const [, hostname, port] = host === undefined ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(host.toLowerCase()) ?? []);
  const found = {
    ...{ protocol: protocol?.toLowerCase(), slashes: slashes && true, auth: auth && percentDecode(auth) },
    ...{ host: host?.toLowerCase(), port, hostname, hash, search, pathname: pathname || (host && "/") || undefined },
    query: parsesQuery ? querystring.parse(search?.slice(1)) : search?.slice(1),
  };
  const url = Object.assign(
    new Url(),
    Object.fromEntries(Object.entries(found).filter(([, part]) => part !== undefined)),
  );
  url.path = (url.pathname ?? "") + (url.search ?? "") || null;
  url.href = format(url);
  return url;
}

function resolve(from: string, to: string): string {
  const NOWHERE = "resolve://";
  return new URL(to, new URL(from, `${NOWHERE}/`)).href.replace(NOWHERE, "");
}

const domainToASCII = (domain: string) => URL.parse(`http://${domain}`)?.host ?? "";

export default { URL, URLSearchParams, Url, fileURLToPath, pathToFileURL, parse, format, resolve, domainToASCII };
