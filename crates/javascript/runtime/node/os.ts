// The sandbox's machine, which tells nothing of the host's.
import { now } from "../core/clock";
import { ERRNOS, SIGNALS } from "../core/errno";
import { invocation } from "../core/invocation";
import { mapValues } from "../core/objects";
import { process, USER_ID } from "./process";

const HOME = "/home/user";

export default {
  EOL: "\n",
  devNull: "/dev/null",
  platform: () => process.platform,
  arch: () => process.arch,
  machine: () => "x86_64",
  type: () => "Linux",
  release: () => "6.1.0-tenantbox",
  version: () => "#1 SMP",
  hostname: () => "sandbox",
  endianness: () => "LE",
  homedir: () => process.env.HOME ?? HOME,
  tmpdir: () => (process.env.TMPDIR || "/tmp").replace(/(?<=.)\/$/, ""),
  userInfo: () => ({ uid: USER_ID, gid: USER_ID, username: "user", homedir: HOME, shell: "/bin/bash" }),
  availableParallelism: () => 1,
  cpus: () => [{ model: "virtual", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
  totalmem: () => invocation.memoryBytes,
  freemem: () => invocation.memoryBytes,
  loadavg: () => [0, 0, 0],
  uptime: () => now() / 1e3,
  networkInterfaces: () => ({}),
  constants: {
    signals: Object.fromEntries(SIGNALS.map((name, index) => [name, index + 1])),
    errno: mapValues(ERRNOS, ([number]) => number),
  },
};
