// What tests share: homes that close themselves, and one-line ways to run a script.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createTenantHome } from "./place.mjs";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

const scratchFolders = [];
process.on("exit", () => {
  for (const folder of scratchFolders) rmSync(folder, { recursive: true, force: true });
});

/** A new folder on the host, removed when the process exits. */
export function scratchFolder() {
  scratchFolders.push(mkdtempSync(join(tmpdir(), "tenantbox-")));
  return scratchFolders.at(-1);
}

/** A home and a session that close after the test `t`. The volume is in memory unless `options` has a `dataDir`. */
export async function open(t, options = {}) {
  const volumePath = options.dataDir ? undefined : ":memory:";
  const home = await createTenantHome({ tenantId: "test", volumePath, ...options });
  t.after(() => home.close());
  return { home, session: await home.openSession("main") };
}

/** Runs one script in a sandbox of its own. Takes `workspaceFiles`, `sandbox` and the options of `session.bash`. */
export async function run(script, { workspaceFiles, sandbox, ...options } = {}) {
  const home = await createTenantHome({ tenantId: "test", volumePath: ":memory:", workspaceFiles, sandbox });
  try {
    return await (await home.openSession("main")).bash(script, options);
  } finally {
    await home.close();
  }
}

/** For `assert.rejects` and `assert.throws`. */
export function sandboxError(code, message = /./) {
  return { name: "SandboxError", code, message };
}

/** Runs an ES module's source in another Node.js process, where it can import "tenantbox". */
export function runNode(source, { env, timeout = 60_000 } = {}) {
  const options = { cwd: ROOT, env: { ...process.env, ...env }, timeout, killSignal: "SIGKILL" };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, ["--input-type=module", "-e", source], options, (_, stdout, stderr) =>
      resolve({ stdout, stderr, exitCode: child.exitCode, signal: child.signalCode }),
    );
  });
}

/** Waits for what another thread or process will bring about. */
export async function until(condition) {
  const deadline = Date.now() + 60_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Still false after a minute: ${condition}`);
    await sleep(10);
  }
}
