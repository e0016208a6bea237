// Runs the `tenantbox` program as a user would.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { ROOT, scratchFolder } from "../support.mjs";

export const MAIN = join(ROOT, "dist/cli/main.js");

/** A running program, and what it has printed so far. */
export class Program {
  stdout = "";
  stderr = "";
  bytes = [];

  constructor(file, args, options) {
    this.child = spawn(file, args, { timeout: 120_000, killSignal: "SIGKILL", ...options });
    this.child.stdin.on("error", () => {});
    this.child.stdout.on("data", (chunk) => this.bytes.push(chunk));
    for (const stream of ["stdout", "stderr"]) this.child[stream].on("data", (chunk) => (this[stream] += chunk));
    this.ended = new Promise((resolve) => {
      this.child.on("close", (exitCode) => resolve({ stdout: this.stdout, stderr: this.stderr, exitCode }));
    });
  }

  /** Waits until the output, from the offset `from` on, matches. */
  async prints(pattern, from = 0) {
    const end = this.ended.then(() => true);
    while (!pattern.test(this.stdout.slice(from))) {
      const hasEnded = await Promise.race([
        end,
        new Promise((resolve) => this.child.stdout.once("data", () => resolve())),
      ]);
      if (hasEnded) throw new Error(`It ended without ${pattern}: ${JSON.stringify(this.stdout + this.stderr)}`);
    }
  }
}

/** The program in a new folder of its own, for the tenant "acme". Its stdin stays open unless there is `input`. */
export function newCli() {
  const cwd = scratchFolder();
  const env = { PATH: process.env.PATH, TENANTBOX_TENANT: "acme", TOKEN: "made-up-value" };
  const start = (...args) => new Program(process.execPath, [MAIN, ...args], { cwd, env });
  const cli = (...args) => start(...args).ended;
  return Object.assign(cli, {
    cwd,
    env,
    start,
    dataDir: join(cwd, "data"),
    json: async (...args) => JSON.parse((await cli("--json", ...args)).stdout),
    withInput(input, ...args) {
      const program = start(...args);
      program.child.stdin.end(input);
      return program.ended;
    },
  });
}

export const printed = (stdout, exitCode = 0) => ({ stdout, stderr: "", exitCode });
