import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ALL_BYTES, assertExpiresIn, isRunning, requestsOf, skip, standIn, until, WRONG_KEY } from "./support.mjs";

const { Sandbox } = await import("@vercel/sandbox");

async function open(t, options, standInOptions) {
  const cloud = await standIn(t, "vercel", standInOptions);
  const connection = {
    token: cloud.apiKey,
    teamId: cloud.env.VERCEL_TEAM_ID,
    projectId: cloud.env.VERCEL_PROJECT_ID,
    // The SDK has no option for its address.
    fetch: (url, init) => fetch(String(url).replace("https://vercel.com", cloud.url), init),
  };
  return { cloud, connection, sandbox: await Sandbox.create({ ...connection, ...options }) };
}

const hasStatus = (status) => (error) => error.response.status === status;

describe("Vercel's SDK on the stand-in", { skip }, () => {
  test("creates, finds, extends and deletes a sandbox", async (t) => {
    const options = { name: "mine", timeout: 600_000, tags: { owner: "a" }, networkPolicy: { allow: ["example.com"] } };
    const { cloud, connection, sandbox } = await open(t, options);
    assertExpiresIn(cloud, "create", 600_000);
    const [record] = cloud.sandboxes();
    const { expiresAt } = record;
    await sandbox.extendTimeout(5000);
    assert.equal(record.expiresAt, expiresAt + 5000);
    await sandbox.updateNetworkPolicy("deny-all");
    assert.deepEqual(record.request.networkPolicy, { mode: "deny-all" });
    const found = async (owner) => (await Sandbox.list({ ...connection, tags: { owner } })).sandboxes.length;
    assert.deepEqual([await found("a"), await found("b")], [1, 0]);
    assert.equal((await Sandbox.get({ ...connection, name: "mine" })).status, "running");
    await sandbox.delete();
    assert.deepEqual(cloud.leftovers(), []);
  });

  test("the free plan ends at 45 minutes", async (t) => {
    const { connection, sandbox } = await open(t, { timeout: 2700_000 }, { freePlan: true });
    await assert.rejects(sandbox.extendTimeout(1), hasStatus(400));
    await assert.rejects(Sandbox.create({ ...connection, timeout: 2700_001 }), hasStatus(400));
  });

  test("runs commands without a shell, and kills them", async (t) => {
    const { cloud, sandbox } = await open(t, { env: { A: "a" } });
    const script = String.raw`echo "$A$B $PWD $USER"; printf '\377' >&2; exit 7`;
    const command = await sandbox.runCommand({ cmd: "sh", args: ["-c", script], cwd: "/tmp", env: { B: "b" } });
    assert.deepEqual(
      [await command.stdout(), await command.stderr(), command.exitCode],
      ["ab /tmp ubuntu\n", "\ufffd", 7],
    );
    assert.equal(await (await sandbox.runCommand("echo", ["$A"])).stdout(), "$A\n");
    assert.equal(await (await sandbox.runCommand({ cmd: "id", args: ["-u"], sudo: true })).stdout(), "0\n");
    assert.equal((await sandbox.runCommand({ cmd: "sleep", args: ["600"], timeoutMs: 200 })).exitCode, 137);
    const detached = await sandbox.runCommand({ cmd: "sleep", args: ["601"], detached: true });
    await until(() => isRunning(cloud, "sleep 601"));
    await detached.kill("SIGTERM");
    assert.deepEqual([(await detached.wait()).exitCode, await detached.stdout()], [143, ""]);
  });

  test("writes, lists and reads files", async (t) => {
    const { sandbox } = await open(t);
    await sandbox.mkDir("empty");
    await sandbox.writeFiles([{ path: "in/bytes", content: ALL_BYTES }]);
    assert.deepEqual((await sandbox.fs.readdir("/vercel/sandbox")).sort(), ["empty", "in"]);
    assert.deepEqual(await sandbox.readFileToBuffer({ path: "in/bytes" }), ALL_BYTES);
    assert.equal(await sandbox.readFileToBuffer({ path: "none" }), null);
  });

  test("meets a refused key, a throttle and a dropped stream", async (t) => {
    const { cloud, connection, sandbox } = await open(t);
    await assert.rejects(Sandbox.create({ ...connection, token: WRONG_KEY }), hasStatus(403));
    await assert.rejects(Sandbox.create({ ...connection, teamId: "team_other" }), hasStatus(403));
    cloud.fail({ on: "extend", status: 429, retryAfter: 1 });
    await sandbox.extendTimeout(1000);
    assert.deepEqual(
      requestsOf(cloud, "extend").map(({ status }) => status),
      [429, 200],
    );
    cloud.fail({ on: "exec", drop: true });
    const command = await sandbox.runCommand("sh", ["-c", "echo once; exit 3"]);
    assert.deepEqual([command.exitCode, await command.stdout(), cloud.commands.length], [3, "once\n", 1]);
  });

  test("a sandbox that expires keeps its disk, unless it is not persistent", async (t) => {
    const { cloud, connection, sandbox } = await open(t);
    await sandbox.runCommand("touch", ["kept"]);
    await cloud.expire(sandbox.name);
    assert.deepEqual([cloud.machines(), cloud.leftovers()], [[], [sandbox.name]]);
    assert.equal(await (await sandbox.runCommand("ls")).stdout(), "kept\n");
    assert.deepEqual(
      requestsOf(cloud, "exec").map(({ status }) => status),
      [200, 410, 200],
    );
    const passing = await Sandbox.create({ ...connection, persistent: false });
    await cloud.expire(passing.name);
    assert.deepEqual(cloud.leftovers(), [sandbox.name]);
  });
});
