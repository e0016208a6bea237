// Keeps the browser between calls. It takes one call on each connection, as a line of JSON, in the order they come.
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { Workspace } from "../files.js";
import { type Call, Failure, failed, type Outcome, type Reply, withNotes } from "../protocol.js";
import { LOST, SOCKET } from "./index.js";
import { launch, type Settings } from "./launch.js";
import { METHODS, type Scene } from "./methods.js";
import { clip } from "./text.js";
import { Window } from "./window.js";

const ELEMENT_MS = 10_000;
/** After Playwright's own timeouts, which say more. Some of its calls have none. */
const GRACE_MS = 15_000;

let window: Window | undefined;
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
  if (call.method === "browser_close") {
    await window?.launched.browser.close();
    window = undefined;
    return { value: { success: true } };
  }
  const scene = sceneOf(call, await openWindow(call), signal);
  const method = METHODS[call.method as keyof typeof METHODS];
  const reply = await bounded(method(call.input as never, scene), call, signal).catch((error) =>
    failed(explain(error)),
  );
  // Nobody would read what there is to report, so it waits for the next call.
  if (signal.aborted) return reply;
  const notes = [...scene.window.notes];
  scene.window.notes.clear();
  if (!("value" in reply)) return withNotes(reply, notes);
  const downloads = await scene.window.downloads.collect(scene.workspace, notes);
  return withNotes({ ...reply, value: { ...reply.value, ...(downloads.length > 0 && { downloads }) } }, notes);
}

async function openWindow(call: Call<Settings>): Promise<Window> {
  if (window?.launched.browser.isConnected()) return window;
  const hasDied = window !== undefined;
  window = await Window.open(await launch(call), call.settings);
  if (hasDied) window.notes.add(LOST);
  return window;
}

function sceneOf({ workspace, room, timeoutMs }: Call, window: Window, signal: AbortSignal): Scene {
  const [wait, briefly] = [timeoutMs, Math.min(timeoutMs, ELEMENT_MS)];
  return {
    window,
    workspace: new Workspace(workspace),
    room,
    wait: { timeout: wait, signal },
    briefly: { timeout: briefly, signal },
  };
}

function bounded(work: Promise<Outcome>, { timeoutMs }: Call, signal: AbortSignal): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new Failure("TIMEOUT", "The page does not answer. Close it with browser_tab_close."));
    const timer = setTimeout(giveUp, timeoutMs + GRACE_MS);
    signal.addEventListener("abort", giveUp);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Playwright's message has a first line, and then a log that repeats itself and ends with what it was waiting for. */
function explain(error: Error): Error {
  if (error instanceof Failure) return error;
  const [first = "", ...log] = stripVTControlCharacters(error.message).split("\n");
  const reason = log.findLast((line) => /intercepts|is not|did not find|waiting for get/.test(line)) ?? "";
  const message = clip(`${first.replace(/^\w+\.\w+: (Error: )?/, "")} ${reason.replace(/^[\s-]+/, "")}`.trim(), 1000);
  if (error.name === "TimeoutError") return new Failure("TIMEOUT", message);
  return new Failure(/net::|closed|crashed/.test(first) ? "PROVIDER_UNREACHABLE" : "INVALID_ARGUMENT", message);
}

rmSync(SOCKET, { force: true });
createServer(serve).listen(SOCKET);
// Playwright takes over this signal to close the browser, and would leave the daemon running.
process.on("SIGTERM", () => process.exit());
