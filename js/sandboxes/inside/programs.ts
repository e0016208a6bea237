// Finds and runs the sandbox's programs. No shell is involved, so an argument stays one argument.
import { type ChildProcess, execFile, type SpawnOptions, spawn } from "node:child_process";
import { accessSync, closeSync, constants, openSync, readFileSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "./protocol.js";

const MOST_OUTPUT_BYTES = 32 << 20;
const START_MS = 45_000;

/** The first of `names` that is on the PATH, or is the path of a program. */
export function findProgram(names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(isExecutable);
}

export function requireProgram(name: string, debianPackage: string): string {
  const path = findProgram([name]);
  if (path) return path;
  throw missing(name, `apt-get install ${debianPackage}`);
}

export function missing(what: string, command: string): Failure {
  const where = "in the sandbox's image, or on the host for the local provider";
  return new Failure("UNSUPPORTED", `The sandbox has no ${what}. Install it ${where}: ${command}`);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export interface Finished {
  isOk: boolean;
  stdout: Buffer;
  stderr: string;
}

export function run(
  program: string,
  args: string[],
  options: { timeoutMs: number; stdin?: string },
): Promise<Finished> {
  const limits = { timeout: options.timeoutMs, maxBuffer: MOST_OUTPUT_BYTES, killSignal: "SIGKILL" } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { ...limits, encoding: "buffer" }, (error, stdout, stderr) => {
      if (!error?.killed) return resolve({ isOk: !error, stdout, stderr: stderr.toString().trim() });
      reject(new Failure("TIMEOUT", `${program} did not finish in ${options.timeoutMs / 1000} s. Try again.`));
    });
    // A program that exits without reading has said why on stderr.
    child.stdin?.on("error", () => {}).end(options.stdin);
  });
}

export interface Server {
  /** For messages. */
  name: string;
  command: [program: string, ...args: string[]];
  logFile: string;
  isReady(): Promise<boolean>;
  /** With `detached`, it outlives this call. */
  options?: SpawnOptions;
}

export async function startServer({ name, command, logFile, isReady, options }: Server): Promise<ChildProcess> {
  const [program, ...args] = command;
  const log = openSync(logFile, "w");
  const child = spawn(program, args, { ...options, stdio: ["ignore", log, log] });
  closeSync(log);
  let hasEnded = false;
  child.on("close", () => (hasEnded = true)).on("error", () => (hasEnded = true));
  const deadline = Date.now() + START_MS;
  while (!(await isReady())) {
    if (hasEnded || Date.now() > deadline) {
      child.kill("SIGKILL");
      const said = readFileSync(logFile, "utf8").trim().split("\n").slice(-8).join("\n");
      throw new Failure(hasEnded ? "UNSUPPORTED" : "TIMEOUT", `${name} did not start in the sandbox. ${said}`);
    }
    await sleep(20);
  }
  return child;
}
