// The computer behind a stand-in's sandbox: one bubblewrap that lasts, which each command enters with nsenter.
// It has no network, and a filesystem in memory that shares only the host's programs, read-only.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";

const PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const SHARED = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"];

const CONFINEMENT = [
  ["--unshare-all", "--unshare-user", "--uid", "0", "--gid", "0", "--cap-drop", "ALL"],
  ["--as-pid-1", "--die-with-parent", "--new-session", "--hostname", "sandbox"],
  ...SHARED.map((path) => ["--ro-bind-try", path, path]),
  ["--tmpfs", "/usr/local", "--proc", "/proc", "--dev", "/dev"],
].flat();

// One real uid owns every file. So the system's folders are closed by their mode, which only root overrides, and
// chown has nothing to do. The machine lasts until its standard input closes, as it does when the tests die.
const BOOT = String.raw`
user=$1 home=$2 sudo=$3
mkdir -p /root /home /opt /var/tmp /tmp /usr/local/bin "$home" "$4"
chmod 1777 /tmp /var/tmp
echo 'root:x:0:0::/root:/bin/bash' > /etc/passwd
echo 'root:x:0:' > /etc/group
echo '127.0.0.1 localhost sandbox' > /etc/hosts
if [ "$user" != root ]; then
  echo "$user:x:1000:1000::$home:/bin/bash" >> /etc/passwd
  echo "$user:x:1000:" >> /etc/group
fi
echo '#!/bin/sh' > /usr/local/bin/chown
if [ "$sudo" = true ]; then
  printf '%s\n' '#!/bin/sh' 'while case $1 in -[nEH-]) ;; *) false ;; esac; do shift; done' \
    'exec unshare --map-root-user env "$@"' > /usr/local/bin/sudo
fi
chmod 555 /usr/local/bin/* /usr/local/bin /usr/local /etc /home /opt /var /root /
echo ready
read -r || true`;

// Node gives a child sockets, on which /dev/stdout cannot be opened. The clouds give pipes.
const PIPE_INPUT = "exec < <(exec cat 2>&-);";
const PIPE_OUTPUT = 'exec 2> >(exec cat >&2) > >(exec cat); exec "$@"';
const ANNOUNCE = 'echo $$ >&3; cd "$1" || exit 126; shift; exec env -i "$@" 3>&-';

const canConfine = spawnSync("bwrap", [...CONFINEMENT, "true"]).status === 0;

/** For the `skip` option of a test. */
export const skip = !canConfine && "bubblewrap is missing, or may not run";

const outcome = ([code, signal]) => ({ exitCode: code ?? 128 + constants.signals[signal], signal });

export class Machine {
  #bubblewrap;
  #firstPid;
  #ended;
  alive = true;

  /** `shape` is `{ user, home, cwd, sudo }`. Every command has the variables in `env`. */
  static async boot(shape, env) {
    const machine = new Machine(shape, env);
    await machine.#ready();
    return machine;
  }

  constructor({ user, home, cwd = home, sudo = false }, env) {
    Object.assign(this, { user, home, cwd, env });
    const boot = ["bash", "--norc", "-ec", BOOT, "boot", user, home, String(sudo), cwd];
    this.#bubblewrap = spawn("bwrap", [...CONFINEMENT, "--info-fd", "3", "--setenv", "PATH", PATH, ...boot], {
      env: { PATH: process.env.PATH },
      stdio: ["pipe", "pipe", "inherit", "pipe"],
    });
    this.#ended = once(this.#bubblewrap, "exit").then(() => {
      this.alive = false;
    });
  }

  async #ready() {
    const { stdio } = this.#bubblewrap;
    const [info] = await Promise.all([buffer(stdio[3]), Promise.race([once(stdio[1], "data"), this.#ended])]);
    if (!this.alive) throw new Error("bubblewrap could not start a sandbox");
    this.#firstPid = JSON.parse(info)["child-pid"];
    for (const handle of [this.#bubblewrap, stdio[0], stdio[1]]) handle.unref();
  }

  /**
   * Starts a program in a process group of its own. `exited` gives `{ exitCode, signal }`. So does `ended`, but only
   * when the output has closed, which a background job can delay. A daemon does not keep the tests' process alive.
   */
  async spawn(argv, { cwd = this.cwd, env, user = this.user, hasInput = false, isDaemon = false } = {}) {
    if (!this.alive) throw new Error("The sandbox has ended");
    const [id, HOME] = user === "root" ? [0, "/root"] : [1000, this.home];
    const variables = { PATH, HOME, USER: user, ...this.env, ...env };
    const line = [
      ["nsenter", `--target=${this.#firstPid}`, "--preserve-credentials", "-U", "-m", "-p", "-n", "-i", "-u"],
      // A user namespace of its own leaves the command no power over the machine's mounts.
      ["unshare", `--map-user=${id}`, `--map-group=${id}`, "setsid", "sh", "-c", ANNOUNCE, "sh", cwd],
      Object.entries(variables).map(([name, value]) => `${name}=${value}`),
      argv,
    ].flat();
    const child = spawn("bash", ["--norc", "-c", (hasInput ? PIPE_INPUT : "") + PIPE_OUTPUT, "enter", ...line], {
      env: { PATH },
      stdio: [hasInput ? "pipe" : "ignore", "pipe", "pipe", "pipe"],
    });
    child.stdin?.on("error", () => {}); // A program need not read its input.
    // Node discards what nobody is reading when a child exits.
    const [stdout, stderr] = [child.stdout, child.stderr].map((stream) => stream.pipe(new PassThrough()));
    const closed = once(child, "close");
    const ended = closed.then(outcome);
    const exited = once(child, "exit").then(outcome);
    const pid = Number(await Promise.race([once(child.stdio[3], "data"), closed.then(() => 0)]));
    const kill = async (signal = "KILL", { group = false } = {}) => {
      if (!pid || !this.alive) return;
      await this.run(["bash", "-c", 'kill "-$1" -- "$2"', "kill", String(signal), String(group ? -pid : pid)]);
    };
    if (isDaemon) for (const handle of [child, ...child.stdio]) handle?.unref();
    return { pid, stdin: child.stdin, stdout, stderr, exited, ended, kill };
  }

  /** Runs a program to its end, and gives its output as bytes. */
  async run(argv, { input, ...options } = {}) {
    const child = await this.spawn(argv, { ...options, hasInput: input !== undefined });
    child.stdin?.end(input);
    const [stdout, stderr, end] = await Promise.all([buffer(child.stdout), buffer(child.stderr), child.ended]);
    return { stdout, stderr, ...end };
  }

  async end() {
    this.alive = false;
    this.#bubblewrap.ref();
    this.#bubblewrap.stdin.destroy();
    await this.#ended;
  }
}
