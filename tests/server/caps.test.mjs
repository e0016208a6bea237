// What one tenant may take of a service, and for how long a slow or vanished client keeps it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { serverFor } from "../service/server.mjs";
import { until } from "../support.mjs";
import {
  auditOf,
  beginScript,
  CALLBACK,
  dial,
  exec,
  head,
  letGo,
  metric,
  NDJSON,
  readFile,
  SESSION,
  send,
  TENANT,
  verdict,
  WAIT,
} from "./support.mjs";

const OTHER = { session: "/v1/tenants/other/sessions/chat" };
const capped = (t, caps) => serverFor(t, { config: { caps } });

function assertBusy({ status, headers, body }, cap) {
  assert.deepEqual([status, body.code, body.reason], [429, "RESOURCE_LIMIT", "busy"]);
  assert.match(body.message, new RegExp(`caps\\.${cap}\\b`));
  assert.ok(headers["retry-after"] >= 1 && body.retryAfterMs > 0);
}

test("a body over the cap gets 413, whether or not it says its size", async (t) => {
  const server = await capped(t, { bodyBytes: 1000, parcelBytes: 2000 });
  for (const [method, path, most] of [
    ["PUT", `${TENANT}/file?path=f`, 1000],
    ["POST", `${TENANT}/parcels`, 2000],
  ]) {
    for (const headers of [{}, { "transfer-encoding": "chunked" }]) {
      assert.equal((await send(server, method, path, { headers, body: "a".repeat(most) })).status, 200);
      const answer = await send(server, method, path, { headers, body: "b".repeat(most + 1) });
      assert.deepEqual(verdict(answer), [413, "TOO_LARGE"]);
    }
  }
  assert.equal(await readFile(server, "f"), "a".repeat(1000));
  const { socket, heard } = await dial(t, server);
  socket.write(head(server, "PUT", `${TENANT}/file?path=f`, 2 ** 40));
  assert.match(await heard, /^HTTP\/1.1 413 .*caps\.bodyBytes/s, "it is refused unread");
});

test("JSON that would swell in memory is refused", async (t) => {
  const server = await serverFor(t);
  const post = async (body) => verdict(await send(server, "POST", `${SESSION}/exec`, { body }));
  assert.deepEqual(await post(`{"command":[${"0,".repeat(1 << 20)}0]}`), [413, "TOO_LARGE"]);
  assert.deepEqual(await post(`{"command":${"[".repeat(100_000)}`), [400, "INVALID_ARGUMENT"]);
});

test("a tenant over its rate gets 429, and another does not", async (t) => {
  const server = await capped(t, { requestsPerSecond: 2 });
  const answers = await Promise.all(Array.from({ length: 60 }, () => exec(server, "echo >> ran")));
  const refused = answers.filter(({ status }) => status !== 200);
  assert.ok(refused.length > 0);
  for (const answer of refused) assertBusy(answer, "requestsPerSecond");
  assert.equal((await exec(server, "true", OTHER)).status, 200);
  await until(async () => (await readFile(server, "ran"))?.length === answers.length - refused.length);
});

test("a tenant with all its calls running gets 429, and can still abort one", async (t) => {
  const server = await capped(t, { calls: 2 });
  const first = await beginScript(server, WAIT, { headers: { "idempotency-key": "first" } });
  const second = exec(server, WAIT, { session: `${TENANT}/sessions/second` });
  await until(async () => (await metric(server, "calls")) === 2);
  assertBusy(await exec(server, "true"), "calls");
  assert.equal((await exec(server, "true", OTHER)).status, 200);
  await send(server, "POST", `${TENANT}/calls/first/abort`);
  assert.equal((await first.answer).body.exitCode, 130);
  await letGo(server);
  assert.equal((await second).body.exitCode, 0);
});

test("homes, sessions and parcels are capped, and come free again", async (t) => {
  const server = await capped(t, { homes: 1, sessions: 1, parcels: 1 });
  const { home } = (await send(server, "POST", `${TENANT}/homes`)).body;
  const headers = { "tenantbox-home": home };
  await send(server, "PUT", SESSION, { headers });
  const { parcel } = (await send(server, "POST", `${TENANT}/parcels`)).body;
  for (const [cap, method, another, taken] of [
    ["parcels", "POST", `${TENANT}/parcels`, `${TENANT}/parcels/${parcel}`],
    ["sessions", "PUT", `${TENANT}/sessions/second`, SESSION],
    ["homes", "POST", `${TENANT}/homes`, `${TENANT}/homes/${home}`],
  ]) {
    assertBusy(await send(server, method, another, { headers }), cap);
    await send(server, "DELETE", taken, { headers });
    assert.equal((await send(server, method, another, { headers })).status, 200, cap);
  }
});

test("large bodies on their way count against their tenant alone", async (t) => {
  const server = await capped(t, { bufferBytes: 300_000 });
  const [body, { socket }] = ["a".repeat(200_000), await dial(t, server)];
  socket.write(head(server, "PUT", `${TENANT}/file?path=f`, body.length));
  await until(async () => (await metric(server, "buffer_bytes")) === body.length);
  assertBusy(await send(server, "PUT", `${TENANT}/file?path=g`, { body }), "bufferBytes");
  assert.equal((await send(server, "PUT", "/v1/tenants/other/file?path=g", { body })).status, 200);
  socket.destroy();
  await until(async () => (await metric(server, "buffer_bytes")) === 0);
});

test("a call's body counts until the call ends, and a home's options until it closes", async (t) => {
  const [server, large] = [await capped(t, { optionBytes: 300_000 }), "a".repeat(200_000)];
  const { answer } = await beginScript(server, `${WAIT} # ${large}`, { headers: NDJSON });
  assert.ok((await metric(server, "buffer_bytes")) > large.length);
  await letGo(server);
  await answer;
  const open = (options) => send(server, "POST", `${TENANT}/homes`, { body: { options } });
  const { home } = (await open({ agent: { soul: large } })).body;
  assertBusy(await open({ agent: { soul: large } }), "optionBytes");
  assert.equal((await open({ workspaceFiles: { large } })).status, 200);
  await send(server, "DELETE", `${TENANT}/homes/${home}`);
  assert.equal((await open({ agent: { soul: large } })).status, 200);
});

test("a connection past the cap is closed", async (t) => {
  const server = await capped(t, { connections: 2 });
  const [first, , third] = [await dial(t, server), await dial(t, server), await dial(t, server)];
  third.socket.write(head(server, "GET", "/healthz", 0));
  assert.equal(await third.heard, "");
  first.socket.destroy();
  await until(() => send(server, "GET", "/healthz").catch(() => false));
});

test("a client that is silent, idle or dribbles is cut off", async (t) => {
  const server = await capped(t, { stallMs: 1000, keepAliveMs: 1500 });
  const [silent, idle, slowHead, slowBody] = await Promise.all([1, 2, 3, 4].map(() => dial(t, server)));
  idle.socket.write(head(server, "GET", "/healthz", 0));
  slowHead.socket.write("GET /healthz HTTP/1.1\r\nslow: ");
  slowBody.socket.write(head(server, "PUT", `${TENANT}/file?path=f`, 1_000_000));
  const dribble = setInterval(() => [slowHead, slowBody].map(({ socket }) => socket.write("a")), 50);
  t.after(() => clearInterval(dribble));
  assert.deepEqual([await silent.heard, await slowHead.heard], ["", ""]);
  assert.match(await idle.heard, /^HTTP\/1.1 200 /);
  assert.match(await slowBody.heard, /^HTTP\/1.1 408 /);
  assert.equal(await readFile(server, "f"), undefined);
});

test("a client that does not read its answer is cut off", async (t) => {
  const server = await capped(t, { stallMs: 2000 });
  await exec(server, "head -c 40000000 /dev/zero > big");
  const [body, { socket, heard }] = ['{"path":"big"}', await dial(t, server)];
  socket.pause().write(head(server, "POST", `${TENANT}/files/readFileBytes`, body.length) + body);
  await until(async () => (await metric(server, "buffer_bytes")) > 0);
  await until(async () => (await metric(server, "buffer_bytes")) === 0);
  socket.resume();
  assert.ok((await heard).length < 40_000_000);
});

test("custom commands that a client does not read of count as its buffers", async (t) => {
  const server = await capped(t, { bufferBytes: 2_000_000 });
  const options = { sandbox: { customCommands: [{ name: "ask", execute: CALLBACK }] } };
  const { home } = (await send(server, "POST", `${TENANT}/homes`, { body: { options } })).body;
  const command = `big=$(printf %500000s); until [[ -s error ]]; do timeout 0.01 ask "$big" 2>error; done; mv error last`;
  const body = JSON.stringify({ command, options: { timeoutMs: 100_000 } });
  const { socket } = await dial(t, server);
  const headers = `\r\naccept: ${NDJSON.accept}\r\ntenantbox-home: ${home}\r\n`;
  socket.pause().write(head(server, "POST", `${SESSION}/exec`, body.length).replace("\r\n", headers) + body);
  await until(async () => (await readFile(server, "last")) !== undefined);
  assert.match(await readFile(server, "last"), /^ask: .*caps\.bufferBytes/);
  assert.ok((await metric(server, "buffer_bytes")) <= 2_000_000);
});

for (const [name, headers] of Object.entries({
  "with no key": {},
  "with a key": { "idempotency-key": "k" },
  "that streams": { "idempotency-key": "k", ...NDJSON },
})) {
  test(`a call ${name} is aborted when its client vanishes`, async (t) => {
    const server = await capped(t, { reconnectMs: 200 });
    (await beginScript(server, WAIT, { headers })).vanish();
    await until(async () => (await metric(server, "calls")) === 0);
    assert.equal((await auditOf(server))[0].exitCode, 130);
  });
}

test("a lease that is not renewed ends, but not during a call", async (t) => {
  const server = await capped(t, { leaseMs: 2000 });
  const headers = { "tenantbox-home": (await send(server, "POST", `${TENANT}/homes`)).body.home };
  assert.equal((await exec(server, "sleep 3", { headers })).body.exitCode, 0);
  await until(async () => (await metric(server, "homes")) === 0);
  const { status, body } = await exec(server, "true", { headers });
  assert.deepEqual([status, body.reason], [410, "home-gone"]);
});
