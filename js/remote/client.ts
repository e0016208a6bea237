// Asks a service for something, and asks again for as long as that is safe and may help.
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { SandboxErrorCode } from "../../index.js";
import { SandboxError } from "../error.js";
import { untilAborted } from "../signal.js";
import { type CallEvent, readEvents, readValue } from "./answers.js";
import { Abandoned, Call } from "./call.js";
import { type Body, type Endpoint, endpointOf } from "./endpoint.js";
import { type Access, readToken } from "./options.js";
import { Patience } from "./patience.js";
import { fromAnswer, fromThrown, outcomeUnknown, type Setback } from "./setbacks.js";

const TOKEN_WAIT_MS = 30_000;

export interface Ask {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  body?: Body | undefined;
  /** Running it twice does no harm, so the service need not keep its answer. */
  isRepeatable?: boolean | undefined;
  /** Nothing depends on it: it is tried once, and does not keep the process alive. */
  isBackground?: boolean | undefined;
  /** In place of the client's own. */
  retryMs?: number | undefined;
  /** Breaks the connection. */
  signal?: AbortSignal | undefined;
  /** Asks for the answer as events, and gets each but the last. */
  onEvent?: ((event: CallEvent) => void) | undefined;
  /** Takes over the answer. After a broken connection it is called again. */
  read?: ((response: IncomingMessage) => Promise<unknown>) | undefined;
}

/** The service's handle that a request is made through. */
export interface Lease {
  readonly id: string;
  /** Gets a new handle, unless `staleId` has already been replaced. */
  replace(staleId: string): Promise<void>;
  /** The service has audit records for the handle, up to this one. */
  noteAudit(seq: number): void;
}

/** What the attempts of one call have in common. */
interface Exchange {
  ask: Ask;
  call: Call;
  lease: Lease | undefined;
  eventsHeard: number;
  mayHaveRun: boolean;
  hasFreshToken: boolean;
  handlesReplaced: number;
  patience?: Patience;
}

interface Attempt {
  token: string;
  leaseId: string | undefined;
  startedAt: number;
}

/** A handle that is gone again at once was made by another server behind the same address. */
const MOST_HANDLES_REPLACED = 3;

export class Client {
  readonly endpoint: Endpoint;
  readonly #access: Access;
  #token: string | undefined;
  #fetchingToken: Promise<string> | undefined;

  constructor(access: Access) {
    this.#access = access;
    this.endpoint = endpointOf(access);
  }

  async send<T>(ask: Ask, call = new Call(), lease?: Lease): Promise<T> {
    const exchange = { ask, call, lease, eventsHeard: 0, mayHaveRun: false, hasFreshToken: false, handlesReplaced: 0 };
    for (;;) {
      const token = this.#token ?? (await this.#fetchToken());
      const attempt = { token, leaseId: lease?.id, startedAt: performance.now() };
      let setback: Setback;
      try {
        const outcome = await this.#attempt(exchange, attempt);
        if ("value" in outcome) return outcome.value as T;
        setback = outcome;
      } catch (thrown) {
        ask.signal?.throwIfAborted();
        setback = fromThrown(thrown, this.endpoint.address);
      }
      await this.#recover(exchange, attempt, setback);
    }
  }

  async #attempt(exchange: Exchange, attempt: Attempt): Promise<{ value: unknown } | Setback> {
    const { ask, lease } = exchange;
    const { method, path, body, isBackground, signal, onEvent } = ask;
    const headers = headersOf(exchange, attempt);
    const response = await this.endpoint.send({ method, path, headers, body, isBackground, signal });
    const auditSeq = response.headers["tenantbox-audit-seq"];
    if (auditSeq) lease?.noteAudit(Number(auditSeq));
    if (response.statusCode !== 200) return fromAnswer(response, this.endpoint.address, attempt.token);
    this.endpoint.hasAnswered = true;
    this.endpoint.failingSince = undefined;
    if (!onEvent) return { value: await (ask.read ?? readValue)(response) };

    const last = await readEvents(response, (event) => {
      exchange.eventsHeard++;
      onEvent(event);
    });
    if (last.auditSeq) lease?.noteAudit(last.auditSeq);
    if (last.event === "resolve") return { value: last.data };
    const { code, message } = last.data as { code: SandboxErrorCode; message: string };
    throw new SandboxError(code, message);
  }

  /** Makes ready for another attempt, or throws. */
  async #recover(exchange: Exchange, attempt: Attempt, setback: Setback): Promise<void> {
    const { ask, lease } = exchange;
    exchange.mayHaveRun ||= (setback.cause === "cut" || setback.cause === "silent") && !ask.isRepeatable;
    if (setback.cause === "silent") throw exchange.mayHaveRun ? outcomeUnknown(this.endpoint.address) : setback.error;
    if (setback.cause === "final" || ask.isBackground) throw setback.error;
    if (setback.cause === "token-refused") {
      if (this.#token === attempt.token) this.#token = undefined;
      if (exchange.hasFreshToken || typeof this.#access.token !== "function") throw setback.error;
      exchange.hasFreshToken = true;
    } else if (setback.cause === "home-gone") {
      // After a crash, the service that knew the call's key has gone with the handle.
      exchange.mayHaveRun &&= !setback.isKeyUnused;
      if (exchange.mayHaveRun) throw outcomeUnknown(this.endpoint.address);
      if (!lease || !attempt.leaseId || ++exchange.handlesReplaced > MOST_HANDLES_REPLACED) throw setback.error;
      await lease.replace(attempt.leaseId);
    } else {
      await this.#pause(exchange, attempt, setback);
    }
  }

  async #pause(exchange: Exchange, attempt: Attempt, setback: Setback): Promise<void> {
    const { ask, call, mayHaveRun } = exchange;
    exchange.patience ??= new Patience(this.endpoint, ask.retryMs ?? this.#access.retryMs, call.madeAt);
    const pauseMs = exchange.patience.pauseAfter(setback, attempt.startedAt);
    if (pauseMs === undefined) throw mayHaveRun ? outcomeUnknown(this.endpoint.address) : setback.error;
    // A call that may be running must be heard to its end, aborted or not.
    await sleep(pauseMs, undefined, { signal: mayHaveRun ? undefined : call.signal }).catch(() => {
      throw new Abandoned();
    });
  }

  /** Calls that need a token at the same moment share one. */
  #fetchToken(): Promise<string> {
    const fetchOne = async () => {
      const { token } = this.#access;
      this.#token = readToken(typeof token === "function" ? await askHost(token) : token);
      return this.#token;
    };
    this.#fetchingToken ??= fetchOne().finally(() => {
      this.#fetchingToken = undefined;
    });
    return this.#fetchingToken;
  }
}

async function askHost(token: () => string | Promise<string>): Promise<string> {
  try {
    return await untilAborted(async () => token(), AbortSignal.timeout(TOKEN_WAIT_MS));
  } catch (cause) {
    throw new SandboxError("UNAUTHORIZED", "The function that gives the token failed. See this error's cause.", {
      cause,
    });
  }
}

function headersOf({ ask, call, eventsHeard }: Exchange, { token, leaseId }: Attempt): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = { authorization: `Bearer ${token}` };
  if (leaseId) headers["tenantbox-home"] = leaseId;
  if (!ask.isRepeatable) headers["idempotency-key"] = call.key;
  if (ask.onEvent) headers.accept = "application/x-ndjson";
  if (eventsHeard > 0) headers["last-event-id"] = eventsHeard;
  return headers;
}
