// The MCP server, through the official clients and as raw lines.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client as ClientV2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as TransportV2 } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { MAIN, newCli, printed } from "./support.mjs";

const IDENTITY = { name: "test", version: "1" };

async function connect(t, flags = [], client = new Client(IDENTITY), Transport = StdioClientTransport) {
  const [cli, faults] = [newCli(), []];
  // The client reports here whatever on stdout is not a message that it expects.
  client.onerror = (error) => faults.push(error);
  await client.connect(
    new Transport({ command: process.execPath, args: [MAIN, "mcp", ...flags], cwd: cli.cwd, env: cli.env }),
  );
  t.after(() => client.close());
  const call = (name, input, options) =>
    client.callTool({ name, arguments: input }, ...(options ? [undefined, options] : []));
  return { cli, client, call, faults };
}

test("a client lists the tools and calls them, and their work lasts", async (t) => {
  const { cli, client, call, faults } = await connect(t, ["--env", "TOKEN", "--secret-env", "TOKEN"]);
  const { tools } = await client.listTools();
  const described = tools.map(({ name, inputSchema, annotations }) => [
    name,
    inputSchema.required,
    annotations.readOnlyHint,
  ]);
  assert.deepEqual(described, [
    ["bash", ["command"], false],
    ["readFile", ["path"], true],
    ["writeFile", ["path", "content"], false],
  ]);
  assert.deepEqual([client.getServerVersion().name, await client.ping()], ["tenantbox", {}]);

  await call("writeFile", { path: "d/a", content: "one\u2028two\n" });
  await call("bash", { command: "cd d" });
  const { content, structuredContent, isError } = await call("bash", { command: "cat a; echo $TOKEN >&2; exit 3" });
  assert.deepEqual(structuredContent, { stdout: "one\u2028two\n", stderr: "***REDACTED***\n", exitCode: 3 });
  assert.deepEqual([JSON.parse(content[0].text), isError, faults], [structuredContent, false, []]);
  assert.equal((await cli.json("audit")).length, 3);
  await client.close();
  assert.deepEqual(await cli("run", "ls d"), printed("a\n"));
});

test("a client of the next major version negotiates down", async (t) => {
  const { call } = await connect(t, [], new ClientV2(IDENTITY, { versionNegotiation: { mode: "auto" } }), TransportV2);
  assert.equal((await call("bash", { command: "echo hi" })).structuredContent.stdout, "hi\n");
});

test("a tool's failure is a result, and an unknown tool is an error", async (t) => {
  const { call } = await connect(t);
  for (const [input, message] of [
    [{ path: "none" }, /No such file/],
    [{ path: 1 }, /string/],
    [undefined, /required/],
  ]) {
    const { isError, content } = await call("readFile", input);
    assert.equal(isError, true);
    assert.match(content[0].text, message);
  }
  await assert.rejects(call("constructor", {}), { code: -32602 });
});

test("a long call reports progress, and cancelling it stops the script", async (t) => {
  const [{ cli, call, faults }, controller] = [await connect(t, ["--timeout", "10m"]), new AbortController()];
  const onprogress = ({ progress }) => progress >= 2 && controller.abort();
  await assert.rejects(call("bash", { command: "sleep 600; touch late" }, { onprogress, signal: controller.signal }));
  assert.equal((await call("bash", { command: "ls" })).structuredContent.stdout, "");
  assert.equal((await cli.json("audit"))[0].exitCode, 130);
  assert.deepEqual(
    faults.filter(({ message }) => !message.includes("progress notification")),
    [],
  );
});

test("bad lines get errors, and all is answered before the server ends with its input", async () => {
  const request = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });
  const messages = [
    request(1, "initialize", { protocolVersion: "2024-11-05" }),
    request(2, "initialize", { protocolVersion: "1999-01-01" }),
    request(undefined, "notifications/unknown"),
    request(3, "resources/list"),
    { id: 4 },
    [request(5, "ping"), request(undefined, "notifications/initialized")],
    request("last", "tools/call", { name: "bash", arguments: { command: "sleep 0.2; echo done" } }),
  ];
  const input = `not json\n\n${messages.map((message) => JSON.stringify(message)).join("\r\n")}`;
  const { stdout, stderr, exitCode } = await newCli().withInput(input, "mcp");
  const responses = stdout
    .trim()
    .split("\n")
    .flatMap((line) => JSON.parse(line));
  const gist = ({ id, error, result }) => [
    id,
    error?.code ?? result.protocolVersion ?? result.structuredContent?.stdout,
  ];
  assert.deepEqual(Object.fromEntries(responses.map(gist)), {
    null: -32700,
    1: "2024-11-05",
    2: "2025-11-25",
    3: -32601,
    4: -32600,
    5: undefined,
    last: "done\n",
  });
  assert.deepEqual([stderr, exitCode], ["", 0]);
});
