// Serves attachments over HTTP, for servers that use the Fetch API and for those that use node:http.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Attachments, Authorize, SandboxErrorCode, TenantHome } from "../../index.js";
import { invalid, SandboxError } from "../error.js";
import { tooLarge } from "./attachments.js";

interface Incoming {
  method: string | undefined;
  path: string;
  header(name: string): string | undefined;
  body(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

interface Outgoing {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
}

/** A model wrote the file, so it must never run as a page of the app's origin, or be kept by a shared cache. */
const SAFE_HEADERS = {
  "cache-control": "private, no-store",
  "content-security-policy": "default-src 'none'; sandbox",
  "x-content-type-options": "nosniff",
};
const STATUSES: Partial<Record<SandboxErrorCode, number>> = {
  INVALID_ARGUMENT: 400,
  TOO_LARGE: 413,
  QUOTA_EXCEEDED: 507,
};

export function attachmentHandler(authorize: Authorize<Request>): (request: Request) => Promise<Response> {
  checkAuthorize(authorize);
  return async (request) => {
    const { status, headers, body } = await serve(await authorize(request), {
      method: request.method,
      path: new URL(request.url).pathname,
      header: (name) => request.headers.get(name) ?? undefined,
      body: () => (request.body as AsyncIterable<Uint8Array> | null) ?? [],
    });
    return new Response(request.method === "HEAD" ? null : (body as Uint8Array<ArrayBuffer>), { status, headers });
  };
}

export function nodeAttachmentHandler<R extends IncomingMessage>(authorize: Authorize<R>) {
  checkAuthorize(authorize);
  return async (request: R, response: ServerResponse, next?: (error: unknown) => void): Promise<void> => {
    const send = ({ status, headers, body }: Outgoing) => {
      // The rest of a refused body is not worth reading.
      response
        .writeHead(status, request.complete || status < 400 ? headers : { ...headers, connection: "close" })
        .end(body);
    };
    try {
      send(
        await serve(await authorize(request), {
          method: request.method,
          path: request.url?.replace(/\?.*/s, "") ?? "",
          header: (name) => request.headers[name]?.toString(),
          body() {
            if (request.readableEnded) throw new Error("The body has been read. Put the handler before body parsers.");
            return request.iterator({ destroyOnReturn: false });
          },
        }),
      );
    } catch (cause) {
      if (next) return next(cause);
      if (!request.readableAborted)
        process.emitWarning(new Error("tenantbox: an attachment request failed", { cause }));
      send(json(500, { error: "The request failed." }));
    }
  };
}

function checkAuthorize(authorize: unknown): void {
  if (typeof authorize !== "function") throw invalid("Give a function that returns the home of a request's user.");
}

async function serve(home: TenantHome | undefined | null, request: Incoming): Promise<Outgoing> {
  if (!home) return json(401, { error: "Sign in first." });
  const allowed = /\/download\/?$/.test(request.path) ? ["GET", "HEAD"] : ["POST"];
  if (!allowed.includes(request.method ?? "")) {
    return json(405, { error: `Use ${allowed[0]}.` }, { allow: allowed.join(", ") });
  }
  try {
    return await (request.method === "POST" ? receive : download)(home.attachments, request);
  } catch (error) {
    const status = error instanceof SandboxError ? STATUSES[error.code] : undefined;
    if (!status) throw error;
    // The cure for a full store is the host's, and its message may name a path there.
    return json(status, { error: status === 507 ? "There is no room for this file." : (error as Error).message });
  }
}

async function download(attachments: Attachments, { path }: Incoming): Promise<Outgoing> {
  const found = await attachments.get(path);
  if (!found) return json(404, { error: "There is no such attachment." });
  const { filename, mimeType } = found.attachment;
  const plain = filename.replace(/[^\w .()+,=@-]/g, "_");
  const exact = encodeURIComponent(filename).replace(/['()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  const disposition = `attachment; filename="${plain}"; filename*=UTF-8''${exact}`;
  return reply(200, found.content, { "content-type": mimeType, "content-disposition": disposition });
}

/** A page of another origin cannot send X-Filename unless CORS lets it, so it cannot post with the user's cookies. */
async function receive(attachments: Attachments, request: Incoming): Promise<Outgoing> {
  const filename = decodeFilename(request.header("x-filename"));
  const { maxBytes } = attachments;
  if (Number(request.header("content-length")) > maxBytes) throw tooLarge(maxBytes);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body()) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge(maxBytes);
    chunks.push(chunk);
  }
  return json(201, await attachments.add(filename, Buffer.concat(chunks)));
}

function decodeFilename(header: string | undefined): string {
  const rule = "Send the file's name in the header X-Filename, through encodeURIComponent.";
  if (!header) throw invalid(rule);
  try {
    return decodeURIComponent(header);
  } catch {
    throw invalid(rule);
  }
}

function json(status: number, value: unknown, headers?: Record<string, string>): Outgoing {
  return reply(status, Buffer.from(JSON.stringify(value)), { "content-type": "application/json", ...headers });
}

function reply(status: number, body: Buffer, headers: Record<string, string>): Outgoing {
  return { status, body, headers: { ...SAFE_HEADERS, ...headers, "content-length": String(body.length) } };
}
