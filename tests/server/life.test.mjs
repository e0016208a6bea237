// Starting, draining and restarting, and what an operator sees meanwhile.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createTenantHome, defineCommand } from "tenantbox";
import { MAIN, Program } from "../cli/support.mjs";
import { serverFor, TOKEN } from "../service/server.mjs";
import { sandboxError, scratchFolder, until } from "../support.mjs";
import { auditOf, beginScript, exec, logOf, metric, SESSION, send, TENANT, verdict, WAIT } from "./support.mjs";

const ANY_PORT = ["--listen", "127.0.0.1:0"];

function serve(args, env = { TENANTBOX_TOKEN: TOKEN }, cwd = scratchFolder()) {
  return new Program(process.execPath, [MAIN, "serve", ...args], { cwd, env }).ended;
}

test("it does not start without a good token, and leaves nothing behind", async () => {
  for (const [env, message] of [
    [{}, /TENANTBOX_TOKEN is not set/],
    [{ TENANTBOX_TOKEN: "short" }, /16 ASCII characters/],
  ]) {
    const cwd = scratchFolder();
    const { stderr, exitCode } = await serve(ANY_PORT, env, cwd);
    assert.match(stderr, message);
    assert.deepEqual([exitCode, existsSync(join(cwd, "data"))], [2, false]);
  }
});

test("it names what is wrong with its flags or its config", async (t) => {
  const file = (content) => {
    const path = join(scratchFolder(), "file");
    writeFileSync(path, content);
    return path;
  };
  const taken = new URL((await serverFor(t)).url).host;
  const faults = [
    [["--listen", "8080"], /--listen must be an address and a port/],
    [["--listen", taken], /Cannot listen on 127.0.0.1/],
    [[...ANY_PORT, "--tenant", "acme"], /no --tenant/],
    [[...ANY_PORT, "--data-dir", file("")], /Give a --data-dir that this process can write/],
    [[...ANY_PORT, "--config", "missing.json"], /--config cannot be read/],
    [[...ANY_PORT, "--config", file("{")], /config cannot be used.*line 1/],
    [[...ANY_PORT, "--config", file('{"caps":{"call":1}}')], /Unknown option caps\.call/],
    [[...ANY_PORT, "--config", file('{"sandbox":{"allowedHosts":["https://a.test"]}}')], /sandbox\.allowedHosts\[0]/],
    [[...ANY_PORT, "--tls-key", file("")], /together/],
    [[...ANY_PORT, "--tls-key", file(""), "--tls-cert", file("")], /--tls-cert must be/],
  ];
  for (const [args, message] of faults) {
    const { stderr, exitCode } = await serve(args);
    assert.match(stderr, message);
    assert.notEqual(exitCode, 0);
  }
});

test("SIGTERM refuses new calls, and lets a running one call its client back and end", async (t) => {
  const server = await serverFor(t);
  let stopped;
  const during = defineCommand("during", async (_, { fs }) => {
    stopped = server.stop();
    await until(async () => (await send(server, "GET", "/healthz")).status === 503);
    const { status, body } = await exec(server, "true");
    await fs.writeFile("refusal", `${status} ${body.reason}\n`);
  });
  const heard = [];
  const onAudit = ({ kind }) => heard.push(kind);
  const options = { tenantId: "acme", remote: server.remote, sandbox: { customCommands: [during] }, onAudit };
  const home = await createTenantHome(options);
  t.after(() => home.close());
  const { stdout, exitCode } = await (await home.openSession("chat")).bash("during; cat refusal");
  assert.deepEqual([stdout, exitCode, heard.at(-1)], ["503 draining\n", 0, "bash"]);
  assert.deepEqual(await stopped, { exitCode: 0, signal: null });
  assert.ok(!existsSync(join(server.dataDir, "tenants/acme.db-wal")), "the volume was closed");
});

test("a call that outlasts the drain is aborted, and what it did is kept", async (t) => {
  const server = await serverFor(t, { config: { caps: { drainMs: 200 } } });
  await exec(server, "mkdir d; cd d; export A=1", { session: `${TENANT}/sessions/other` });
  const { answer } = await beginScript(server, WAIT);
  assert.deepEqual(await server.stop(), { exitCode: 0, signal: null });
  assert.equal((await answer).body.exitCode, 130);
  await server.restart();
  assert.equal((await auditOf(server)).at(-1).exitCode, 130);
  const { body } = await exec(server, "echo $PWD $A ../start*", { session: `${TENANT}/sessions/other` });
  assert.equal(body.stdout, "/workspace/d 1 ../started-chat\n");
});

test("busy clients ride through restarts, and each write lands once", async (t) => {
  const server = await serverFor(t);
  const remote = { ...server.remote, retryMs: 120_000 };
  let [isOver, written] = [false, 0];
  const write = async (name) => {
    const home = await createTenantHome({ tenantId: "acme", remote });
    const session = await home.openSession(name);
    for (; !isOver; written++) await session.bash("echo >> log");
    await home.close();
  };
  const restart = async () => {
    for (let round = 0; round < 3; round++) {
      const before = written;
      await until(() => isOver || written > before + 50);
      await server.restart();
    }
  };
  const end = () => (isOver = true);
  const outcomes = await Promise.allSettled(
    [restart(), ..."abcdefgh".split("").map(write)].map((one) => one.finally(end)),
  );
  assert.deepEqual(outcomes.map(({ reason }) => reason).filter(Boolean), []);
  assert.equal((await exec(server, "wc -l < log")).body.stdout, `${written}\n`);
});

test("a session that one client keeps is still kept after another has released it", async (t) => {
  const server = await serverFor(t);
  const { home } = (await send(server, "POST", `${TENANT}/homes`)).body;
  const headers = { "tenantbox-home": home };
  await send(server, "PUT", SESSION, { headers, body: { keep: true } });
  await send(server, "POST", `${SESSION}/release`);
  await exec(server, "touch /tmp/kept", { headers });
  await send(server, "DELETE", `${TENANT}/homes/${home}`);
  assert.equal((await exec(server, "ls /tmp")).body.stdout, "kept\n");
});

test("metrics count by route, and the log is JSON with no tenant's data", async (t) => {
  const server = await serverFor(t, { args: ["--log-level", "debug"] });
  await exec(server, "echo private-words");
  await send(server, "POST", `${SESSION}/files/readFile`, { body: { path: "private-name" } });
  assert.deepEqual(verdict(await send(server, "GET", "/private-route")), [404, "NOT_FOUND"]);
  assert.deepEqual(verdict(await send(server, "GET", `${SESSION}/exec`)), [405, "UNSUPPORTED"]);
  const route = "/v1/tenants/{tenant}/sessions/{session}/exec";
  assert.equal(await metric(server, `requests_total{method="POST",route="${route}",status="200"}`), 1);
  assert.equal(await metric(server, `request_duration_seconds_count{route="${route}"}`), 2);
  assert.equal(await metric(server, "homes"), 1);
  assert.doesNotMatch((await send(server, "GET", "/metrics")).body, /acme|private/);

  await server.stop();
  await until(() => logOf(server).at(-1).message === "stopped");
  const { timestamp, ms, ...served } = logOf(server).find((line) => line.route === route);
  assert.deepEqual(served, {
    level: "DEBUG",
    message: "request served",
    method: "POST",
    route,
    tenant: "acme",
    status: 200,
  });
  assert.ok(Date.parse(timestamp) > 0 && ms > 0);
  assert.doesNotMatch(server.log(), /private/);
});

test("with a certificate it speaks HTTPS, and only that", async (t) => {
  const cwd = scratchFolder();
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test -keyout key -out cert";
  const made = spawnSync("openssl", `${request} -addext subjectAltName=IP:127.0.0.1`.split(" "), { cwd });
  if (made.status !== 0) return t.skip("needs OpenSSL");
  const server = await serverFor(t, { args: ["--tls-cert", join(cwd, "cert"), "--tls-key", join(cwd, "key")] });
  const open = (more) => createTenantHome({ tenantId: "acme", remote: { ...server.remote, ...more } });
  const home = await open({ ca: readFileSync(join(cwd, "cert")) });
  assert.equal((await (await home.openSession("chat")).bash("echo hi")).stdout, "hi\n");
  await home.close();
  await assert.rejects(open(), sandboxError("PROVIDER_UNREACHABLE", /certificate authority/));
  await assert.rejects(send({ url: server.url.replace("https", "http") }, "GET", "/healthz"));
});
