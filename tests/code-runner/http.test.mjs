// The server without a browser: who may call it, and what it makes of bad requests.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { eventually, postJson, runByApi, useRunner } from "./support.mjs";

const runner = useRunner();
const JSON_TYPE = { "content-type": "application/json" };
const TOUCH = JSON.stringify({ language: "bash", code: "touch reached" });

/** `fetch` does not let a caller choose Host or Sec-Fetch-Site. */
async function send(url, { body, ...options } = {}) {
  const [response] = await once(request(url, { agent: false, ...options }).end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

const callsOf = async (api, query = "") => (await fetch(`${api}/calls${query}`)).json();

test("only a loopback name is served", async () => {
  const url = await runner.ready();
  const { port } = new URL(url);
  for (const path of ["", "/app.js", "/api/info"]) {
    for (const name of ["other.example", "localhost.other.example", "127.0.0.1.other.example", "notlocalhost"]) {
      assert.equal((await send(url + path, { headers: { host: `${name}:${port}` } })).status, 403, name);
    }
    for (const host of [`localhost:${port}`, `127.0.0.1:${port}`, "localhost:8080"]) {
      assert.equal((await send(url + path, { headers: { host } })).status, 200, host);
    }
  }
});

test("another origin can neither write nor read", async () => {
  const { api } = await runner.newTenant();
  const { origin, port } = new URL(api);
  for (const headers of [
    { origin: "https://other.example" },
    { origin: "null" },
    { origin: `http://127.0.0.1:${Number(port) + 1}` },
    { origin: `https://127.0.0.1:${port}` },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site" },
    { origin, "sec-fetch-site": "cross-site" },
  ]) {
    const answers = [
      await send(`${api}/run`, { method: "POST", headers: { ...JSON_TYPE, ...headers }, body: TOUCH }),
      await send(`${api}/run`, { method: "OPTIONS", headers }),
      await send(`${api}/file?path=README.md`, { headers }),
      await send(`${api}/file?path=README.md`, { method: "DELETE", headers }),
    ];
    for (const answer of answers) {
      assert.equal(answer.status, 403, JSON.stringify(headers));
      assert.equal(answer.headers["access-control-allow-origin"], undefined);
    }
  }
  const form = await send(`${api}/run`, { method: "POST", headers: { "content-type": "text/plain" }, body: TOUCH });
  assert.equal(form.status, 415);
  assert.deepEqual((await callsOf(api)).calls, []);

  const headers = { ...JSON_TYPE, origin, "sec-fetch-site": "same-origin" };
  assert.match((await send(`${api}/run`, { method: "POST", headers, body: TOUCH })).body, /"exitCode":0/);
});

test("a link from elsewhere opens the page, which has a strict policy and cannot be framed", async () => {
  const url = await runner.ready();
  const { status, headers } = await send(url, { headers: { "sec-fetch-site": "cross-site" } });
  assert.equal(status, 200);
  const policy = headers["content-security-policy"];
  assert.match(policy, /^default-src 'none'; script-src 'self';.* frame-ancestors 'none'/);
  assert.doesNotMatch(policy, /unsafe|http|\*/);
  assert.equal(headers["x-frame-options"], "DENY");
  assert.notEqual((await send(url)).headers["content-security-policy"], policy, "each page has its own nonce");
});

test("a download is never a page, and its name stays in its header", async () => {
  const { api } = await runner.newTenant();
  const file = `${api}/file?${new URLSearchParams({ path: "é\"; x='1'\r\nA: b.html" })}`;
  await fetch(file, { method: "PUT", body: "<h1>Hello</h1>" });
  const { headers, body } = await send(file);
  assert.equal(body, "<h1>Hello</h1>");
  assert.equal(headers["content-type"], "application/octet-stream");
  assert.equal(
    headers["content-disposition"],
    "attachment; filename*=UTF-8''%C3%A9%22%3B%20x%3D%271%27%0D%0AA%3A%20b.html",
  );
  assert.equal(headers["x-content-type-options"], "nosniff");
  assert.match(headers["content-security-policy"], /sandbox/);
});

test("a download is guarded and redacted", async () => {
  const { api } = await runner.newTenant();
  assert.equal((await send(`${api}/file?path=.env`)).status, 403);
  assert.match((await send(`${api}/file?path=config.json`)).body, /"token": "\*\*\*REDACTED\*\*\*"/);
});

test("a body over the limit is refused, whether or not it states its length", async () => {
  const { api } = await runner.newTenant();
  assert.equal((await postJson(`${api}/run`, { language: "bash", code: "#".repeat(300_000) })).status, 413);
  const body = Buffer.alloc(25 * 2 ** 20 + 1);
  for (const content of [body, new Blob([body]).stream()]) {
    const response = await fetch(`${api}/file?path=big`, { method: "PUT", body: content, duplex: "half" });
    assert.equal(response.status, 413);
    assert.match((await response.json()).message, /limit of 26,214,400 bytes/);
  }
  assert.equal((await fetch(`${api}/file?path=big`)).status, 404);
  assert.equal((await fetch(`${api}/file?path=big`, { method: "PUT", body: body.subarray(1) })).status, 200);
});

test("a bad request is told what is wrong", async () => {
  const { id, api } = await runner.newTenant();
  const url = await runner.ready();
  for (const [pending, status, message] of [
    [postJson(`${api}/run`, { language: "ruby", code: "" }), 400, /"python".*language/s],
    [postJson(`${api}/run`, null, { body: "{" }), 400, /not JSON/],
    [postJson(`${url}/api/tenants`, { id: "../up" }), 400, /lower-case letters/],
    [postJson(`${url}/api/tenants`, { id }), 409, /already a tenant/],
    [postJson(`${api}/undo`, { seq: 999 }), 404, /999/],
    [fetch(`${url}/api/tenants/nobody/calls`), 404, /no tenant named nobody/],
    [fetch(`${api}/file`), 400, /path/],
    [fetch(`${api}/file?path=../tmp/x`), 400, /must be in \/workspace/],
    [fetch(`${api}/file?path=missing`, { method: "DELETE" }), 409, /No such file/],
    [fetch(`${api}/diff?seq=x`), 400, /seq/],
    [fetch(`${api}/chat`), 404, /no GET/],
    [fetch(`${url}/server.mjs`), 404, /Nothing is here/],
  ]) {
    const response = await pending;
    assert.match((await response.json()).message, message);
    assert.equal(response.status, status, String(message));
  }
});

test("a tenant runs four scripts at once, and only that tenant can stop them", async () => {
  const [{ api }, other] = [await runner.newTenant(), await runner.newTenant()];
  const closing = new AbortController();
  const start = () => postJson(`${api}/run`, { language: "bash", code: "sleep 50" }, { signal: closing.signal });
  const runs = [await start(), await start(), await start(), await start()];
  const { id } = JSON.parse(Buffer.from((await runs[0].body.getReader().read()).value));

  await postJson(`${other.api}/stop`, { id });
  assert.equal((await runByApi(other.api, "echo free")).stdout, "free\n");
  assert.equal((await fetch(`${api}/file?path=README.md`)).status, 200, "files do not wait for a run");
  assert.equal((await start()).status, 429);

  await postJson(`${api}/stop`, { id });
  await eventually(async () => (await start()).ok);
  closing.abort();
});

test("the timeline's pages hold each call once, with a block and its script as one", async () => {
  const { api } = await runner.newTenant();
  const scripts = Array.from({ length: 40 }, (_, index) => (index === 39 ? "true" : `cat .env # ${index}`));
  for (const script of scripts) await runByApi(api, script);
  const first = await callsOf(api);
  const second = await callsOf(api, `?before=${first.next}`);
  assert.equal(second.next, undefined);
  const calls = [...first.calls, ...second.calls].reverse();
  assert.deepEqual(
    calls.map(({ subject, isBlocked }) => [subject.text, isBlocked]),
    scripts.map((script) => [script, script !== "true"]),
  );
});
