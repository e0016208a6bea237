// Checks how a service is to be reached. No message quotes a value, since a URL too may hold a key.
import type { RemoteOptions } from "../../index.js";
import { invalid, SandboxError } from "../error.js";
import { checkOptions } from "../options.js";

const DEFAULT_RETRY_MS = 15_000;

export interface Access {
  url: URL;
  token: RemoteOptions["token"] | undefined;
  ca: string | undefined;
  retryMs: number;
  profile: string | undefined;
}

/** What the caller knows the options as, for messages. */
export interface Names {
  url: string;
  token: string;
  prefix: string;
}

const OF_A_HOME: Names = { url: "remote.url", token: "remote.token", prefix: "remote." };

export function readAccess(remote: RemoteOptions, names = OF_A_HOME): Access {
  checkOptions("remote", remote, ["url", "token", "ca", "retryMs", "profile"]);
  const { url, token, ca, retryMs = DEFAULT_RETRY_MS, profile } = remote ?? {};
  if (token != null && typeof token !== "string" && typeof token !== "function") {
    throw invalid(`${names.token} must be a string, or a function that gives one.`);
  }
  if (typeof retryMs !== "number" || !(retryMs >= 0)) throw invalid(`${names.prefix}retryMs must be 0 or more.`);
  if (profile != null && typeof profile !== "string") throw invalid(`${names.prefix}profile must be a string.`);
  return { url: readUrl(url, names.url), token, ca: readAuthorities(ca, `${names.prefix}ca`), retryMs, profile };
}

function readUrl(given: unknown, name: string): URL {
  const text = given instanceof URL ? given.href : given;
  const url = typeof text === "string" && URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw invalid(`${name} must be an http or https URL, such as http://127.0.0.1:8080.`);
  }
  if (url.username || url.password || url.search || url.hash) {
    throw invalid(`${name} must have no user, password, query or fragment.`);
  }
  return url;
}

function readAuthorities(given: RemoteOptions["ca"], name: string): string | undefined {
  if (given == null) return undefined;
  const texts = [given].flat().map((one) => (one instanceof Uint8Array ? Buffer.from(one).toString() : one));
  if (texts.length > 0 && texts.every((text) => typeof text === "string" && text.includes("-----BEGIN"))) {
    return texts.join("\n");
  }
  throw invalid(`${name} must be the content of one or more certificates in PEM format, and not a path.`);
}

/** One that was read from a file often ends in a newline. */
export function readToken(given: unknown): string {
  const token = typeof given === "string" ? given.trim() : "";
  if (/^[ -~]+$/.test(token)) return token;
  const fault = token ? "The token has characters that no token has." : "No token was given.";
  throw new SandboxError("UNAUTHORIZED", `${fault} Give the service's TENANTBOX_TOKEN, or a tenant's token.`);
}
