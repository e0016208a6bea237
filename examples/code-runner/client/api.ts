// Requests to the server.
import { BASE, type Failure } from "../shared/protocol.js";

const LOST = "The code runner is not answering. Check that it is still running.";

export interface Request {
  query?: Record<string, string | number>;
  json?: unknown;
  body?: Blob;
}

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function failureOf(error: unknown): Failure {
  if (error instanceof ApiError) return error;
  return { code: "UNKNOWN", message: error instanceof Error ? error.message : String(error) };
}

export function lostConnection(): never {
  throw new ApiError("OFFLINE", LOST);
}

export class Api {
  constructor(private readonly prefix = "") {}

  async fetch(method: string, path: string, { query = {}, json, body }: Request = {}): Promise<Response> {
    const url = new URL(`${BASE}/api${this.prefix}${path}`, location.href);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
    const content = json ? { body: JSON.stringify(json), headers: { "content-type": "application/json" } } : { body };
    const response = await fetch(url, { method, ...content }).catch(lostConnection);
    if (response.ok) return response;
    const { code, message }: Failure = await response.json().catch(lostConnection);
    throw new ApiError(code, message);
  }

  async call<Result>(method: string, path: string, request?: Request): Promise<Result> {
    return (await this.fetch(method, path, request)).json();
  }
}
