// Runs a script on the machine's own bash, in surroundings as close to the sandbox's as they can be made.
import { spawnSync } from "node:child_process";
import { chmodSync, chownSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
/** Root may read and write anything, so it would record other results than the sandbox's user gets. */
const USER = process.getuid?.() === 0 ? { uid: 1000, gid: 1000 } : undefined;
/** Node gives a child sockets for its streams, which /dev/stdout cannot reopen, so they pass through real pipes. */
const LAUNCHER = `umask 022
{ SHLVL=0 bash bash 2>&1 >&3 3>&- | cat >&2; exit "\${PIPESTATUS[0]}"; } 3>&1 | cat
exit "\${PIPESTATUS[0]}"`;
/**
 * The script is a file called "bash", so that messages read "bash: line N:", and it is kept out of the workspace.
 * This shares its first line, and so leaves the numbers alone. With -c, messages and exit codes would differ.
 */
const PROLOGUE = "cd workspace; unset OLDPWD; export OLDPWD; ";

/** Whether this machine has the bash that the sandbox follows. */
export function hasRealBash() {
  return /version 5\.2\..*linux/.test(spawnSync("bash", ["--version"], { encoding: "utf8" }).stdout ?? "");
}

/** Gives `stdout`, `stderr` and `exitCode`. TENANTBOX_GNU_PATH goes in front of the script's PATH. */
export function runOnRealBash(script, { timeoutMs = 60_000 } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "gnu-")));
  const [cwd, home] = [join(root, "workspace"), join(root, "home/user")];
  const PATH = [process.env.TENANTBOX_GNU_PATH, SYSTEM_PATH].filter(Boolean).join(":");
  const env = {
    HOME: home,
    HOSTNAME: "sandbox",
    LC_ALL: "C.UTF-8",
    LOGNAME: "user",
    PATH,
    SHELL: "/bin/bash",
    TZ: "UTC",
    USER: "user",
  };
  try {
    for (const folder of [cwd, home]) mkdirSync(folder, { recursive: true });
    for (const folder of [root, cwd, join(root, "home"), home]) chmodSync(folder, 0o755);
    if (USER) for (const folder of [cwd, home]) chownSync(folder, USER.uid, USER.gid);
    writeFileSync(join(root, "bash"), PROLOGUE + script);
    chmodSync(join(root, "bash"), 0o644);
    const { stdout, stderr, status, error } = spawnSync("bash", ["-c", LAUNCHER], {
      ...USER,
      cwd: root,
      env,
      stdio: ["ignore", "pipe", "pipe"],
      encoding: "utf8",
      timeout: timeoutMs,
      killSignal: "SIGKILL",
      maxBuffer: 2 ** 26,
    });
    if (error) throw error;
    const asInSandbox = (text) => text.replaceAll(PROLOGUE, "").replaceAll(`${root}/`, "/").replaceAll(root, "/");
    return { stdout: asInSandbox(stdout), stderr: asInSandbox(stderr), exitCode: status };
  } finally {
    if (!USER) spawnSync("chmod", ["-R", "u+rwx", root]);
    rmSync(root, { recursive: true, force: true });
  }
}
