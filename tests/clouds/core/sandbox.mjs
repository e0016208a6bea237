// One sandbox as a cloud records it: a machine, the request that made it, and when it expires.
import { posix } from "node:path";
import { ensure, Refusal } from "./refusal.mjs";

const LONGEST_TIMER = 2 ** 31 - 1;
const FIND_FORMAT = String.raw`%y\0%s\0%m\0%T@\0%p\0`;

export class Sandbox {
  #commands;
  #onExpiry;
  #timer;
  #pollsLeft;
  /** What to tell when the sandbox stops under its commands. */
  #onStop = new Set();
  createdAt = Date.now();
  expiresAt = null;
  running = true;

  constructor({ id, request, machine, startPolls, commands, onExpiry }) {
    Object.assign(this, { id, request, machine });
    this.#pollsLeft = startPolls;
    this.#commands = commands;
    this.#onExpiry = onExpiry;
  }

  get isStarting() {
    return this.#pollsLeft > 0;
  }

  /** Counts a look at the status, and gives whether that look finds the sandbox started. */
  poll() {
    return this.#pollsLeft-- <= 0;
  }

  expireAt(time) {
    clearTimeout(this.#timer);
    this.expiresAt = time;
    if (time !== null) this.#timer = setTimeout(this.#onExpiry, Math.min(time - Date.now(), LONGEST_TIMER)).unref();
  }

  /** For tests: runs a script without the cloud's API. */
  async run(script) {
    const { stdout, stderr, exitCode } = await this.machine.run(["bash", "-c", script]);
    return { stdout: String(stdout), stderr: String(stderr), exitCode };
  }

  /**
   * Starts a client's command. `read(onOutput)` passes on each stream's name and bytes, and at the end gives
   * `{ exitCode, signal, timedOut, lost }`. `lost` means that the sandbox stopped under the command.
   * As on most clouds, a kill reaches only the first process unless `killsGroup` is set.
   */
  async start(argv, { timeoutMs, killsGroup = false, cwd = ".", ...options } = {}) {
    const child = await this.machine.spawn(argv, { ...options, cwd: this.resolve(cwd) }).catch((error) => {
      throw new Refusal(500, error.code === "E2BIG" ? "argument list too long" : error.message);
    });
    if (!options.isDaemon) this.record(argv);
    let [timedOut, isOver, interrupt] = [false, false];
    const interrupted = new Promise((resolve) => {
      interrupt = resolve;
    });
    const lose = () => interrupt({ lost: true });
    this.#onStop.add(lose);
    if (!this.running) lose();

    const kill = async (signal = "KILL") => {
      await child.kill(signal, { group: killsGroup });
      // Its children may live on and hold the output open.
      child.exited.then((outcome) => outcome.signal && interrupt(outcome));
    };
    const timeOut = async () => {
      timedOut = true;
      await kill();
      interrupt(await child.exited);
    };
    const timer = timeoutMs > 0 ? setTimeout(timeOut, Math.min(timeoutMs, LONGEST_TIMER)) : undefined;

    const read = async (onOutput) => {
      const pass = async (name) => {
        for await (const bytes of child[name]) if (!isOver) await onOutput(name, bytes);
      };
      const finished = Promise.all([pass("stdout"), pass("stderr")]).then(() => child.ended);
      const outcome = await Promise.race([finished, interrupted]);
      isOver = true;
      clearTimeout(timer);
      this.#onStop.delete(lose);
      return { ...outcome, timedOut };
    };
    return { pid: child.pid, stdin: child.stdin, kill, read };
  }

  record(argv) {
    this.#commands.push({ sandboxId: this.id, argv });
  }

  resolve(path) {
    return posix.resolve(this.machine.cwd, path);
  }

  /** Files are reached from inside the machine, where no link leads to the host. */
  async tool(script, args, options) {
    const { stdout, stderr, exitCode } = await this.machine.run(["sh", "-c", script, "sh", ...args], options);
    ensure(exitCode === 0, statusOf(String(stderr)), String(stderr).trim());
    return stdout;
  }

  async isDirectory(path) {
    return (await this.machine.run(["test", "-d", this.resolve(path)])).exitCode === 0;
  }

  readFile(path, options) {
    return this.tool('cat "$1"', [this.resolve(path)], options);
  }

  async writeFile(path, input, { append = false, mode = "", ...options } = {}) {
    const script = `mkdir -p "\${1%/*}/" && cat ${append ? ">>" : ">"} "$1" && { [ -z "$2" ] || chmod "$2" "$1"; }`;
    await this.tool(script, [this.resolve(path), String(mode)], { ...options, input });
  }

  /** With a depth of 0, gives the entry at `path` itself. */
  async listFiles(path, depth = 1, options = {}) {
    const args = [this.resolve(path), String(Math.min(depth, 1)), String(depth), FIND_FORMAT];
    const found = await this.tool('find -H "$1" -mindepth "$2" -maxdepth "$3" -printf "$4"', args, options);
    return [...String(found).matchAll(/(.)\0(\d+)\0(\d+)\0([\d.]+)\0([^\0]*)\0/g)]
      .map(([, type, size, mode, seconds, path]) => ({
        path,
        name: posix.basename(path),
        isDirectory: type === "d",
        size: Number(size),
        octalMode: mode,
        modifiedAt: new Date(seconds * 1000).toISOString(),
      }))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  #halt() {
    this.running = false;
    this.expireAt(null);
    for (const tell of this.#onStop) tell();
  }

  /** Ends every process and keeps the disk. */
  async stop() {
    this.#halt();
    await this.run("kill -KILL -1");
  }

  async destroy() {
    this.#halt();
    await this.machine.end();
  }
}

function statusOf(complaint) {
  if (/No such file|Directory nonexistent/.test(complaint)) return 404;
  return /Permission denied|Read-only/.test(complaint) ? 403 : 400;
}
