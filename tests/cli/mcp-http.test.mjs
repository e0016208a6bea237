// MCP on a service, through the official clients and as bare requests.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client as ClientV2, StreamableHTTPClientTransport as TransportV2 } from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { auditOf, begin, letGo, metric, mint, readFile, SESSION, send, verdict, WAIT } from "../server/support.mjs";
import { serverFor } from "../service/server.mjs";
import { until } from "../support.mjs";

const MCP = `${SESSION}/mcp`;
const bash = (command) => ({ name: "bash", arguments: { command } });

async function connect(t, server, Kind = Client, Transport = StreamableHTTPClientTransport) {
  const headers = { authorization: `Bearer ${(await mint(server, "acme")).token}` };
  const client = new Kind({ name: "test", version: "1" });
  await client.connect(new Transport(new URL(server.url + MCP), { requestInit: { headers } }));
  t.after(() => client.close());
  return client;
}

test("clients of both major versions share a session, under the service's config", async (t) => {
  const sandbox = { env: { KEY: "made-up-secret" }, secrets: ["made-up-secret"], blockedCommands: ["sort"] };
  const server = await serverFor(t, { config: { sandbox } });
  const [first, second] = [await connect(t, server), await connect(t, server, ClientV2, TransportV2)];
  const names = (await first.listTools()).tools.map(({ name }) => name);
  assert.deepEqual(names, ["bash", "readFile", "writeFile"]);
  await first.callTool(bash("mkdir d; cd d; greet() { echo $PWD $KEY; }"));
  const { structuredContent } = await second.callTool(bash("greet"));
  assert.deepEqual(structuredContent, { stdout: "/workspace/d ***REDACTED***\n", stderr: "", exitCode: 0 });
  assert.equal((await second.callTool(bash("sort"))).structuredContent.exitCode, 126);
  assert.equal((await auditOf(server)).length, 3);
  await server.restart();
  assert.equal((await (await connect(t, server)).callTool(bash("pwd"))).structuredContent.stdout, "/workspace/d\n");
});

test("a long call reports progress, while another client uses the same request id", async (t) => {
  const server = await serverFor(t);
  const [client, other] = [await connect(t, server), await connect(t, server)];
  let hasProgressed = false;
  const call = client.callTool(bash(`${WAIT}; echo done`), undefined, { onprogress: () => (hasProgressed = true) });
  await until(() => hasProgressed);
  assert.deepEqual(await other.ping(), {});
  await letGo(server);
  assert.equal((await call).structuredContent.stdout, "done\n");
});

test("a call ends when it is cancelled, or when its client vanishes", async (t) => {
  const [server, cancel] = [await serverFor(t), new AbortController()];
  const call = (await connect(t, server)).callTool(bash(`touch a; ${WAIT}`), undefined, { signal: cancel.signal });
  await until(async () => (await readFile(server, "a")) === "");
  cancel.abort();
  await assert.rejects(call);

  const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params: bash(`touch b; ${WAIT}`) };
  const { vanish } = begin(server, "POST", MCP, { body });
  await until(async () => (await readFile(server, "b")) === "");
  vanish();
  await until(async () => (await metric(server, "calls")) === 0);
  const exitCodes = (await auditOf(server)).map(({ exitCode }) => exitCode);
  assert.deepEqual(exitCodes, [130, 130]);
});

test("bare messages get the statuses that the transport prescribes", async (t) => {
  const server = await serverFor(t);
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  const post = (body, headers) => send(server, "POST", MCP, { body, headers });
  assert.deepEqual((await post([ping])).body, [{ jsonrpc: "2.0", id: 1, result: {} }]);
  assert.equal((await post({ jsonrpc: "2.0", method: "notifications/initialized" })).status, 202);
  assert.equal((await post({})).body.error.code, -32600);
  assert.equal((await post(ping, { "mcp-protocol-version": "1999-01-01" })).status, 400);
  assert.equal((await post(ping, { origin: "https://page.test" })).status, 403);
  for (const body of ["{", Array(65).fill(ping)])
    assert.deepEqual(verdict(await post(body)), [400, "INVALID_ARGUMENT"]);
  assert.equal((await send(server, "GET", MCP)).status, 405);
});
