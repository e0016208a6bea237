// The connections to one service, which all its clients in this process share.
import http from "node:http";
import https from "node:https";
import { Readable } from "node:stream";
import { clearInterval, clearTimeout, setInterval, setTimeout } from "node:timers";
import { urlToHttpOptions } from "node:url";
import type { Access } from "./options.js";

/** Less than a service or a proxy allows, so that a request does not meet a connection as it is being closed. */
const IDLE_CONNECTION_MS = 30_000;
const WATCH_INTERVAL_MS = 5000;
const PROBE_MS = 10_000;
/** A larger body waits for the service's consent, so that a refusal is heard and not lost in a broken pipe. */
const MOST_UNANNOUNCED_BYTES = 1 << 20;
/** Some proxies never give that consent. */
const CONSENT_MS = 1000;

/** JSON, bytes, or a file's content. */
export type Body = string | Buffer | { size: number; content(): AsyncIterable<Buffer> };

export interface Message {
  method: string;
  path: string;
  headers: http.OutgoingHttpHeaders;
  body: Body | undefined;
  /** Whether the process may end while it is under way. */
  isBackground: boolean | undefined;
  signal: AbortSignal | undefined;
}

/** The service takes connections, or lets them hang, and says nothing. */
export class Silence extends Error {}

const endpoints = new Map<string, Endpoint>();

export function endpointOf({ url, ca }: Access): Endpoint {
  const key = `${url.href}\n${ca ?? ""}`;
  const endpoint = endpoints.get(key) ?? new Endpoint(url, ca);
  endpoints.set(key, endpoint);
  return endpoint;
}

export class Endpoint {
  readonly address: string;
  /** Whether a service was ever there, and so is worth waiting for. */
  hasAnswered = false;
  /** When the present outage began. */
  failingSince: number | undefined;
  readonly #protocol: typeof http | typeof https;
  readonly #target: Pick<http.RequestOptions, "hostname" | "port" | "agent">;
  readonly #prefix: string;
  /** Each request under way, and how many bytes its connection had moved at the last look. */
  readonly #underWay = new Map<http.ClientRequest, number>();
  #watch: NodeJS.Timeout | undefined;
  #isProbing = false;

  constructor(url: URL, ca: string | undefined) {
    this.#prefix = url.pathname.replace(/\/+$/, "");
    this.address = url.origin + this.#prefix;
    this.#protocol = url.protocol === "https:" ? https : http;
    const { hostname, port } = urlToHttpOptions(url);
    const agent = new this.#protocol.Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS, ...(ca && { ca }) });
    this.#target = { hostname, port, agent };
  }

  /** Resolves when the answer's headers have come. */
  send({ method, path, headers, body, isBackground, signal }: Message): Promise<http.IncomingMessage> {
    const size = sizeOf(body ?? "");
    if (body !== undefined) {
      headers["content-type"] = typeof body === "string" ? "application/json" : "application/octet-stream";
      headers["content-length"] = size;
    }
    const needsConsent = size > MOST_UNANNOUNCED_BYTES;
    if (needsConsent) headers.expect = "100-continue";
    return new Promise((resolve, reject) => {
      // Spelt out, since a spread makes Node.js's reading of the options measurably slower.
      const { hostname, port, agent } = this.#target;
      const options = { hostname, port, agent, method, path: this.#prefix + path, headers, signal };
      const request = this.#protocol.request(options);
      request.on("response", resolve).on("error", reject);
      if (isBackground) request.on("socket", (socket) => socket.unref());
      this.#track(request);
      if (needsConsent) writeOnConsent(request, body);
      else write(request, body);
    });
  }

  #track(request: http.ClientRequest): void {
    this.#underWay.set(request, -1);
    request.on("close", () => this.#underWay.delete(request));
    this.#watch ??= setInterval(() => this.#look(), WATCH_INTERVAL_MS).unref();
  }

  /** A call may be silent for as long as its script runs. So silence counts only if `/healthz` is silent too. */
  async #look(): Promise<void> {
    if (this.#underWay.size === 0) {
      clearInterval(this.#watch);
      this.#watch = undefined;
    }
    const silent = [...this.#underWay].filter(([request, moved]) => moved === bytesMoved(request));
    for (const request of this.#underWay.keys()) this.#underWay.set(request, bytesMoved(request));
    if (silent.length === 0 || this.#isProbing) return;
    this.#isProbing = true;
    const isDead = await this.#probeTimesOut();
    this.#isProbing = false;
    for (const [request, moved] of isDead ? silent : []) {
      if (this.#underWay.has(request) && moved === bytesMoved(request)) request.destroy(new Silence("it is silent"));
    }
  }

  /** A refusal is a sign of life: a service that is draining takes no connections, and still ends its calls. */
  async #probeTimesOut(): Promise<boolean> {
    const signal = AbortSignal.timeout(PROBE_MS);
    const probe = { method: "GET", path: "/healthz", headers: {}, body: undefined, isBackground: true, signal };
    try {
      (await this.send(probe)).resume();
      return false;
    } catch {
      return signal.aborted;
    }
  }
}

function sizeOf(body: Body): number {
  return typeof body === "string" || Buffer.isBuffer(body) ? Buffer.byteLength(body) : body.size;
}

function bytesMoved({ socket }: http.ClientRequest): number {
  return (socket?.bytesRead ?? 0) + (socket?.bytesWritten ?? 0);
}

function write(request: http.ClientRequest, body: Body | undefined): void {
  if (typeof body !== "object" || Buffer.isBuffer(body)) {
    request.end(body);
    return;
  }
  const file = Readable.from(body.content(), { objectMode: false }).on("error", (error) => request.destroy(error));
  request.on("close", () => file.destroy());
  file.pipe(request);
}

function writeOnConsent(request: http.ClientRequest, body: Body | undefined): void {
  const stopWaiting = () => {
    clearTimeout(timer);
    request.off("continue", start);
  };
  const start = () => {
    stopWaiting();
    write(request, body);
  };
  const timer = setTimeout(start, CONSENT_MS);
  request.on("continue", start).on("close", stopWaiting);
  request.on("response", (response) => {
    stopWaiting();
    // The connection still expects the body, so it cannot be used again.
    if (!request.writableEnded) response.on("end", () => request.destroy());
  });
}
