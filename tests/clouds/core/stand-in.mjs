// What the stand-ins share: a server on loopback, the sandboxes, a log of requests, and faults on demand.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, ServerResponse, STATUS_CODES } from "node:http";
import { buffer } from "node:stream/consumers";
import { Call } from "./call.mjs";
import { Machine } from "./machine.mjs";
import { Refusal } from "./refusal.mjs";
import { Sandbox } from "./sandbox.mjs";

export const randomId = (bytes = 10) => randomBytes(bytes).toString("hex");

/**
 * A cloud extends this with:
 *
 * - `name`, `apiKey`, and `env`: the variables that configure a client for it.
 * - `routes`: rows of `["METHOD /path/:name", operation, handler(call, { name })]`. `operation` may be a function of the call.
 * - `authenticate(call)`, which throws a Refusal, and `errorBody(refusal, call)`.
 * - `survivesExpiry(sandbox)` and `throttleHeaders(seconds, operation)`, if it differs in those.
 */
export class StandIn {
  #server = createServer({ keepAliveTimeout: 0, noDelay: true });
  #sockets = new Set();
  #records = new Map();
  #faults = [];
  requests = [];
  commands = [];

  constructor(options = {}) {
    this.options = options;
  }

  async listen() {
    this.#server.on("connection", (socket) => {
      this.#sockets.add(socket.unref());
      socket.on("close", () => this.#sockets.delete(socket));
    });
    this.#server.on("request", (request, response) => {
      buffer(request).then(
        (body) => this.#serve(request, body, response),
        () => response.destroy(),
      );
    });
    this.#server.on("upgrade", (request, socket) => {
      const response = new ServerResponse(request);
      response.shouldKeepAlive = false;
      response.assignSocket(socket.on("error", () => socket.destroy()));
      response.on("finish", () => socket.end());
      this.#serve(request, Buffer.alloc(0), response);
    });
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.unref().address().port}`;
    return this;
  }

  get provider() {
    return { name: this.name, serverUrl: this.url, apiKey: this.apiKey };
  }

  /** Every sandbox that is not deleted, stopped ones too. */
  records = () => [...this.#records.values()];
  leftovers = () => [...this.#records.keys()];
  sandboxes = () => this.records().filter(({ running }) => running);
  machines = () => this.sandboxes().map(({ id }) => id);
  find = (id) => this.#records.get(id);

  kill = async (id) => {
    const sandbox = this.find(id);
    this.#records.delete(id);
    await Promise.all([sandbox?.destroy(), sandbox?.onDelete?.()]);
  };

  expire = async (id) => {
    const sandbox = this.find(id);
    await (sandbox && this.survivesExpiry(sandbox) ? sandbox.stop() : this.kill(id));
  };

  survivesExpiry() {
    return false;
  }

  throttleHeaders(seconds) {
    return { "retry-after": seconds };
  }

  fail = (fault) => {
    this.#faults.push({ times: 1, ...fault });
  };

  heal = () => {
    this.#faults = [];
  };

  close = async () => {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
    await Promise.all(this.leftovers().map(this.kill));
  };

  /** `extras` are the cloud's own notes on the sandbox. */
  async createSandbox({ id, request, shape, env, startsSlowly = false, ...extras }) {
    const sandbox = new Sandbox({
      id,
      request,
      machine: await Machine.boot(shape, env),
      startPolls: startsSlowly ? (this.options.startPolls ?? 1) : 0,
      commands: this.commands,
      onExpiry: () => this.expire(id),
    });
    this.#records.set(id, Object.assign(sandbox, extras));
    return sandbox;
  }

  async #serve({ method, url, headers }, body, response) {
    const { pathname: path, searchParams } = new URL(url, this.url);
    const record = { method, path, query: Object.fromEntries(searchParams), headers, body, at: Date.now() };
    const call = new Call(record, response);
    const { operation, handle } = this.#route(call);
    this.requests.push(Object.assign(record, { operation }));

    const { status, message, retryAfter, drop, after } = this.#takeFault(record) ?? {};
    if (drop === "before") return call.cut();
    Object.assign(call, { drops: Boolean(drop), isMuted: Boolean(status) });
    if (!status || after) await this.#carryOut(call, handle);
    if (!status) return;
    call.isMuted = false;
    const words = message ?? (status === 401 ? `Invalid credentials: ${this.apiKey}` : STATUS_CODES[status]);
    this.#refuse(call, new Refusal(status, words), this.#waitHeaders(status, retryAfter, operation));
  }

  /** Only a cloud's own rate limiter has its own header. */
  #waitHeaders(status, retryAfter, operation) {
    if (retryAfter === undefined) return {};
    const seconds = Number(retryAfter);
    return status === 429 && seconds >= 0 ? this.throttleHeaders(seconds, operation) : { "retry-after": retryAfter };
  }

  async #carryOut(call, handle) {
    try {
      await handle();
    } catch (error) {
      if (!(error instanceof Refusal)) console.error(`The ${this.name} stand-in failed:`, error);
      this.#refuse(call, error instanceof Refusal ? error : new Refusal(500, error.message));
    }
  }

  #refuse(call, refusal, headers) {
    call.reply(refusal.status, this.errorBody(refusal, call), headers);
  }

  #route(call) {
    for (const [pattern, operation, handler] of this.routes) {
      const match = new RegExp(`^${pattern.replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`).exec(`${call.method} ${call.path}`);
      if (!match) continue;
      const handle = () => {
        this.authenticate(call);
        const given = Object.entries(match.groups ?? {}).filter(([, text]) => text !== undefined);
        const parameters = given.map(([name, text]) => [name, decodeURIComponent(text)]);
        return handler.call(this, call, Object.fromEntries(parameters));
      };
      return { operation: typeof operation === "function" ? operation(call) : operation, handle };
    }
    const missing = new Refusal(404, `The stand-in has no route ${call.method} ${call.path}`);
    return { operation: "other", handle: () => Promise.reject(missing) };
  }

  #takeFault(record) {
    const applies = ({ on = record.operation }) =>
      typeof on === "function" ? on(record) : [on].flat().includes(record.operation);
    const fault = this.#faults.find((candidate) => candidate.times > 0 && applies(candidate));
    if (fault) fault.times--;
    return fault;
  }
}

/** Whether `labels` has every pair in `wanted`. */
export const hasLabels = (labels, wanted) => Object.entries(wanted).every(([name, value]) => labels?.[name] === value);
export const isoTime = (time) => (time === null ? undefined : new Date(time).toISOString());
