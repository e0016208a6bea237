// A request that comes again under its Idempotency-Key does not run again.
import assert from "node:assert/strict";
import { test } from "node:test";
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
  const once = () => exec(server, "echo $RANDOM$RANDOM | tee -a ran", { headers });
  const answers = [...(await Promise.all(Array.from({ length: 20 }, once))), await once()];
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

test("an abort that overtakes its call still stops it", async (t) => {
  const server = await serverFor(t);
  await send(server, "POST", `${TENANT}/calls/k/abort`);
  assert.equal((await exec(server, "touch ran", { headers })).body.exitCode, 130);
  assert.equal(await readFile(server, "ran"), undefined);
});
