import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ALL_BYTES, assertExpiresIn, isRunning, skip, standIn, until, WRONG_KEY } from "./support.mjs";

const { Daytona } = await import("@daytona/sdk");

function clientOf(cloud, apiKey = cloud.apiKey) {
  return new Daytona({
    apiKey,
    apiUrl: `${cloud.url}/api`,
    target: "us",
    useDeprecatedPolling: true,
    otelEnabled: false,
  });
}

async function open(t, parameters) {
  const cloud = await standIn(t, "daytona");
  const daytona = clientOf(cloud);
  return { cloud, daytona, sandbox: await daytona.create(parameters) };
}

describe("Daytona's SDK on the stand-in", { skip }, () => {
  test("creates, finds, extends and deletes a sandbox", async (t) => {
    const { cloud, daytona, sandbox } = await open(t, {
      name: "mine",
      image: "debian:12",
      resources: { cpu: 2 },
      labels: { owner: "a" },
      ttlMinutes: 10,
      domainAllowList: "example.com,*.example.org",
    });
    assertExpiresIn(cloud, "create", 600_000);
    assert.deepEqual([sandbox.state, sandbox.cpu, (await daytona.get("mine")).id], ["started", 2, sandbox.id]);
    const found = [];
    for (const owner of ["a", "b"]) for await (const { id } of daytona.list({ labels: { owner } })) found.push(id);
    assert.deepEqual(found, [sandbox.id]);
    await sandbox.refreshActivity();
    await sandbox.setTtl(3);
    assertExpiresIn(cloud, "extend", 180_000);
    await sandbox.updateNetworkSettings({ networkBlockAll: true });
    assert.ok(sandbox.networkBlockAll);
    await sandbox.delete();
    assert.deepEqual(cloud.leftovers(), []);
    await assert.rejects(daytona.get(sandbox.id), { statusCode: 404 });
  });

  test("takes one kind of egress rule, and on the free plan no domains", async (t) => {
    const daytona = clientOf(await standIn(t, "daytona", { freePlan: true }));
    const refusals = [
      [{ domainAllowList: "example.com", networkAllowList: "203.0.113.7/32" }, /mutually exclusive/],
      [{ networkBlockAll: true, networkAllowList: "203.0.113.7/32" }, /mutually exclusive/],
      [{ networkAllowList: "2001:db8::7/128" }, /IPv4/],
      [{ domainAllowList: "intranet" }, /top-level/],
      [{ domainAllowList: "example.com" }, /cannot be overridden/],
    ];
    for (const [rules, message] of refusals) await assert.rejects(daytona.create(rules), { statusCode: 400, message });
  });

  test("a sandbox that is still starting refuses to be deleted", async (t) => {
    const cloud = await standIn(t, "daytona", { startPolls: Infinity });
    const daytona = clientOf(cloud);
    cloud.fail({ on: "create", status: 500, after: true });
    await assert.rejects(daytona.create({ name: "slow" }), { statusCode: 500 });
    const sandbox = await daytona.get("slow");
    await assert.rejects(sandbox.delete(), { statusCode: 409 });
    await sandbox.delete();
    assert.deepEqual(cloud.leftovers(), []);
  });

  test("an executed command has its streams mixed, and its timeout is a 408", async (t) => {
    const { process } = (await open(t, { envVars: { A: "a" } })).sandbox;
    const { exitCode, result } = await process.executeCommand(
      'echo "$A$B $PWD"; echo e >&2; exit 7',
      "/tmp",
      { B: "b" },
      60,
    );
    assert.deepEqual([exitCode, result.split("\n").sort()], [7, ["", "ab /tmp", "e"]]);
    await assert.rejects(process.executeCommand("sleep 600", undefined, undefined, 1), { statusCode: 408 });
  });

  test("a session keeps its shell, streams whole lines, and ends its processes", async (t) => {
    const { cloud, sandbox } = await open(t);
    const { process } = sandbox;
    await process.createSession("s");
    const first = await process.executeSessionCommand("s", { command: "cd /tmp; echo out; false" });
    assert.deepEqual([first.exitCode, first.stdout], [1, "out\n"]);
    const command = String.raw`read -r word; printf "$word\0 $PWD"; echo err >&2`;
    const { cmdId } = await process.executeSessionCommand("s", { command, runAsync: true });
    const heard = { stdout: "", stderr: "" };
    const hear = (name) => (text) => (heard[name] += text);
    const logs = process.getSessionCommandLogs("s", cmdId, hear("stdout"), hear("stderr"));
    await process.sendSessionCommandInput("s", cmdId, "in");
    await logs;
    assert.deepEqual(heard, { stdout: "in /tmp\n", stderr: "err\n" });
    assert.equal((await process.getSessionCommand("s", cmdId)).exitCode, 0);
    assert.equal((await process.getSessionCommandLogs("s", cmdId)).stderr, "err\n");
    await process.executeSessionCommand("s", { command: "sleep 600", runAsync: true });
    await until(() => isRunning(cloud, "sleep 600"));
    await process.deleteSession("s");
    await until(async () => !(await isRunning(cloud, "sleep 600")));
  });

  test("writes, lists and reads files", async (t) => {
    const { fs } = (await open(t)).sandbox;
    await fs.uploadFile(ALL_BYTES, "in/bytes");
    const [{ name, size, isDir }] = await fs.listFiles("/home/daytona/in");
    assert.deepEqual([name, size, isDir, await fs.downloadFile("in/bytes")], ["bytes", 256, false, ALL_BYTES]);
    await assert.rejects(fs.downloadFile("none"), { statusCode: 404 });
  });

  test("meets a refused key, a throttle and a dropped reply", async (t) => {
    const { cloud, sandbox } = await open(t);
    await assert.rejects(clientOf(cloud, WRONG_KEY).create(), { name: "DaytonaAuthenticationError" });
    cloud.fail({ status: 429, retryAfter: 1, times: Infinity });
    const throttle = await clientOf(cloud)
      .create()
      .catch((error) => error);
    assert.deepEqual(
      [throttle.name, throttle.headers.get("retry-after-sandbox-create")],
      ["DaytonaRateLimitError", "1"],
    );
    cloud.heal();
    cloud.fail({ on: "exec", drop: true, times: Infinity });
    await assert.rejects(sandbox.process.executeCommand("echo ran > mark"), /socket hang up/);
    assert.equal((await cloud.sandboxes()[0].run("cat mark")).stdout, "ran\n");
  });

  test("without a time to live, a sandbox only stops, and keeps its disk", async (t) => {
    const { cloud, sandbox } = await open(t);
    await sandbox.process.executeCommand("echo kept > file");
    await cloud.expire(sandbox.id);
    assert.deepEqual([cloud.machines(), cloud.leftovers()], [[], [sandbox.id]]);
    await assert.rejects(sandbox.process.executeCommand("true"), /Is the Sandbox started/);
    await sandbox.start();
    assert.equal((await sandbox.process.executeCommand("cat file")).result, "kept\n");
    await sandbox.setTtl(1);
    await cloud.expire(sandbox.id);
    assert.deepEqual(cloud.leftovers(), []);
  });
});
