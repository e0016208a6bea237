// Passes a call on to the session's daemon, and starts that if it is not running.
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { startServer } from "../programs.js";
import { type Call, EXPORTS_FILE, Failure, failed, type Reply, withNotes } from "../protocol.js";
import { isListening } from "../sockets.js";
import { findChromium, type Settings } from "./launch.js";
import { LOST } from "./operator.js";

/** Relative, since the path of a socket may have only about 100 bytes. */
export const SOCKET = "browser.socket";

/** The shell's variables outlast the machine, so this one tells a replaced machine from a first start. */
const STARTED = "TENANTBOX_BROWSER";

export async function answer(call: Call<Settings>): Promise<Reply> {
  if (call.method === "prepare") return { value: { chromium: findChromium(call.settings) } };
  process.chdir(call.folder);
  const isReady = () => isListening(SOCKET);
  const isRunning = await isReady();
  if (!isRunning) {
    const command: [string, string] = [process.execPath, join(__dirname, "daemon.js")];
    await startServer({ name: "The browser", command, logFile: "log", isReady, options: { detached: true } });
    writeFileSync(EXPORTS_FILE, `export ${STARTED}=started\n`);
  }
  return withNotes(await ask(call).catch(failed), !isRunning && process.env[STARTED] ? [LOST] : []);
}

async function ask(call: Call): Promise<Reply> {
  const socket = connect(SOCKET);
  socket.write(`${JSON.stringify(call)}\n`);
  try {
    return (await json(socket)) as Reply;
  } catch {
    throw new Failure(
      "PROVIDER_UNREACHABLE",
      "The browser ended during this call, perhaps for lack of memory. Try again.",
    );
  }
}
