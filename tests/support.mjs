// What tests share: homes that close themselves, and one-line ways to run a script.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createTenantHome } from "./place.mjs";

export { until } from "./until.mjs";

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

/** The output of a script that must succeed. */
export async function stdoutOf(session, script, options) {
  const { stdout, stderr, exitCode } = await session.bash(script, options);
  assert.equal(exitCode, 0, stderr);
  return stdout;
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
