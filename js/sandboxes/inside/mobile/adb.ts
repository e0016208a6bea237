// A connection to the device, for one call. A device that has restarted or moved leaves nothing stale behind.
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { requireProgram, run, startServer } from "../programs.js";
import { type Call, Failure } from "../protocol.js";
import { isListening, listenOnLoopback, proxyOfSandbox, tunnel } from "../sockets.js";

export interface Device {
  /** `host:port`. */
  device: string;
}

/** Runs a line in the device's shell, and gives its output. `exec-out` keeps the bytes as they are. */
export type Shell = (line: string, service?: "shell" | "exec-out") => Promise<Buffer>;

/** Relative, since the path of a socket may have only about 100 bytes. */
const SOCKET = "adb.socket";

/** On its usual port, adb could find the host's own server. It would also search for emulators and nearby devices. */
const PRIVATE_SERVER = {
  ADB_SERVER_SOCKET: `localfilesystem:${SOCKET}`,
  ADB_EMU: "0",
  ADB_LOCAL_TRANSPORT_MAX_PORT: "0",
  ADB_MDNS: "0",
  ADB_USB: "0",
};

export const findAdb = () => requireProgram("adb", "adb");

export async function withDevice<T>(call: Call<Device>, work: (shell: Shell) => Promise<T>): Promise<T> {
  const program = findAdb();
  const adb = (...args: string[]) => run(program, args, { timeoutMs: call.timeoutMs });
  const { device } = call.settings;
  const address = await routeTo(device);
  process.chdir(call.folder);
  Object.assign(process.env, PRIVATE_SERVER);
  rmSync(SOCKET, { force: true });
  const isReady = () => isListening(SOCKET);
  const server = await startServer({ name: "adb", command: [program, "nodaemon", "server"], logFile: "log", isReady });
  try {
    const said = (await adb("connect", address)).stdout.toString().trim();
    if (said.includes("authenticate")) {
      // The device is now asking its owner, and stops asking when the connection ends.
      await adb("-s", address, "wait-for-device").catch(() => Promise.reject(notTrusted(device)));
    } else if (!said.startsWith("connected")) {
      const cure = `Check that ${device} is running, with adb over TCP on.`;
      throw new Failure("PROVIDER_UNREACHABLE", `adb: ${said.replaceAll(address, device)}. ${cure}`);
    }
    return await work(async (line, service = "shell") => {
      const { isOk, stdout, stderr } = await adb("-s", address, service, line);
      if (isOk) return stdout;
      throw new Failure("PROVIDER_UNREACHABLE", `The device ${device} failed: ${stderr || stdout.toString().trim()}`);
    });
  } finally {
    server.kill("SIGKILL");
  }
}

/** adb knows nothing of proxies, so it gets a port here that leads through the sandbox's. */
async function routeTo(device: string): Promise<string> {
  const proxy = proxyOfSandbox();
  if (!proxy) return device;
  const far = await tunnel(proxy, device);
  const relay = createServer({ noDelay: true });
  relay.once("connection", (near: Socket) => pipeline(near, far, near, () => relay.close()));
  far.on("error", () => relay.close());
  return listenOnLoopback(relay);
}

function notTrusted(device: string): Failure {
  return new Failure(
    "UNAUTHORIZED",
    `The device ${device} does not trust this sandbox. Allow debugging on its screen.`,
  );
}
