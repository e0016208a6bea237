// Runs scripts that would never end, or would take all memory, and checks that each is stopped and the host is whole.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { scratchFolder } from "../support.mjs";

const MIB = 2 ** 20;
const MOST_PROCESS_BYTES = 600 * MIB;
const MOST_LATENESS_MS = 1000;
/** For a script that should end by itself, or at another limit, however busy the machine is. */
const AMPLE_MS = 60_000;
/** prlimit is Linux's. Its cap counts every stack that is mapped, touched or not. */
const CAP = spawnSync("prlimit", ["--version"]).status === 0 ? ["prlimit", "--data=8000000000"] : [];

export const TIMED_OUT = { exitCode: 124, stderr: /timed out after/, timeoutMs: 300 };
export const OUT_OF_MEMORY = { exitCode: 137, stderr: /out of memory/ };
export const TOO_DEEP = { exitCode: 137, stderr: /too deep|out of memory/ };
/** For a script that takes both time and memory, where the machine's speed decides which runs out first. */
export const STOPPED = { exitCode: [124, 137], stderr: /timed out after|out of memory|too deep/, timeoutMs: 1000 };

let host;
let tenants = 0;
const dataDir = scratchFolder();
after(() => host?.disconnect());

/**
 * Adds a test for each `[name, script, expected]`, all run in one process with `memoryBytes` at 128 MiB.
 *
 * `expected` has `exitCode` (one or several) and `stderr`. It may have `timeoutMs`, `sandbox`, `workspaceFiles`, and
 * `calls`: how many times to run the script in one session, with `$CALL` counting, until it fails.
 */
export function testRunaways(runaways) {
  for (const [name, script, expected] of runaways) {
    test(name, { timeout: 2 * AMPLE_MS }, (t) => check(t, script, expected));
  }
}

async function check(t, script, { exitCode, stderr, timeoutMs = AMPLE_MS, calls = 1, sandbox, workspaceFiles }) {
  const limits = { memoryBytes: 128 * MIB, ...sandbox?.limits };
  const home = { tenantId: `tenant-${++tenants}`, dataDir, workspaceFiles, sandbox: { ...sandbox, limits } };
  let isWhole = false;
  t.after(() => isWhole || endHost());
  const outcome = await ask({ script, timeoutMs, calls, home });

  assert.ok(outcome.peakBytes < MOST_PROCESS_BYTES, `the process grew to ${Math.round(outcome.peakBytes / MIB)} MiB`);
  isWhole = true;
  assert.ok([exitCode].flat().includes(outcome.exitCode), `exit ${outcome.exitCode}: ${outcome.stderr.slice(-300)}`);
  assert.match(outcome.stderr, stderr);
  assert.ok(outcome.durationMs < timeoutMs + MOST_LATENESS_MS, `it took ${outcome.durationMs} ms of ${timeoutMs}`);
  assert.equal(outcome.afterwards.stdout, "STILL\n", outcome.afterwards.stderr);
}

async function ask(message) {
  const [program, ...args] = [...CAP, process.execPath, fileURLToPath(new URL("host.mjs", import.meta.url))];
  host ??= spawn(program, args, { stdio: ["ignore", "ignore", "inherit", "ipc"] });
  host.send(message);
  const settled = new AbortController();
  const [answered, exited] = ["message", "exit"].map((event) => once(host, event, { signal: settled.signal }));
  const died = exited.then(([code, signal]) => assert.fail(`the host process ended with ${signal ?? code}`));
  const [outcome] = await Promise.race([answered, died]).finally(() => settled.abort());
  return outcome;
}

function endHost() {
  host?.kill("SIGKILL");
  host = undefined;
}
