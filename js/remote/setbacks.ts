// Why an attempt failed, and whether another may go better.
import type { IncomingMessage } from "node:http";
import type { SandboxErrorCode } from "../../index.js";
import { messageOf, SandboxError } from "../error.js";
import { isRecord } from "../options.js";
import { readBytes } from "./answers.js";
import { Silence } from "./endpoint.js";

const MOST_REFUSAL_BYTES = 1 << 20;
const UNTRUSTED = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|^ERR_TLS|^ERR_SSL|^EPROTO$/;

export type Cause =
  /** The request reached no service, or one that is stopping. */
  | "away"
  /** The connection broke, so the request may have run. */
  | "cut"
  /** The request may have run, and the service has already been waited for. */
  | "silent"
  | "busy"
  | "home-gone"
  | "token-refused"
  | "final";

/** By the `reason` of the service's refusal. With each of these, nothing has run. */
const CAUSES = new Map<unknown, Cause>([
  ["busy", "busy"],
  ["draining", "away"],
  ["home-gone", "home-gone"],
]);

export interface Setback {
  cause: Cause;
  /** For the caller, if there is to be no other attempt. */
  error: SandboxError;
  /** How long the service asks to be left alone. */
  waitMs?: number | undefined;
  /** The service knows that no attempt of the call has run. */
  isKeyUnused?: boolean;
}

interface Refusal {
  code: SandboxErrorCode;
  message: string;
  reason?: string;
  retryAfterMs?: number;
  isKeyUnused?: boolean;
}

export function fromThrown(thrown: unknown, address: string): Setback {
  if (thrown instanceof SandboxError) return { cause: "final", error: thrown };
  // A name with several addresses fails once for each.
  const fault: NodeJS.ErrnoException = thrown instanceof AggregateError ? thrown.errors[0] : thrown;
  const { code = "", syscall } = fault;
  if (UNTRUSTED.test(code)) {
    const cure = "Check that it speaks TLS under this name, and give its certificate authority as ca.";
    return { cause: "final", error: unreachable(address, code, cure) };
  }
  const error = unreachable(address, code || messageOf(fault));
  if (fault instanceof Silence) return { cause: "silent", error };
  if (code.startsWith("HPE_")) return { cause: "final", error };
  return { cause: syscall === "connect" || syscall === "getaddrinfo" ? "away" : "cut", error };
}

/** For an answer whose status is not 200. */
export async function fromAnswer(response: IncomingMessage, address: string, token: string): Promise<Setback> {
  const status = response.statusCode ?? 0;
  const refusal = await readRefusal(response);
  const waitMs = typeof refusal?.retryAfterMs === "number" ? refusal.retryAfterMs : retryAfter(response);
  if (!refusal) return { ...fromProxy(status, address), waitMs };
  const error = new SandboxError(refusal.code, withoutToken(refusal.message, token));
  if (status === 401) return { cause: "token-refused", error };
  return { cause: CAUSES.get(refusal.reason) ?? "final", error, waitMs, isKeyUnused: refusal.isKeyUnused === true };
}

async function readRefusal(response: IncomingMessage): Promise<Refusal | undefined> {
  try {
    const body: unknown = JSON.parse((await readBytes(response, MOST_REFUSAL_BYTES)).toString());
    const isOurs = isRecord(body) && /^[A-Z_]+$/.test(`${body.code}`) && typeof body.message === "string";
    return isOurs ? (body as unknown as Refusal) : undefined;
  } catch {
    return undefined;
  }
}

/** Its page is not quoted: it may repeat the request's headers. */
function fromProxy(status: number, address: string): Setback {
  const refused = (code: SandboxErrorCode, cure: string) =>
    new SandboxError(code, `${address} answered with HTTP ${status}. ${cure}`);
  if (status === 401 || status === 403) {
    return { cause: "token-refused", error: refused("UNAUTHORIZED", "Check the token.") };
  }
  if (status === 413) return { cause: "final", error: refused("TOO_LARGE", "Raise the proxy's limit on bodies.") };
  if (status === 429) return { cause: "busy", error: refused("RESOURCE_LIMIT", "Make fewer calls at once.") };
  return { cause: [502, 503, 504].includes(status) ? "cut" : "final", error: unreachable(address, `HTTP ${status}`) };
}

function retryAfter({ headers }: IncomingMessage): number | undefined {
  const text = headers["retry-after"] ?? "";
  const waitMs = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return waitMs > 0 ? waitMs : undefined;
}

/** A very short token would be found within ordinary words. */
function withoutToken(message: string, token: string): string {
  return token.length >= 8 ? message.replaceAll(token, "***REDACTED***") : message;
}

function unreachable(address: string, why: string, cure = "Check the URL, and that tenantbox serve is running.") {
  return new SandboxError("PROVIDER_UNREACHABLE", `The service at ${address} cannot be reached (${why}). ${cure}`);
}

export function outcomeUnknown(address: string): SandboxError {
  const cure = "It may have run, so it was not sent again. Look in the audit before you repeat it.";
  return new SandboxError("PROVIDER_UNREACHABLE", `The service at ${address} was lost during the call. ${cure}`);
}
