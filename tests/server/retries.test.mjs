// A request that comes again under its Idempotency-Key does not run again.
import assert from "node:assert/strict";
import { once } from "node:events";
import { truncateSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { createTenantHome } from "tenantbox";
import { serverFor } from "../service/server.mjs";
import {
  beginScript,
  CALLBACK,
  exec,
  letGo,
  NDJSON,
  readFile,
  SESSION,
  send,
  TENANT,
  verdict,
  WAIT,
} from "./support.mjs";

const headers = { "idempotency-key": "k" };

test("retries at once and later all get the one result", async (t) => {
  const server = await serverFor(t);
  const attempt = () => exec(server, "echo $RANDOM$RANDOM | tee -a ran", { headers });
  const answers = [...(await Promise.all(Array.from({ length: 20 }, attempt))), await attempt()];
  for (const { body } of answers) assert.deepEqual(body, answers[0].body);
  assert.equal(await readFile(server, "ran"), answers[0].body.stdout);
});

test("a retry takes over a call whose connection has broken", async (t) => {
  const server = await serverFor(t, { config: { caps: { reconnectMs: 60_000 } } });
  const script = `echo once >> ran; ${WAIT}; cat ran`;
  (await beginScript(server, script, { headers })).vanish();
  const retry = await beginScript(server, script, { headers });
  await letGo(server);
  const { stdout, exitCode } = (await retry.answer).body;
  assert.deepEqual([stdout, exitCode], ["once\n", 0]);
});

test("a stream is given again from the last event that arrived", async (t) => {
  const server = await serverFor(t);
  const body = { command: "echo one", options: { onOutput: CALLBACK } };
  const stream = (more) =>
    send(server, "POST", `${SESSION}/exec`, { body, headers: { ...headers, ...NDJSON, ...more } });
  const [output, result] = (await stream()).body.split("\n").filter(Boolean);
  assert.deepEqual(JSON.parse(output), { event: "output", data: [{ stream: "stdout", content: "one\n" }] });
  assert.equal((await stream({ "last-event-id": 1 })).body, `${result}\n`);
  assert.deepEqual(verdict(await stream({ "last-event-id": 2 })), [409, "CLOSED"]);
});

test("other changes run once too, and a failure is given again", async (t) => {
  const server = await serverFor(t);
  const twice = async (key, path, body, between) => {
    const post = () => send(server, "POST", path, { body, headers: { "idempotency-key": key } });
    const first = (await post()).body;
    await between?.();
    assert.deepEqual((await post()).body, first);
    return first;
  };
  await twice("home", `${TENANT}/homes`);
  const snapshot = await twice("snapshot", `${TENANT}/snapshots`);
  assert.deepEqual((await send(server, "GET", `${TENANT}/snapshots`)).body, [snapshot]);
  const create = () => exec(server, "echo new > f");
  assert.equal((await twice("remove", `${TENANT}/files/remove`, { path: "f" }, create)).code, "NOT_FOUND");
  await twice("write", `${SESSION}/files/writeFile`, { path: "f", content: "old" }, create);
  assert.equal(await readFile(server, "f"), "new\n");
});

test("a key belongs to one request of one tenant", async (t) => {
  const server = await serverFor(t);
  await exec(server, "echo acme", { headers });
  assert.deepEqual(verdict(await exec(server, "echo else", { headers })), [409, "INVALID_ARGUMENT"]);
  const { body } = await exec(server, "echo other", { headers, session: "/v1/tenants/other/sessions/chat" });
  assert.equal(body.stdout, "other\n");
});

test("a retry whose answer is no longer kept is refused, and not run", async (t) => {
  const server = await serverFor(t, { config: { sandbox: { limits: { outputBytes: 20_000_000 } } } });
  await exec(server, "echo once >> ran", { headers });
  for (const key of ["a", "b"]) {
    await exec(server, "printf '%17000000s'", { headers: { "idempotency-key": key } });
  }
  assert.deepEqual(verdict(await exec(server, "echo once >> ran", { headers })), [409, "CLOSED"]);
  assert.equal(await readFile(server, "ran"), "once\n");
});

test("after a drain later services know which requests have run, and after a crash they do not claim to", async (t) => {
  const server = await serverFor(t);
  const cutShort = () => truncateSync(join(server.dataDir, "last-run"), 64);
  for (const [key, signal, meanwhile, isKnown] of [
    ["drained", "SIGTERM", undefined, true],
    ["killed", "SIGKILL", undefined, false],
    ["damaged", "SIGTERM", cutShort, false],
  ]) {
    const { home } = (await send(server, "POST", `${TENANT}/homes`)).body;
    const attempt = (key) =>
      exec(server, "echo >> ran", { headers: { "tenantbox-home": home, "idempotency-key": key } });
    await attempt(key);
    await server.stop(signal);
    meanwhile?.();
    await server.restart();
    await server.restart();
    const [retried, fresh] = [await attempt(key), await attempt("fresh")];
    assert.deepEqual([retried.status, retried.body.isKeyUnused], [isKnown ? 409 : 410, undefined], key);
    assert.deepEqual([fresh.status, fresh.body.isKeyUnused ?? false], [410, isKnown], key);
  }
  assert.equal(await readFile(server, "ran"), "\n\n\n");
});

test("a call whose connection closes unread as the service stops runs on the next one", async (t) => {
  const server = await serverFor(t);
  let restarted;
  const relay = createServer((client) => {
    const onward = connect(new URL(server.url).port, "127.0.0.1");
    onward.on("error", () => client.destroy()).pipe(client);
    client.on("error", () => {}).on("close", () => onward.destroy());
    client.on("data", (piece) => {
      if (restarted || !piece.includes("/exec")) return onward.write(piece);
      restarted = server.restart().then(() => client.destroy());
    });
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  t.after(() => relay.close());
  const remote = { url: `http://127.0.0.1:${relay.address().port}`, token: server.token, retryMs: 120_000 };
  const home = await createTenantHome({ tenantId: "acme", remote });
  const { stdout } = await (await home.openSession("chat")).bash("echo once >> ran; cat ran");
  await home.close();
  assert.deepEqual([stdout, Boolean(restarted)], ["once\n", true]);
});

test("an abort that overtakes its call still stops it", async (t) => {
  const server = await serverFor(t);
  await send(server, "POST", `${TENANT}/calls/k/abort`);
  assert.equal((await exec(server, "touch ran", { headers })).body.exitCode, 130);
  assert.equal(await readFile(server, "ran"), undefined);
});
