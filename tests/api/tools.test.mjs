import assert from "node:assert/strict";
import { test } from "node:test";
import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { bash, defineCommand, readFile, writeFile } from "tenantbox";
import { scriptedModel, toolOutputs } from "../agent/model.mjs";
import { open, sandboxError } from "../support.mjs";

test("the tools go into the AI SDK as they are", async (t) => {
  const { session } = await open(t);
  const model = scriptedModel(MockLanguageModelV3, [
    ["writeFile", { path: "a.txt", content: "b\na\n" }],
    ["bash", { command: "sort -o a.txt a.txt; echo sorted", timeout: null }],
    ["bash", { script: "true" }],
    ["readFile", { path: "a.txt" }],
  ]);
  const { steps, text } = await generateText({
    model,
    tools: session.tools,
    prompt: "Sort.",
    stopWhen: stepCountIs(9),
  });
  assert.equal(text, "done");
  assert.deepEqual(toolOutputs(steps), [
    { success: true },
    { stdout: "sorted\n", stderr: "", exitCode: 0 },
    { content: "a\nb\n" },
  ]);
  assert.match(String(steps[2].content.find(({ type }) => type === "tool-error").error), /command is required/);
  const offered = model.doGenerateCalls[0].tools;
  assert.deepEqual(
    offered.map(({ name, inputSchema }) => [name, inputSchema.required]),
    [
      ["bash", ["command"]],
      ["readFile", ["path"]],
      ["writeFile", ["path", "content"]],
    ],
  );
});

test("bash, readFile and writeFile each give one tool", async (t) => {
  const { session } = await open(t);
  assert.deepEqual({ bash: bash(session), readFile: readFile(session), writeFile: writeFile(session) }, session.tools);
  const { session: without } = await open(t, { sandbox: false });
  assert.throws(() => bash(without), sandboxError("UNSUPPORTED"));
  assert.throws(() => bash(), sandboxError("INVALID_ARGUMENT"));
});

test("a failure is returned, not thrown", async (t) => {
  const { session } = await open(t, { workspaceFiles: { ".env": "" } });
  const { tools } = session;
  assert.match((await tools.readFile.execute({ path: "missing" })).error, /No such file/);
  assert.match((await tools.readFile.execute({ path: ".env" })).error, /credentials/);
  assert.match((await tools.readFile.execute({ path: "a", limit: 0.5 })).error, /limit/);
  assert.match((await tools.writeFile.execute({ path: "a" })).error, /content is required/);
  assert.match((await tools.bash.execute()).error, /object/);
  await session.close();
  assert.match((await tools.bash.execute({ command: "true" })).error, /closed/);
});

test("readFile reads a range of lines", async (t) => {
  const { session } = await open(t, { workspaceFiles: { f: "1\n2\r\n3\n4" } });
  const read = async (range) => (await session.tools.readFile.execute({ path: "f", ...range })).content;
  assert.equal(await read({ offset: 2, limit: 2 }), "2\r\n3\n");
  assert.equal(await read({ offset: 4 }), "4");
  assert.equal(await read({ limit: 1 }), "1\n");
  assert.equal(await read({ offset: 9 }), "");
});

test("long output keeps its start and its end", async (t) => {
  const { session } = await open(t);
  const { stdout } = await session.tools.bash.execute({ command: "seq 20000" });
  assert.ok(stdout.length <= 30_000);
  assert.match(stdout, /^1\n2\n.*\[\.\.\. 78994 characters cut \.\.\.\].*\n20000\n$/s);
});

test("the model's timeout is in seconds, up to maxTimeoutMs, and abortSignal is heeded", async (t) => {
  const { execute } = (await open(t, { sandbox: { limits: { maxTimeoutMs: 100 } } })).session.tools.bash;
  assert.match((await execute({ command: "sleep 20", timeout: 0.05 })).stderr, /after 0.05 s/);
  assert.match((await execute({ command: "sleep 20", timeout: 999 })).stderr, /after 0.1 s/);
  assert.equal((await execute({ command: "sleep 20" }, { abortSignal: AbortSignal.abort() })).exitCode, 130);
});

test("the description says what this session has", async (t) => {
  const customCommands = [defineCommand("deploy", () => {}, { description: "Ships the site." })];
  const plain = (await open(t)).session.tools.bash.description;
  const custom = (await open(t, { sandbox: { customCommands, secrets: ["x1"] } })).session.tools.bash.description;
  assert.match(plain, / jq .* sed /);
  assert.doesNotMatch(plain, /deploy|REDACTED|curl/);
  assert.match(custom, /deploy: Ships the site\..*REDACTED/s);
});
