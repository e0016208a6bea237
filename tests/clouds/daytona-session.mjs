// A Daytona process session: one lasting shell, which runs the commands in turn and logs their output by the line.
import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";

const PREFIXES = { stdout: "\x01\x01\x01", stderr: "\x02\x02\x02" };
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** It emits "change" for more log, and when it is over. */
class Command extends EventEmitter {
  id = randomUUID();
  lines = [];
  isOver = false;
  openStreams = 2;

  constructor(command) {
    super();
    this.command = command;
  }

  /** The log from one line on, with a prefix on each line; or else the plain lines of the one stream named. */
  log({ from = 0, only } = {}) {
    const lines = this.lines.slice(from).filter(({ name }) => !only || name === only);
    return Buffer.from(lines.map(({ name, line }) => `${only ? "" : PREFIXES[name]}${line}\n`).join(""), "latin1");
  }

  finish() {
    this.isOver = true;
    this.emit("change");
  }
}

export class Session {
  #sandbox;
  #shell;
  #mark = randomUUID();
  #partial = { stdout: "", stderr: "" };
  #current = { stdout: 0, stderr: 0 };
  #input = `/tmp/.daytona-input-${this.#mark}`;
  commands = [];

  static async open(sandbox) {
    const session = new Session();
    session.#sandbox = sandbox;
    session.#shell = await sandbox.start(["bash"], { hasInput: true, killsGroup: true, isDaemon: true });
    session.#shell.stdin.write(`mkfifo ${session.#input}\n`);
    session.#shell.read((name, bytes) => session.#hear(name, bytes)).then(({ lost }) => lost && session.#abandon());
    return session;
  }

  /** As on Daytona, the command's input never ends, and one that exits the shell never gets an exit code. */
  run(text) {
    const command = new Command(text);
    this.commands.push(command);
    this.#sandbox.record([text]);
    const report = `echo "${this.#mark}$?"; echo ${this.#mark} >&2`;
    this.#shell.stdin.write(`eval ${quote(text)} <> ${this.#input}; ${report}\n`);
    return command;
  }

  sendInput(text) {
    return this.#sandbox.writeFile(this.#input, text.endsWith("\n") ? text : `${text}\n`);
  }

  async close() {
    await this.#shell.kill();
    this.#abandon();
  }

  #abandon() {
    for (const command of this.commands) command.finish();
  }

  /** Daytona copies the output with the shell's `read`, which drops NULs and ends an unfinished line. */
  #hear(name, bytes) {
    const lines = (this.#partial[name] + bytes.toString("latin1").replaceAll("\0", "")).split("\n");
    this.#partial[name] = lines.pop();
    for (const text of lines) {
      const command = this.commands[this.#current[name]];
      if (!command) return;
      const [line, status] = text.split(this.#mark);
      if (line || status === undefined) command.lines.push({ name, line });
      if (status) command.exitCode = Number(status);
      if (status !== undefined) this.#current[name]++;
      if (status !== undefined && --command.openStreams === 0) command.finish();
      else command.emit("change");
    }
  }
}
