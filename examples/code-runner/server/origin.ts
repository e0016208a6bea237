// Keeps other sites out. Any page that the user has open can send requests to loopback.
import type { IncomingMessage, ServerResponse } from "node:http";
import { HttpError } from "./http.js";

/** Any port will do, so that a forwarded one works. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
};

/** The strictest of everything, for every response. Only the page loosens its policy. */
export function setSafeHeaders(response: ServerResponse): void {
  for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
}

/** CodeMirror makes a style element, which is what the nonce is for. */
export function pagePolicy(nonce: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
}

/** A site that points its own name at 127.0.0.1 is same-origin to the browser, but still sends that name. */
export function requireLoopbackHost({ headers }: IncomingMessage): void {
  if (!LOOPBACK.test(headers.host ?? "")) {
    throw new HttpError(403, "FORBIDDEN", "Open the code runner at 127.0.0.1 or localhost.");
  }
}

/** A request with neither header is not a browser's, and so comes from a program on this machine. */
export function requireSameOrigin({ headers }: IncomingMessage): void {
  const { origin, host, "sec-fetch-site": site } = headers;
  const isOwnOrigin = origin === undefined || origin === `http://${host}`;
  const isOwnSite = site === undefined || site === "same-origin" || site === "none";
  if (!isOwnOrigin || !isOwnSite) throw new HttpError(403, "FORBIDDEN", "Only the code runner's own page may do this.");
}
