// Reads what a service answers: one value, or a stream of events.
import { constants } from "node:buffer";
import type { IncomingMessage } from "node:http";
import { SandboxError } from "../error.js";

/** More than a service sends. JSON must also fit in a string. */
const MOST_BYTES = 2 ** 31 - 1;
const NEWLINE = 10;

export interface CallEvent {
  event: string;
  data: unknown;
  auditSeq?: number;
}

export function readBytes(response: IncomingMessage, mostBytes = MOST_BYTES): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const pieces: Buffer[] = [];
    let size = 0;
    response.on("data", (piece: Buffer) => {
      size += piece.length;
      if (size > mostBytes) response.destroy(tooLarge());
      else pieces.push(piece);
    });
    response.on("end", () => resolve(Buffer.concat(pieces, size))).on("error", reject);
  });
}

export async function readValue(response: IncomingMessage): Promise<unknown> {
  if (response.headers["content-type"] === "application/octet-stream") return readBytes(response);
  return parse(await readBytes(response, constants.MAX_STRING_LENGTH));
}

/** Gives the event that ends the call, after `onEvent` has had all the others. */
export async function readEvents(response: IncomingMessage, onEvent: (event: CallEvent) => void): Promise<CallEvent> {
  let last: CallEvent | undefined;
  for await (const line of linesOf(response)) {
    // An empty line is a heartbeat.
    if (line.length === 0) continue;
    const event = parse(line) as CallEvent | null;
    if (typeof event?.event !== "string") throw notAService();
    if (event.event === "resolve" || event.event === "reject") last = event;
    else onEvent(event);
  }
  if (last) return last;
  throw new Error("the answer was cut short");
}

async function* linesOf(response: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let [begun, size]: [Buffer[], number] = [[], 0];
  for await (let piece of response) {
    for (let end = piece.indexOf(NEWLINE); end >= 0; end = piece.indexOf(NEWLINE)) {
      yield Buffer.concat([...begun, piece.subarray(0, end)]);
      [begun, size, piece] = [[], 0, piece.subarray(end + 1)];
    }
    size += piece.length;
    if (size > constants.MAX_STRING_LENGTH) throw tooLarge();
    begun.push(piece);
  }
}

function parse(json: Buffer): unknown {
  try {
    return JSON.parse(json.toString());
  } catch {
    throw notAService();
  }
}

export function notAService(): SandboxError {
  return new SandboxError("PROVIDER_UNREACHABLE", "What answers at this URL is not tenantbox serve. Check the URL.");
}

function tooLarge(): SandboxError {
  return new SandboxError("TOO_LARGE", "The service's answer is too large to hold. Ask for less at once.");
}
