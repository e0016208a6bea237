// A stand-in for an Android device: adb's wire protocol over TCP, and a real `sh` that knows three of its commands.
// https://android.googlesource.com/platform/packages/modules/adb/+/main/docs/dev/protocol.md
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { scratchFolder } from "../support.mjs";

const HEADER_BYTES = 24;
const [VERSION, MOST_PAYLOAD] = [0x01000001, 256 << 10];
const BANNER = "device::ro.product.name=standin;ro.product.model=standin;ro.product.device=standin;features=shell_v2";
const [TOKEN, PUBLIC_KEY] = [1, 3];
const OWNER_MS = 500;
const [STDOUT, STDERR, EXIT] = [1, 2, 3];

const COMMANDS = `
input() { [ ! -f broken ] || { echo "Can't find service: input" >&2; return 20; }; printf '%s\\0' "$@" >> input; printf '\\1' >> input; }
wm() { printf 'Physical size: 1080x2400\\nOverride size: 720x1600\\n'; }
screencap() { /bin/cat screen; }
`;

/** With `owner`, it knows no key, and its owner "allows" the one that is offered, or "ignores" the question. */
export async function startDevice({ screen = "", owner } = {}) {
  const folder = scratchFolder();
  const file = (name) => join(folder, name);
  writeFileSync(file("screen"), screen);
  const sockets = new Set();
  const server = createServer((socket) => {
    sockets.add(socket.on("error", () => {}));
    serve(socket, folder, owner);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    address: `127.0.0.1:${server.address().port}`,
    file,
    /** The arguments of each `input` since this was last called. */
    takeInput() {
      const log = existsSync(file("input")) ? readFileSync(file("input"), "utf8") : "";
      rmSync(file("input"), { force: true });
      return log
        .split("\x01")
        .slice(0, -1)
        .map((call) => call.split("\0").slice(0, -1));
    },
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}

function serve(socket, folder, owner) {
  const send = (...message) => socket.write(encode(...message));
  /** What each stream has yet to send. A piece waits for the OKAY of the one before. */
  const unsent = new Map();
  const advance = (id) => {
    const rest = unsent.get(id);
    if (rest.length === 0) return send("CLSE", id, id);
    unsent.set(id, rest.subarray(MOST_PAYLOAD));
    send("WRTE", id, id, rest.subarray(0, MOST_PAYLOAD));
  };
  onMessages(socket, (command, id, payload) => {
    const isKeyOffered = command === "AUTH" && id === PUBLIC_KEY;
    const greet = () => send("CNXN", VERSION, MOST_PAYLOAD, Buffer.from(BANNER));
    if (command === "CNXN" && !owner) greet();
    else if (isKeyOffered && owner === "allows") setTimeout(greet, OWNER_MS);
    else if (command === "CNXN" || (command === "AUTH" && !isKeyOffered)) send("AUTH", TOKEN, 0, Buffer.alloc(20));
    else if (command === "OPEN") {
      unsent.set(id, runService(payload.toString().replace(/\0$/, ""), folder));
      send("OKAY", id, id);
      advance(id);
    } else if (command === "OKAY") advance([...unsent.keys()].at(-1));
    else if (command === "WRTE") send("OKAY", id, id);
  });
}

function runService(service, cwd) {
  const [, name, line] = /^([^:]*):(.*)$/s.exec(service);
  // With no programs on its PATH, text that escaped its quotes could still make a file here, and do no more.
  const options = { cwd, env: { PATH: cwd }, maxBuffer: 2 ** 26 };
  const { stdout, stderr, status } = spawnSync("/bin/sh", ["-c", COMMANDS + line], options);
  if (!name.includes("v2")) return stdout;
  const packet = (kind, data) => [Buffer.of(kind), uint32(data.length), data];
  return Buffer.concat([...packet(STDOUT, stdout), ...packet(STDERR, stderr), ...packet(EXIT, Buffer.of(status))]);
}

function onMessages(socket, listener) {
  let held = Buffer.of();
  socket.on("data", (data) => {
    held = Buffer.concat([held, data]);
    while (held.length >= HEADER_BYTES && held.length >= HEADER_BYTES + held.readUInt32LE(12)) {
      const end = HEADER_BYTES + held.readUInt32LE(12);
      listener(held.toString("latin1", 0, 4), held.readUInt32LE(4), held.subarray(HEADER_BYTES, end));
      held = held.subarray(end);
    }
  });
}

function encode(command, first, second, payload = Buffer.of()) {
  const code = Buffer.from(command).readUInt32LE();
  const checksum = payload.reduce((sum, byte) => sum + byte, 0);
  return Buffer.concat([...[code, first, second, payload.length, checksum, ~code >>> 0].map(uint32), payload]);
}

function uint32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value);
  return bytes;
}
