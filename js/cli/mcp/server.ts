// The Model Context Protocol for a set of tools, whatever carries its messages.
//
// It is written out here because a server of tools needs five methods, and the SDK would add about a hundred packages
// to every install.
import type { Tool } from "../../../index.js";
import { messageOf } from "../../error.js";
import { VERSION } from "../version.js";

/** Newest first. */
export const REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const READ_ONLY_TOOLS = ["readFile"];
const PROGRESS_INTERVAL_MS = 1000;

export const ERROR_CODES = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
};

type Id = string | number;
type Fields = Record<string, unknown>;
/** Sends a notification about a request that is still running. */
export type Notify = (message: object) => void;

class ProtocolError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export function failure(id: Id | null, code: number, message: string): object {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

export class McpServer {
  readonly #tools: ReadonlyMap<string, Tool<unknown, object>>;
  readonly #running = new Map<Id, AbortController>();

  constructor(tools: Record<string, Tool<unknown, object>>) {
    this.#tools = new Map(Object.entries(tools));
  }

  /** Resolves to the response, if a message or a batch of them calls for one. It never rejects. */
  async receive(message: unknown, notify: Notify, cancelled?: AbortSignal): Promise<object | undefined> {
    const receiveOne = (one: unknown) => this.#receiveOne(one, notify, cancelled);
    if (!Array.isArray(message) || message.length === 0) return receiveOne(message);
    const responses = (await Promise.all(message.map(receiveOne))).filter(Boolean);
    return responses.length > 0 ? responses : undefined;
  }

  cancelAll(): void {
    for (const request of this.#running.values()) request.abort();
  }

  async #receiveOne(message: unknown, notify: Notify, cancelled: AbortSignal | undefined): Promise<object | undefined> {
    const { jsonrpc, id, method, params, result, error } = fieldsOf(message);
    const isResponse = method === undefined && (result !== undefined || error !== undefined);
    if (isResponse) return undefined;
    if (jsonrpc !== "2.0" || typeof method !== "string" || !(id === undefined || isId(id))) {
      return failure(isId(id) ? id : null, ERROR_CODES.invalidRequest, "This is not a JSON-RPC 2.0 request.");
    }
    if (id !== undefined) {
      const either = (signal: AbortSignal) => (cancelled ? AbortSignal.any([signal, cancelled]) : signal);
      return this.#respond(id, (signal) => this.#answer(method, fieldsOf(params), either(signal), notify));
    }
    if (method === "notifications/cancelled") this.#running.get(fieldsOf(params).requestId as Id)?.abort();
    return undefined;
  }

  async #respond(id: Id, answer: (signal: AbortSignal) => Promise<object>): Promise<object | undefined> {
    if (this.#running.has(id)) return failure(id, ERROR_CODES.invalidRequest, "A request with this id is running.");
    const request = new AbortController();
    this.#running.set(id, request);
    const response = await answer(request.signal).then(
      (result) => ({ jsonrpc: "2.0", id, result }),
      (thrown) => failure(id, thrown instanceof ProtocolError ? thrown.code : ERROR_CODES.internal, messageOf(thrown)),
    );
    this.#running.delete(id);
    return request.signal.aborted ? undefined : response;
  }

  async #answer(method: string, params: Fields, signal: AbortSignal, notify: Notify): Promise<object> {
    switch (method) {
      case "initialize":
        return {
          protocolVersion: REVISIONS.find((revision) => revision === params.protocolVersion) ?? REVISIONS[0],
          capabilities: { tools: {} },
          serverInfo: { name: "tenantbox", version: VERSION },
        };
      case "ping":
        return {};
      case "tools/list":
        return { tools: [...this.#tools].map(describeTool) };
      case "tools/call":
        return withProgress(fieldsOf(params._meta).progressToken, signal, notify, this.#call(params, signal));
      default:
        throw new ProtocolError(ERROR_CODES.methodNotFound, `Unknown method ${method}. This server has only tools.`);
    }
  }

  /** A tool's failure, bad input included, is a result, so that the model sees it. */
  async #call({ name, arguments: input = {} }: Fields, abortSignal: AbortSignal): Promise<object> {
    const tool = this.#tools.get(name as string);
    if (!tool) {
      const names = [...this.#tools.keys()].join(", ");
      throw new ProtocolError(ERROR_CODES.invalidParams, `Unknown tool ${JSON.stringify(name)}. Use one of: ${names}.`);
    }
    const output = await tool.execute(input, { abortSignal });
    const content = [{ type: "text", text: JSON.stringify(output) }];
    return { content, structuredContent: output, isError: "error" in output };
  }
}

function describeTool([name, { description, inputSchema }]: [string, Tool<unknown, object>]): object {
  const annotations = { readOnlyHint: READ_ONLY_TOOLS.includes(name) };
  return { name, description, inputSchema: inputSchema["~standard"].jsonSchema.input(), annotations };
}

/** Nothing tells how far a script has come. Its age shows that it is alive, and keeps the client from giving up. */
function withProgress<T>(progressToken: unknown, signal: AbortSignal, notify: Notify, work: Promise<T>): Promise<T> {
  if (!isId(progressToken)) return work;
  let seconds = 0;
  const timer = setInterval(() => {
    seconds += PROGRESS_INTERVAL_MS / 1000;
    const params = { progressToken, progress: seconds, message: `Running for ${seconds} s` };
    if (!signal.aborted) notify({ jsonrpc: "2.0", method: "notifications/progress", params });
  }, PROGRESS_INTERVAL_MS);
  return work.finally(() => clearInterval(timer));
}

function isId(value: unknown): value is Id {
  return typeof value === "string" || typeof value === "number";
}

function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}
