// `fetch`. The host applies the egress policy to each request and each redirect.
import { ReadableStream } from "web-streams-polyfill";
import { type Arguments, host, type Payload, type Reply } from "../core/host";
import { jobs } from "../core/loop";
import { Queue } from "../core/queue";
import { onAbort } from "../node/events";
import { Request, type RequestOptions, Response } from "./messages";
import { URL } from "./url";

/** Each takes one of the call's tasks, so the rest wait their turn. */
const MOST_AT_ONCE = 64;
const DEFAULT_HEADERS = { accept: "*/*", "user-agent": "node", "accept-encoding": "gzip, deflate" };
const WITHOUT_BODY = [101, 204, 205, 304];

const waiting = new Queue<() => void>();
let running = 0;

function networkError(failure: string, { url }: Request, message = "fetch failed"): TypeError {
  const isCode = /^E[A-Z]+$/.test(failure);
  const cause = new Error(isCode ? `connect ${failure} ${new URL(url).host}` : failure);
  return new TypeError(message, { cause: isCode ? Object.assign(cause, { code: failure }) : cause });
}

async function perform<Name extends "fetch" | "readBody">(
  request: Request,
  name: Name,
  args: Arguments<Name>,
  payload?: Payload,
): Promise<Reply<Name>> {
  if (++running > MOST_AT_ONCE) await new Promise<void>((resume) => waiting.push(resume));
  const { promise, resolve, reject } = Promise.withResolvers<Reply<Name>>();
  const fail = (failure: string) => reject(networkError(failure, request, name === "fetch" ? undefined : "terminated"));
  let stopWatching = () => {};
  try {
    request.signal.throwIfAborted();
    const job = jobs.start(name, args, ({ value, failure }) => (value ? resolve(value) : fail(`${failure}`)), payload);
    stopWatching = onAbort(request.signal, (reason) => {
      job.cancel();
      reject(reason);
    });
    return await promise;
  } finally {
    stopWatching();
    running--;
    waiting.shift()?.();
  }
}

function bodyStream(request: Request, body: number): ReadableStream<Uint8Array> {
  return new ReadableStream(
    {
      async pull(controller) {
        const piece = await perform(request, "readBody", { body });
        if (piece.length > 0) controller.enqueue(piece);
        else controller.close();
      },
      cancel: () => host("dropBody", { body }),
    },
    { highWaterMark: 0 },
  );
}

export async function fetch(input: unknown, options?: RequestOptions): Promise<Response> {
  const request = new Request(input, options);
  const { method, redirect } = request;
  if (!/^https?:/.test(request.url)) throw networkError("only http and https are supported", request);
  const defaults = Object.entries(DEFAULT_HEADERS).filter(([name]) => !request.headers.has(name));
  // As it was typed: parsing puts the host in lower case, after which a secret in it would not be found.
  const url = typeof input === "string" ? input.trim().toWellFormed() : request.url;
  const args = { url, method, headers: [...request.headers, ...defaults], follows: redirect === "follow" };
  const head = await perform(request, "fetch", args, await request.bytes());

  const hasBody = method !== "HEAD" && !WITHOUT_BODY.includes(head.status);
  if (!hasBody) host("dropBody", { body: head.body });
  const body = hasBody ? bodyStream(request, head.body) : null;
  const response = new Response(body, { status: head.status, statusText: head.reason, headers: head.headers });
  if (redirect === "error" && Math.floor(head.status / 100) === 3 && response.headers.has("location")) {
    throw networkError("unexpected redirect", request);
  }
  return Object.assign(response, { type: "basic", url: head.url, redirected: head.redirected });
}
