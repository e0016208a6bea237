// Runs the addon's HTTP service until a signal stops it.
import { engine, request } from "../../requests.js";
import { McpErrands } from "../mcp/http.js";
import type { Errand, Settings } from "./native.js";

export async function runServer(settings: Settings, onListening: (url: string) => Promise<void>): Promise<void> {
  let errands: McpErrands | undefined;
  const start = (number: number) => {
    const server = engine.serve(number, settings);
    if (!server) return;
    errands = new McpErrands(server);
    // Not `whenInterrupted`: a reader of the output that has gone is no reason to stop serving.
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => engine.abort(number));
    onListening(server.url).catch(() => {});
  };
  await request(start, { progress: (errand: Errand) => errands?.take(errand) });
}
