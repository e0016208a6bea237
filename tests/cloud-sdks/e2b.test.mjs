import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ALL_BYTES, assertExpiresIn, isRunning, requestsOf, skip, standIn, until, WRONG_KEY } from "./support.mjs";

const { Sandbox } = await import("e2b");

async function open(t, options, standInOptions) {
  const cloud = await standIn(t, "e2b", standInOptions);
  const connection = { apiKey: cloud.apiKey, apiUrl: cloud.url, sandboxUrl: cloud.url };
  return { cloud, connection, sandbox: await Sandbox.create({ ...connection, ...options }) };
}

describe("E2B's SDK on the stand-in", { skip }, () => {
  test("creates, finds, extends and kills a sandbox", async (t) => {
    const network = { allowOut: ["*.example.com"], denyOut: ["0.0.0.0/0"] };
    const { cloud, connection, sandbox } = await open(t, { metadata: { owner: "a b" }, timeoutMs: 600_000, network });
    assertExpiresIn(cloud, "create", 600_000);
    assert.deepEqual(cloud.sandboxes()[0].request.network, network);
    const found = (owner) => Sandbox.list({ ...connection, query: { metadata: { owner } } }).nextItems();
    assert.deepEqual([(await found("a b"))[0].sandboxId, await found("other")], [sandbox.sandboxId, []]);
    assert.equal((await sandbox.getInfo()).state, "running");
    assert.ok(await (await Sandbox.connect(sandbox.sandboxId, connection)).isRunning());
    await sandbox.setTimeout(90_000);
    assertExpiresIn(cloud, "extend", 90_000);
    await assert.rejects(sandbox.updateNetwork({ denyOut: ["example.com"] }), /not an address/);
    await assert.rejects(sandbox.updateNetwork({ allowOut: ["example.com"] }), /ALL_TRAFFIC/);
    await sandbox.kill();
    assert.deepEqual([cloud.leftovers(), await sandbox.isRunning()], [[], false]);
  });

  test("the free plan ends at an hour", async (t) => {
    const { connection } = await open(t, { timeoutMs: 3600_000 }, { freePlan: true });
    await assert.rejects(Sandbox.create({ ...connection, timeoutMs: 3601_000 }), /greater than 1 hours/);
  });

  test("runs commands, and throws for a failure", async (t) => {
    const { sandbox } = await open(t, { envs: { A: "a" } });
    const run = (...args) => sandbox.commands.run(...args);
    const { stdout, stderr, exitCode } = await run('echo "$A$B $PWD $USER"; printf e >&2', {
      cwd: "/tmp",
      envs: { B: "b" },
    });
    assert.deepEqual([stdout, stderr, exitCode], ["ab /tmp user\n", "e", 0]);
    assert.equal((await run("id -u", { user: "root" })).stdout, "0\n");
    await assert.rejects(run("exit 7"), { name: "CommandExitError", exitCode: 7 });
    await assert.rejects(run("true", { cwd: "/none" }), /does not exist/);
    const cat = await run("cat", { background: true, stdin: true });
    await cat.sendStdin("in");
    await cat.closeStdin();
    assert.equal((await cat.wait()).stdout, "in");
  });

  test("a timeout ends a command, and a kill spares its children", async (t) => {
    const { cloud, sandbox } = await open(t);
    await assert.rejects(sandbox.commands.run("sleep 600", { timeoutMs: 1000 }), { name: "TimeoutError" });
    await until(async () => cloud.commands.length > 0 && !(await isRunning(cloud, "sleep 600")));
    const parent = await sandbox.commands.run("sleep 601; true", { background: true });
    await until(() => isRunning(cloud, "sleep 601"));
    assert.ok(await parent.kill());
    await assert.rejects(parent.wait(), { exitCode: -1 });
    assert.ok(await isRunning(cloud, "sleep 601"));
  });

  test("writes, lists and reads files", async (t) => {
    const { sandbox } = await open(t);
    await sandbox.files.write("in/form", new Blob([ALL_BYTES]));
    await sandbox.files.write("in/gzip", new Blob([ALL_BYTES]), { gzip: true });
    const entries = await sandbox.files.list("in");
    assert.deepEqual(
      entries.map(({ path, size }) => `${path} ${size}`),
      ["/home/user/in/form 256", "/home/user/in/gzip 256"],
    );
    for (const { path } of entries)
      assert.deepEqual(Buffer.from(await sandbox.files.read(path, { format: "bytes" })), ALL_BYTES);
    await assert.rejects(sandbox.files.read("none"), { name: "FileNotFoundError" });
  });

  test("meets a refused key, a throttle, a dropped stream and an expiry", async (t) => {
    const { cloud, connection, sandbox } = await open(t);
    await assert.rejects(Sandbox.create({ ...connection, apiKey: WRONG_KEY }), { name: "AuthenticationError" });
    cloud.fail({ on: "extend", status: 429, retryAfter: 1 });
    await sandbox.setTimeout(600_000);
    assert.deepEqual(
      requestsOf(cloud, "extend").map(({ status }) => status),
      [429, 204],
    );
    cloud.fail({ on: "exec", drop: true });
    await assert.rejects(sandbox.commands.run("echo started; sleep 600"), /terminated|closed/);
    await until(() => isRunning(cloud, "sleep 600"));
    await sandbox.setTimeout(1000);
    await until(() => cloud.leftovers().length === 0);
    await assert.rejects(sandbox.commands.run("true"), { name: "SandboxNotFoundError" });
  });
});
