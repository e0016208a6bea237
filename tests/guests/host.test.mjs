// How the guests' engine gets on with the process that it is in.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { before, test } from "node:test";
import { Worker } from "node:worker_threads";
import { ROOT, run, runNode, scratchFolder } from "../support.mjs";

const sandbox = { python: true };
const IMPORT = `import { run } from "./tests/support.mjs";`;
const needsLinux = process.platform !== "linux" && "needs Linux";

// It fills the cache, so that no child process has to.
before(() => run("", { sandbox }));

test("guests that are off start no thread and touch no cache", { skip: needsLinux }, async () => {
  const folder = scratchFolder();
  const source = `${IMPORT} import fs from "node:fs"; await run("echo");
    for (const task of fs.readdirSync("/proc/self/task")) console.log(fs.readFileSync("/proc/self/task/" + task + "/comm", "utf8"));`;
  const { stdout } = await runNode(source, { env: { TENANTBOX_CACHE_DIR: folder } });
  assert.match(stdout, /tenantbox-clock/);
  assert.doesNotMatch(stdout, /tenantbox-epoch/);
  assert.deepEqual(readdirSync(folder), []);
});

test("the host's own WebAssembly still traps after a guest has run", async () => {
  // (module (memory 1) (func (export "f") (drop (i32.load (i32.const -1)))))
  const hex = "0061736d01000000010401600000030201000503010001070501016600000a0a010800417f2802001a0b";
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(hex, "hex")));
  assert.equal((await run("python3 -c 'import os; os.abort()'", { sandbox })).exitCode, 1);
  assert.throws(exports.f, /memory access out of bounds/);
});

test("guests run in worker threads, and one may be terminated in mid-run", async () => {
  const start = (code) => {
    const source = `import(${JSON.stringify(new URL("../support.mjs", import.meta.url))}).then(({ run }) =>
      run('python3 -c "${code}"', { sandbox: { python: true }, onOutput: ({ text }) =>
        require("node:worker_threads").parentPort.postMessage(text) }))`;
    return new Worker(source, { eval: true });
  };
  const busy = start("print(1); any(iter(int, 1))");
  assert.deepEqual(await once(busy, "message"), ["1\n"]);
  await busy.terminate();
  assert.deepEqual(await once(start("print(2)"), "message"), ["2\n"]);
});

test("the stages of a pipeline interleave", async () => {
  const double = `python3 -uc 'import sys\nfor line in sys.stdin: print(2 * int(line))'`;
  assert.equal(
    (await run(`seq 1000000000 | ${double} | ${double} | head -15000 | tail -1`, { sandbox })).stdout,
    "60000\n",
  );
});

test("guests wait for room under a limit on the process's data", { skip: needsLinux }, (t) => {
  const source = `${IMPORT}
    const call = () => run("python3 -c 'import time; time.sleep(0.1)'", { sandbox: { python: true }, timeoutMs: 200_000 });
    console.log(...new Set((await Promise.all(Array.from({ length: 200 }, call))).map(({ exitCode }) => exitCode)));`;
  const args = [`--data=${4 * 2 ** 30}`, process.execPath, "--input-type=module", "-e", source];
  const { stdout, stderr, error } = spawnSync("prlimit", args, { cwd: ROOT, encoding: "utf8" });
  if (error) return t.skip("needs prlimit");
  assert.equal(stdout, "0\n", stderr);
});
