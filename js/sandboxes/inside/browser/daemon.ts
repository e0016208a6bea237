// Keeps the browser between calls. It takes one call on each connection, as a line of JSON, in the order they come.
import { rmSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { Workspace } from "../files.js";
import { type Call, failed, type Reply } from "../protocol.js";
import { Downloads } from "./downloads.js";
import { SOCKET } from "./index.js";
import { launch, type Settings } from "./launch.js";
import type { Files } from "./methods.js";
import { Operator } from "./operator.js";

const operator = new Operator();
const downloads = new Downloads();
let queue: Promise<unknown> = Promise.resolve();

function serve(socket: Socket): void {
  const hungUp = new AbortController();
  socket.on("close", () => hungUp.abort());
  createInterface(socket)
    .on("error", () => socket.destroy())
    .once("line", (line) => {
      queue = queue
        .then(() => answer(JSON.parse(line), hungUp.signal))
        .catch(failed)
        .then((reply) => socket.end(JSON.stringify(reply)));
    });
}

async function answer(call: Call<Settings>, signal: AbortSignal): Promise<Reply> {
  const workspace = new Workspace(call.workspace);
  const start = async () => ({ ...(await launch(call)), downloads });
  const reply = await operator.answer(call, { start, files: filesOf(workspace), signal });
  if (signal.aborted || !("value" in reply)) return reply;
  const notes = reply.notes ?? [];
  const paths = await downloads.collect(workspace, notes);
  return { ...reply, notes, value: { ...reply.value, ...(paths.length > 0 && { downloads: paths }) } };
}

function filesOf(workspace: Workspace): Files {
  return {
    upload: async (path) => workspace.source(path),
    async save(bytes, { filename, folder, name }) {
      const file = filename ? workspace.target(filename) : workspace.newTarget(folder, name);
      writeFileSync(file, bytes);
      return { path: workspace.shown(file), file };
    },
  };
}

rmSync(SOCKET, { force: true });
createServer(serve).listen(SOCKET);
// Playwright takes over this signal to close the browser, and would leave the daemon running.
process.on("SIGTERM", () => process.exit());
