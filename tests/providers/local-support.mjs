import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder, stdoutOf as stdoutWithin, until } from "../support.mjs";

export const IS_ROOT = process.getuid?.() === 0;

export const local = (settings, sandbox) => ({ sandbox: { provider: { name: "local", ...settings }, ...sandbox } });

export const stdoutOf = (session, script, options) => stdoutWithin(session, script, { timeoutMs: 120_000, ...options });

/** A test's options, which skip it unless `command` succeeds with the programs that a sandbox sees. */
export function needs(command) {
  const { status } = spawnSync("/bin/sh", ["-c", command], { env: { PATH: "/usr/local/bin:/usr/bin:/bin" } });
  return { skip: status !== 0 && `needs ${command}` };
}

const outsideMachines = scratchFolder();
chmodSync(outsideMachines, 0o755);
let count = 0;

/** A folder that any user may read and write, with `content` in its `file`. So only confinement keeps a script out. */
export function hostFolder(content = "") {
  const folder = join(outsideMachines, `${++count}`);
  mkdirSync(folder);
  chmodSync(folder, 0o777);
  writeFileSync(join(folder, "file"), content);
  chmodSync(join(folder, "file"), 0o666);
  return folder;
}

/** What `file` in the process's folder of `/proc` holds. Nothing once it has ended. */
export function readProcess(id, file) {
  try {
    return readFileSync(`/proc/${id}/${file}`, "latin1");
  } catch {
    return "";
  }
}

export function processesWith(text, file) {
  return readdirSync("/proc").filter((id) => /^\d+$/.test(id) && readProcess(id, file).includes(text));
}

/** Gives this process a `TMPDIR` of its own, so that the machines there are its alone. */
export function ownMachines() {
  const folder = scratchFolder();
  process.env.TMPDIR = folder;
  const machines = () => readdirSync(folder).filter((name) => name.endsWith(".local-sandbox"));
  const processesOf = (name) => processesWith(`${name}/workspace /workspace `, "mountinfo");
  // The first process of the namespace takes the others with it.
  const kill = async (name) => {
    process.kill(Number(processesOf(name).find((id) => /^NSpid:.*\s1$/m.test(readProcess(id, "status")))), "SIGKILL");
    await until(() => !machines().includes(name));
  };
  return { folder, machines, processesOf, kill };
}
