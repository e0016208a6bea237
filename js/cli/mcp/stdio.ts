// MCP's stdio transport: a message of JSON on each line, and nothing else on stdout.
import { linesOfStdin, MOST_LINE_BYTES } from "../input.js";
import { interrupted, whenInterrupted } from "../interruption.js";
import { formatBytes, toJson } from "../output.js";
import { ERROR_CODES, failure, type McpServer } from "./server.js";

/** Returns when the input has ended, and all that it asked is answered. */
export async function serveOnStdio(server: McpServer): Promise<void> {
  const unanswered = new Set<Promise<unknown>>();
  whenInterrupted(() => server.cancelAll());
  for await (const line of linesOfStdin()) {
    if (line?.trim() === "") continue;
    const answered: Promise<unknown> = answer(server, line)
      .then((response) => response && send(response))
      .finally(() => unanswered.delete(answered));
    unanswered.add(answered);
  }
  await Promise.all(unanswered);
  interrupted.throwIfAborted();
}

async function answer(server: McpServer, line: string | undefined): Promise<object | undefined> {
  if (line === undefined) {
    return failure(null, ERROR_CODES.invalidRequest, `A message may have ${formatBytes(MOST_LINE_BYTES)} at most.`);
  }
  try {
    return server.receive(JSON.parse(line), send);
  } catch {
    return failure(null, ERROR_CODES.parse, "This line is not JSON.");
  }
}

function send(message: object): void {
  process.stdout.write(`${toJson(message)}\n`);
}
