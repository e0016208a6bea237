// Reading requests and writing responses.
import type { IncomingMessage, ServerResponse } from "node:http";
import { SandboxError, type SandboxErrorCode } from "tenantbox";
import { z } from "zod";
import { type Failure, MAX_TEXT_BYTES } from "../shared/protocol.js";

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  url: URL;
}

export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

const STATUSES: Partial<Record<SandboxErrorCode, number>> = {
  INVALID_ARGUMENT: 400,
  BLOCKED: 403,
  PERMISSION_DENIED: 403,
  NOT_FOUND: 404,
  VOLUME_LOCKED: 409,
  TOO_LARGE: 413,
  QUOTA_EXCEEDED: 507,
};

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What the user may be told. Any other error is a bug, and goes to the log. */
export function explain(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof SandboxError) return new HttpError(STATUSES[error.code] ?? 500, error.code, error.message);
  console.error(error);
  return new HttpError(500, "INTERNAL", "The code runner failed. Its log has the details.");
}

export function sendJson(response: ServerResponse, body: unknown, status = 200): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

export function sendError(response: ServerResponse, error: unknown): void {
  if (response.destroyed) return;
  const { status, code, message } = explain(error);
  sendJson(response, { code, message } satisfies Failure, status);
}

export async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  if (Number(request.headers["content-length"]) > maxBytes) throw tooLarge(maxBytes);
  // Destroying the request would close the connection before it could be answered.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge(maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function tooLarge(maxBytes: number): HttpError {
  return new HttpError(413, "TOO_LARGE", `That is over the limit of ${maxBytes.toLocaleString("en")} bytes.`);
}

function check<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const { success, data, error } = schema.safeParse(input);
  if (!success) throw new HttpError(400, "INVALID_ARGUMENT", z.prettifyError(error));
  return data;
}

function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch (error) {
    throw new HttpError(400, "INVALID_ARGUMENT", `The body is not JSON: ${messageOf(error)}`);
  }
}

export async function readJson<Value>({ request }: Exchange, schema: z.ZodType<Value>): Promise<Value> {
  // A form on another site cannot send this type.
  if (!/^application\/json(;|$)/i.test(request.headers["content-type"] ?? "")) {
    throw new HttpError(415, "INVALID_ARGUMENT", "Send the body as application/json.");
  }
  return check(schema, parseJson(await readBody(request, MAX_TEXT_BYTES)));
}

export function readQuery<Value>({ url }: Exchange, schema: z.ZodType<Value>): Value {
  return check(schema, Object.fromEntries(url.searchParams));
}
