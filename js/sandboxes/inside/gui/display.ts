// The session's own X server. The session's shell gets its DISPLAY, so what a script starts appears on it.
import { spawn } from "node:child_process";
import { randomBytes, randomInt } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findProgram, requireProgram, run, startServer } from "../programs.js";
import { type Call, EXPORTS_FILE } from "../protocol.js";
import { isListening } from "../sockets.js";

export interface Settings {
  width: number;
  height: number;
  windowManager?: string | false | undefined;
}

/** How to connect to it. */
export interface Display {
  socketPath: string;
  cookie: Buffer;
}

export const COOKIE_KIND = "MIT-MAGIC-COOKIE-1";
const COOKIE_BYTES = 16;
const SOCKETS = "/tmp/.X11-unix";
const WINDOW_MANAGERS = ["openbox", "xfwm4", "fluxbox", "icewm", "jwm"];
const WINDOW_MANAGER_MS = 10_000;
const LOST = "The desktop had ended and was started again. Its windows and their state were lost.";

/** Starts it unless it runs, and points this process at it. `notes` are for the caller. */
export async function useDisplay({ folder, settings }: Call<Settings>): Promise<{ display: Display; notes: string[] }> {
  const [authority, numberFile] = [join(folder, "authority"), join(folder, "display")];
  // The shell's variables outlast the machine, so they tell a replaced one from a first start.
  const hadStarted = process.env.XAUTHORITY === authority || existsSync(numberFile);
  // With an open network, the host's displays and other tenants' are in the same space of numbers.
  const number = existsSync(numberFile) ? readFileSync(numberFile, "utf8") : `${randomInt(1000, 59_000)}`;
  Object.assign(process.env, { DISPLAY: `:${number}`, XAUTHORITY: authority, LC_ALL: "C.UTF-8" });
  const socketPath = join(SOCKETS, `X${number}`);
  const display = () => ({ socketPath, cookie: readFileSync(authority).subarray(-COOKIE_BYTES) });
  const isReady = () => isListening(socketPath);
  if (await isReady()) return { display: display(), notes: [] };

  const windowManager = findWindowManager(settings);
  writeFileSync(authority, newAuthority(), { mode: 0o600 });
  // Xvfb makes this folder only when it is root.
  mkdirSync(SOCKETS, { recursive: true, mode: 0o1777 });
  const screen = ["-screen", "0", `${settings.width}x${settings.height}x24`, "-fbdir", folder, "-noreset"];
  const access = ["-auth", authority, "-nolisten", "tcp", "-nolisten", "local"];
  await startServer({
    name: "Xvfb",
    command: [requireProgram("Xvfb", "xvfb"), `:${number}`, ...screen, ...access],
    logFile: join(folder, "log"),
    isReady,
    options: { detached: true, cwd: folder },
  });
  if (windowManager) await startWindowManager(windowManager, folder);
  writeFileSync(numberFile, number);
  writeFileSync(join(folder, EXPORTS_FILE), `export DISPLAY=:${number} XAUTHORITY="$folder/authority"\n`);
  return { display: display(), notes: hadStarted ? [LOST] : [] };
}

/**
 * One that is still starting can miss a new window, which then never shows. So it is asked for a single desktop until it
 * obeys. That also keeps the wheel from scrolling to another, empty one.
 */
async function startWindowManager(program: string, folder: string): Promise<void> {
  const ask = ["set_num_desktops", "1", "sleep", "0.05", "get_num_desktops"];
  const obeys = async () => `${(await run("xdotool", ask, { timeoutMs: WINDOW_MANAGER_MS })).stdout}`.trim() === "1";
  const child = spawn(program, { detached: true, cwd: folder, stdio: "ignore" }).on("error", () => {});
  const deadline = Date.now() + WINDOW_MANAGER_MS;
  while (child.exitCode === null && Date.now() < deadline && !(await obeys())) await sleep(50);
}

export function findWindowManager({ windowManager }: Settings): string | undefined {
  if (windowManager === false) return undefined;
  return windowManager ? requireProgram(windowManager, basename(windowManager)) : findProgram(WINDOW_MANAGERS);
}

export function readFrameBuffer(folder: string): Buffer {
  return readFileSync(join(folder, "Xvfb_screen0"));
}

/** An Xauthority file with one random cookie, for any address and any display. */
function newAuthority(): Buffer {
  const counted = (bytes: Buffer) => Buffer.concat([Buffer.of(0, bytes.length), bytes]);
  const fields = [Buffer.of(), Buffer.of(), Buffer.from(COOKIE_KIND), randomBytes(COOKIE_BYTES)];
  return Buffer.concat([Buffer.of(0xff, 0xff), ...fields.map(counted)]);
}
