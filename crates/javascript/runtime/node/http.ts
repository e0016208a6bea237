// The clients of `http` and `https`, on top of `fetch`.
import { Readable, Writable } from "readable-stream";
import { absent } from "../core/errors";
import { nextTick } from "../core/loop";
import { type Callback, isObject } from "../core/objects";
import { AbortController } from "../web/abort";
import { fetch } from "../web/fetch";
import { Headers } from "../web/headers";
import type { Response } from "../web/messages";
import { URL } from "../web/url";
import { concat } from "./buffer/buffer";
import type { Done } from "./descriptor-streams";
import { timers } from "./timers";

interface Options {
  protocol?: string;
  host?: string;
  hostname?: string;
  port?: number | string;
  path?: string;
  method?: string;
  headers?: object;
  auth?: string;
  timeout?: number;
}

function toUrl(protocol: string, given: unknown, options: Options): string {
  const url = new URL(given ?? `${options.protocol ?? protocol}//localhost`);
  url.host = options.hostname ?? options.host ?? url.host;
  if (options.port) Reflect.set(url, "port", options.port);
  return options.path === undefined ? url.href : `${url.protocol}//${url.host}${options.path}`;
}

function toIncomingMessage(response: Response): Readable {
  const cookies = response.headers.has("set-cookie") && { "set-cookie": response.headers.getSetCookie() };
  return Object.assign(Readable.from(response.body ?? [], { objectMode: false }), {
    statusCode: response.status,
    statusMessage: response.statusText,
    httpVersion: "1.1",
    headers: { ...Object.fromEntries(response.headers), ...cookies },
    rawHeaders: [...response.headers].flat(),
  });
}

class ClientRequest extends Writable {
  readonly method: string;
  readonly #url: string;
  readonly #headers: Headers;
  readonly #pieces: Uint8Array[] = [];
  readonly #controller = new AbortController();
  #timer: unknown;

  constructor(url: string, { method = "GET", headers, auth, timeout }: Options) {
    super({ autoDestroy: false });
    this.method = method;
    this.#url = url;
    this.#headers = new Headers({ "accept-encoding": "identity" });
    for (const [name, value] of Object.entries(headers ?? {})) this.setHeader(name, value);
    if (auth) this.setHeader("authorization", `Basic ${btoa(auth)}`);
    if (timeout) this.setTimeout(timeout);
  }

  setHeader(name: string, value: unknown): this {
    this.#headers.set(name, value);
    return this;
  }

  getHeader(name: string): string | undefined {
    return this.#headers.get(name) ?? undefined;
  }

  setTimeout(delay: number, callback?: () => void): this {
    if (callback) this.once("timeout", callback);
    this.#timer = timers.setTimeout(() => this.emit("timeout"), delay).unref();
    return this;
  }

  abort(): void {
    this.destroy();
  }

  override _write(chunk: Uint8Array, _: string, done: Done): void {
    this.#pieces.push(chunk);
    done();
  }

  override _final(done: Done): void {
    const body = this.#pieces.length > 0 ? concat(this.#pieces) : undefined;
    const { signal } = this.#controller;
    fetch(this.#url, { method: this.method, headers: this.#headers, body, redirect: "manual", signal }).then(
      (response) => nextTick(() => this.#receive(response)),
      (error) => this.destroy(error.cause ?? error),
    );
    done();
  }

  #receive(response: Response): void {
    timers.clearTimeout(this.#timer);
    const message = toIncomingMessage(response).once("close", () => this.emit("close"));
    if (!this.emit("response", message)) message.resume();
  }

  override _destroy(error: Error | null, done: Done): void {
    this.#controller.abort();
    done(error);
  }
}

export function httpModule(protocol: "http:" | "https:") {
  function request(...args: unknown[]): ClientRequest {
    const isUrl = (argument: unknown) => typeof argument === "string" || argument instanceof URL;
    const options: Options = args.find((argument) => isObject(argument) && !isUrl(argument)) ?? {};
    const started = new ClientRequest(toUrl(protocol, args.find(isUrl), options), options);
    const callback = args.find((argument) => typeof argument === "function");
    return callback ? started.once("response", callback as Callback) : started;
  }
  return {
    request,
    get: (...args: unknown[]) => request(...args).end(),
    ClientRequest,
    /** The host manages connections, so an agent's settings have nothing to act on. */
    Agent: class Agent {},
    ...absent(protocol.slice(0, -1), "createServer Server", "A script cannot listen on a port."),
  };
}
