// How the package lives in a Node.js process.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import * as imported from "tenantbox";
import { embeddedOnly, placed } from "../place.mjs";
import { open, ROOT, runNode, scratchFolder } from "../support.mjs";

const OPEN = `import { defineCommand } from "tenantbox";
  import { createTenantHome } from "./tests/place.mjs";
  const customCommands = [defineCommand("greet", () => ({ stdout: "hi" }))];
  const home = await createTenantHome({ tenantId: "t", volumePath: ":memory:", sandbox: { customCommands, secrets: ["hunter2"] } });
  const session = await home.openSession("s");`;

async function startWorker(body, dataDir) {
  const source = `const { parentPort, workerData: { tenant, root } } = require("node:worker_threads");
    const { createTenantHome, defineCommand } = require(root);
    (async () => {
      const customCommands = [defineCommand("tell", ([text]) => parentPort.postMessage(text))];
      const home = await createTenantHome({ ...tenant, sandbox: { customCommands } });
      const session = await home.openSession("main");
      ${body}
    })();`;
  const tenant = await placed({ tenantId: "test", dataDir });
  return new Worker(source, { eval: true, workerData: { tenant, root: ROOT } });
}

test("import and require give one module", () => {
  const required = createRequire(import.meta.url)("tenantbox");
  const { default: _, __esModule, "module.exports": __, ...named } = imported;
  assert.deepEqual(named, { ...required });
});

test("index.d.ts declares the options that the addon takes", async (t) => {
  const files = ["index.d.ts", "types/agent.d.ts", "types/history.d.ts"];
  const declarations = files.map((file) => readFileSync(join(ROOT, file), "utf8")).join("");
  const declared = (name) => {
    const [body] = declarations.match(new RegExp(`interface ${name} .*?\\n}`, "s"));
    return [...body.matchAll(/^ {2}(\w+)\??:/gm)].map(([, key]) => key);
  };
  const { home, session } = await open(t);
  const unknown = { unknown: 1 };
  const create = (options) => imported.createTenantHome({ tenantId: "t", ...options });
  const probes = {
    "TenantHomeOptions AgentOptions StorageOptions": () => create(unknown),
    SandboxOptions: () => create({ sandbox: unknown }),
    Limits: () => create({ sandbox: { limits: unknown } }),
    "ExecOptions BashOptions": () => session.bash("", unknown),
    AuditFilter: () => home.audit.list(unknown),
  };
  for (const [names, probe] of Object.entries(probes)) {
    const taken = await probe().catch(({ message }) => message.match(/one of: (.*)\./)[1].split(", "));
    assert.deepEqual(taken.sort(), [...new Set(names.split(" ").flatMap(declared))].sort());
  }
});

test("a pending call keeps the process alive, and an idle home does not", async () => {
  const result = await runNode(`${OPEN} session.bash("sleep 0.2; greet").then(({ stdout }) => console.log(stdout));`);
  assert.deepEqual(result, { stdout: "hi\n", stderr: "", exitCode: 0, signal: null });
});

test("process.exit does not wait for a script", async () => {
  const result = await runNode(
    `${OPEN} session.bash("echo; while :; do greet; done", { onOutput: () => process.exit(3) });`,
  );
  assert.deepEqual([result.exitCode, result.stderr], [3, ""]);
});

test(
  "TENANTBOX_LOG writes spans to stderr, without the script",
  embeddedOnly("the spans are the service's"),
  async () => {
    const { stderr } = await runNode(`${OPEN} await session.bash("echo hunter2");`, {
      env: { TENANTBOX_LOG: "debug" },
    });
    assert.match(stderr, /call\{tenant="t" session="s"\}.*commit/);
    assert.doesNotMatch(stderr, /hunter2/);
  },
);

test("a worker thread shares a tenant with the main thread, and exits by itself", async (t) => {
  const dataDir = scratchFolder();
  const { session } = await open(t, { dataDir, workspaceFiles: { f: "shared" } });
  const worker = await startWorker(`await session.bash("tell $(cat f); echo back > f");`, dataDir);
  assert.deepEqual(await Promise.all([once(worker, "message"), once(worker, "exit")]), [["shared"], [0]]);
  assert.equal(await session.readFile("f"), "back\n");
});

test("terminating a worker thread stops its scripts, and harms nothing", async (t) => {
  const dataDir = scratchFolder();
  for (const loop of [":", "tell again", "echo more", ":", "tell again", "echo more"]) {
    const script = `tell started; while :; do ${loop}; done`;
    const worker = await startWorker(`session.bash("${script}", { timeoutMs: 600_000, onOutput() {} });`, dataDir);
    await once(worker, "message");
    await worker.terminate();
  }
  const { home, session } = await open(t, { dataDir });
  assert.equal((await session.bash("echo alive")).stdout, "alive\n");
  assert.ok((await home.audit.verify()).ok);
});
