import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ALL_BYTES, assertExpiresIn, isRunning, skip, standIn, until, WRONG_KEY } from "./support.mjs";

const { Sandbox, SandboxManager } = await import("@alibaba-group/opensandbox");

async function open(t, options) {
  const cloud = await standIn(t, "opensandbox");
  const connectionConfig = { domain: cloud.url, apiKey: cloud.apiKey, disableMetrics: true };
  const sandbox = await Sandbox.create({ connectionConfig, image: "debian:12", ...options });
  t.after(() => sandbox.close());
  return { cloud, connectionConfig, sandbox };
}

const texts = (lines) => lines.map(({ text }) => text);

describe("OpenSandbox's SDK on the stand-in", { skip }, () => {
  test("creates, finds, renews and kills a sandbox", async (t) => {
    const networkPolicy = { egress: [{ action: "allow", target: "*.example.com" }] };
    const { cloud, connectionConfig, sandbox } = await open(t, { metadata: { owner: "a" }, networkPolicy });
    assertExpiresIn(cloud, "create", 600_000);
    assert.equal((await sandbox.getInfo()).status.state, "Running");
    const manager = SandboxManager.create({ connectionConfig });
    t.after(() => manager.close());
    const found = async (owner) => (await manager.listSandboxInfos({ metadata: { owner } })).items.length;
    assert.deepEqual([await found("a"), await found("b")], [1, 0]);
    const { expiresAt } = await sandbox.renew(90);
    assert.equal(cloud.sandboxes()[0].expiresAt, expiresAt.getTime());
    await assert.rejects(Sandbox.create({ connectionConfig, image: "debian:12", timeoutSeconds: 59 }), /at least 60/);
    await sandbox.kill();
    assert.deepEqual(cloud.leftovers(), []);
  });

  test("runs commands, whose line ends are lost", async (t) => {
    const { commands } = (await open(t, { env: { A: "a" } })).sandbox;
    const script = String.raw`printf "$A$B\r\n\n$PWD\rend"; echo e >&2; exit 7`;
    const { logs, exitCode } = await commands.run(script, { workingDirectory: "/tmp", envs: { B: "b" } });
    assert.deepEqual([texts(logs.stdout), texts(logs.stderr), exitCode], [["ab", "\n", "/tmp", "end"], ["e"], 7]);
    assert.equal((await commands.run("true")).exitCode, 0);
    assert.equal((await commands.run("sleep 600", { timeoutSeconds: 0.2 })).exitCode, -1);
    assert.equal((await commands.run("sleep 600", {}, { onInit: ({ id }) => commands.interrupt(id) })).exitCode, -1);
  });

  test("writes, lists and reads files", async (t) => {
    const { files } = (await open(t)).sandbox;
    await files.writeFiles([{ path: "/work/bytes", data: ALL_BYTES, mode: 750 }]);
    const [{ path, size, mode }] = await files.listDirectory({ path: "/work" });
    assert.deepEqual([size, mode, Buffer.from(await files.readBytes(path))], [256, 750, ALL_BYTES]);
    await assert.rejects(files.readBytes("/none"), { statusCode: 404 });
  });

  test("meets a refused key, a throttle, a dropped stream and an expiry", async (t) => {
    const { cloud, connectionConfig, sandbox } = await open(t);
    const stranger = { connectionConfig: { ...connectionConfig, apiKey: WRONG_KEY }, image: "debian:12" };
    await assert.rejects(Sandbox.create(stranger), { statusCode: 401 });
    cloud.fail({ on: "exec", status: 429, retryAfter: 1 });
    await assert.rejects(sandbox.commands.run("true"), { statusCode: 429 });
    cloud.fail({ on: "exec", drop: true });
    await assert.rejects(sandbox.commands.run("echo started; sleep 600"), /terminated/);
    await until(() => isRunning(cloud, "sleep 600"));
    await cloud.expire(sandbox.id);
    await assert.rejects(sandbox.commands.run("true"), { statusCode: 404 });
  });
});
