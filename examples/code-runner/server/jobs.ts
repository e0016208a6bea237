// A job is a run or a turn of the chat: it streams events, can be stopped, and ends with its connection.
import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { JobEvent } from "../shared/protocol.js";
import { type Exchange, explain, readJson } from "./http.js";
import type { Tenant } from "./tenants.js";

export async function streamJob<Event>(
  { jobs }: Tenant,
  { response }: Exchange,
  work: (send: (event: Event) => void, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  if (response.destroyed) return;
  const id = randomUUID();
  const controller = new AbortController();
  // The sandbox caps a call's output, which bounds what a slow reader can leave waiting here.
  const send = (event: JobEvent<Event>) => void response.write(`${JSON.stringify(event)}\n`);

  jobs.set(id, controller);
  response.on("close", () => controller.abort());
  response.writeHead(200, { "content-type": "application/x-ndjson" });
  send({ type: "started", id });
  try {
    await work(send, controller.signal);
  } catch (error) {
    send({ type: "failed", message: explain(error).message });
  } finally {
    jobs.delete(id);
    response.end();
  }
}

/** Unlike closing the connection, this lets the job say how it ended. One that has already ended is no error. */
export async function stopJob({ jobs }: Tenant, exchange: Exchange): Promise<void> {
  const { id } = await readJson(exchange, z.object({ id: z.string() }));
  jobs.get(id)?.abort();
}
