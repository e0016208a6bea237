// `Request` and `Response`.
import { ReadableStream } from "web-streams-polyfill";
import type { Bytes } from "../core/engine";
import { isObject, showAs } from "../core/objects";
import { concat, toBytes } from "../node/buffer/buffer";
import { AbortSignal } from "./abort";
import { Blob, bytesOf, isBinary, streamOf } from "./blob";
import { TextDecoder } from "./encoding";
import { FormData, toMultipart } from "./form-data";
import { Headers } from "./headers";
import { URLSearchParams } from "./search-params";
import { URL } from "./url";

type Stream = ReadableStream<Uint8Array>;
/** Bytes at hand become a stream only if the script asks for one. */
type Content = Uint8Array | Stream | null;

const SHARE = Symbol("share");

function toContent(body: unknown): [content: Content, type?: string] {
  if (body === undefined || body === null) return [null];
  if (body instanceof FormData) return toContent(toMultipart(body));
  if (body instanceof Blob) return [bytesOf(body), body.type];
  if (body instanceof URLSearchParams) return [bytesOf(body), "application/x-www-form-urlencoded;charset=UTF-8"];
  if (body instanceof ReadableStream) return [body];
  if (isBinary(body)) return [new Uint8Array(bytesOf(body))];
  if (isObject(body) && body[Symbol.asyncIterator]) return [ReadableStream.from(body as unknown as Stream)];
  return [bytesOf(body), "text/plain;charset=UTF-8"];
}

class Message {
  readonly headers: Headers;
  #content: Content;
  #isUsed = false;

  constructor(body: unknown, headers: unknown) {
    const [content, type] = toContent(body);
    this.#content = content;
    this.headers = new Headers(headers);
    if (type && !this.headers.has("content-type")) this.headers.set("content-type", type);
  }

  get body(): Stream | null {
    if (this.#content instanceof Uint8Array) this.#content = streamOf(this.#content);
    return this.#content;
  }

  get bodyUsed(): boolean {
    return this.#isUsed || (this.#content instanceof ReadableStream && this.#content.locked);
  }

  #checkUnused(): void {
    if (this.bodyUsed) throw new TypeError("Body is unusable: Body has already been read");
  }

  /** The content for a clone. */
  [SHARE](): Content {
    this.#checkUnused();
    if (!(this.#content instanceof ReadableStream)) return this.#content;
    const [kept, given] = this.#content.tee();
    this.#content = kept;
    return given;
  }

  async bytes(): Promise<Bytes> {
    this.#checkUnused();
    const content = this.#content;
    this.#isUsed = content !== null;
    const pieces = content instanceof ReadableStream ? await Array.fromAsync(content) : [content ?? ""];
    return new Uint8Array(concat(pieces.map((piece) => toBytes(piece))).buffer);
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.bytes()).buffer;
  }

  async blob(): Promise<Blob> {
    return new Blob([await this.bytes()], { type: this.headers.get("content-type") ?? "" });
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(await this.bytes());
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }
}

export interface RequestOptions {
  method?: string;
  headers?: unknown;
  body?: unknown;
  redirect?: string;
  signal?: AbortSignal | null;
}

export class Request extends Message {
  readonly method: string;
  readonly url: string;
  readonly redirect: string;
  readonly signal: AbortSignal;

  constructor(input: unknown, options: RequestOptions = {}) {
    const model = input instanceof Request ? input : undefined;
    const body = options.body ?? model?.[SHARE]();
    super(body, options.headers ?? model?.headers);
    try {
      this.url = model?.url ?? new URL(input).href;
    } catch (cause) {
      throw new TypeError(`Failed to parse URL from ${input}`, { cause });
    }
    this.method = (options.method ?? model?.method ?? "GET").toUpperCase();
    this.redirect = options.redirect ?? model?.redirect ?? "follow";
    this.signal = options.signal ?? model?.signal ?? new AbortSignal();
    if (body !== undefined && body !== null && ["GET", "HEAD"].includes(this.method)) {
      throw new TypeError("Request with GET/HEAD method cannot have body.");
    }
  }

  clone(): Request {
    return new Request(this);
  }
}
showAs(Request, ["method", "url", "headers", "redirect", "signal"]);

interface ResponseOptions {
  status?: number;
  statusText?: string;
  headers?: unknown;
}

export class Response extends Message {
  readonly status: number;
  readonly statusText: string;
  type = "default";
  url = "";
  redirected = false;

  static json(data: unknown, options: ResponseOptions = {}): Response {
    return new Response(new Blob([JSON.stringify(data)], { type: "application/json" }), options);
  }

  static redirect(url: unknown, status = 302): Response {
    return new Response(null, { status, headers: { location: new URL(url).href } });
  }

  constructor(body?: unknown, { status = 200, statusText = "", headers }: ResponseOptions = {}) {
    super(body, headers);
    this.status = status;
    this.statusText = statusText;
  }

  get ok(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  clone(): Response {
    const { type, url, redirected } = this;
    return Object.assign(new Response(this[SHARE](), this), { type, url, redirected });
  }
}
showAs(Response, ["status", "statusText", "headers", "bodyUsed", "ok", "redirected", "type", "url"]);
