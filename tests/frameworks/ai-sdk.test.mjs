import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { generateText, stepCountIs, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { createBashTool } from "bash-tool";
import { z } from "zod";
import { scriptedModel, toolOutputs } from "../agent/model.mjs";
import { sandboxError } from "../support.mjs";
import { abortingScript, installApp, SECRET, scenario } from "./support.mjs";

const app = installApp();
const { aiSdkSandbox, bashToolSandbox } = await app.import("tenantbox/ai-sdk");

async function outputsOf(calls, options) {
  const model = scriptedModel(MockLanguageModelV4, calls);
  return toolOutputs((await generateText({ model, prompt: "Go.", stopWhen: stepCountIs(9), ...options })).steps);
}

const openSandbox = async (t, options) => aiSdkSandbox((await app.open(t, options)).session);

test("every toolset goes into tools as it is", async (t) => {
  const { tools, calls, results } = await scenario(app, t);
  assert.deepEqual(await outputsOf(calls, { tools }), results);
});

test("a tool reaches the session through the sandbox slot", async (t) => {
  const shell = tool({
    inputSchema: z.object({ command: z.string() }),
    execute: ({ command }, { experimental_sandbox }) => experimental_sandbox.run({ command }),
  });
  const options = { tools: { shell }, experimental_sandbox: await openSandbox(t) };
  const calls = [`cd /tmp; echo ${SECRET}; exit 3`, "pwd"].map((command) => ["shell", { command }]);
  assert.deepEqual(await outputsOf(calls, options), [
    { exitCode: 3, stdout: "***REDACTED***\n", stderr: "" },
    { exitCode: 0, stdout: "/workspace\n", stderr: "" },
  ]);
});

test("run takes a directory, variables, a bound and a signal", async (t) => {
  const { command, sandbox, signal } = abortingScript();
  const { run } = await openSandbox(t, { sandbox });
  const options = { command: "echo $PWD$X", workingDirectory: "/tmp", env: { X: "!long" }, maxOutputLength: 5 };
  assert.deepEqual(await run(options), { exitCode: 0, stdout: "/tmp!", stderr: "", stdoutLength: 10, stderrLength: 0 });
  await assert.rejects(run({ command, abortSignal: signal }), { name: "AbortError" });
});

test("a spawned script streams, and can be killed", async (t) => {
  const { spawn } = await openSandbox(t);
  const short = await spawn({ command: "echo out; echo err >&2; exit 2" });
  await short.stdout.cancel();
  assert.deepEqual([await text(short.stderr), await short.wait()], ["err\n", { exitCode: 2 }]);
  const long = await spawn({ command: "echo 'it is up now.'; sleep 600" });
  assert.match(Buffer.from((await long.stdout.getReader().read()).value).toString(), /^it is/);
  await long.kill();
  assert.deepEqual(await long.wait(), { exitCode: 130 });
  await assert.rejects(spawn({ command: "cat", stdin: true }), sandboxError("UNSUPPORTED"));
});

test("the slot reads and writes streams, bytes and text", async (t) => {
  const sandbox = await openSandbox(t, { workspaceFiles: { ".env": "" } });
  await sandbox.writeFile({ path: "d/lines", content: new Blob(["1\n2\n", "3"]).stream() });
  await sandbox.writeBinaryFile({ path: "bytes", content: new Uint8Array([0xe9]) });
  await sandbox.writeTextFile({ path: "latin", content: "é", encoding: "latin1" });
  assert.equal(await text(await sandbox.readFile({ path: "d/lines" })), "1\n2\n3");
  assert.equal(await sandbox.readTextFile({ path: "d/lines", startLine: 2, endLine: 9 }), "2\n3");
  assert.equal(await sandbox.readTextFile({ path: "bytes", encoding: "latin1" }), "é");
  assert.deepEqual([...(await sandbox.readBinaryFile({ path: "latin" }))], [0xe9]);
  for (const method of ["readFile", "readBinaryFile", "readTextFile", "stat", "listDirectory"]) {
    assert.equal(await sandbox[method]({ path: "absent" }), null, method);
  }
  await assert.rejects(sandbox.readTextFile({ path: ".env" }), sandboxError("BLOCKED"));
});

test("the slot looks at, lists and deletes paths, whatever their names", async (t) => {
  const path = "-r it's $(touch made) *";
  const sandbox = await openSandbox(t, { workspaceFiles: { [path]: "abc", "d/f": "" } });
  await sandbox.run({ command: "ln -s f d/link; ln -s nowhere d/broken" });
  assert.deepEqual(await sandbox.stat({ path }), { type: "file", size: 3 });
  assert.deepEqual(await sandbox.stat({ path: "d/link" }), { type: "file", size: 0 });
  assert.equal((await sandbox.stat({ path: "d" })).type, "directory");
  const deleted = (path) => sandbox.deleteFile({ path });
  assert.deepEqual([await deleted(path), await deleted(path), await deleted("d/broken")], [true, false, true]);
  await assert.rejects(deleted("d"), /directory/);
  await assert.rejects(sandbox.listDirectory({ path: "d/f" }), /not a directory/i);
  assert.deepEqual(await sandbox.listDirectory({ path: "." }), [{ name: "d", type: "directory" }]);
});

test("bash-tool runs on a session", async (t) => {
  const { session } = await app.open(t);
  const { tools } = await createBashTool({ sandbox: bashToolSandbox(session), files: { "seed.txt": "b\n" } });
  const calls = [
    ["writeFile", { path: "more.txt", content: "a\n" }],
    ["bash", { command: "sort *.txt | tee sorted" }],
    ["readFile", { path: "sorted" }],
  ];
  const results = [{ success: true }, { stdout: "a\nb\n", stderr: "", exitCode: 0 }, { content: "a\nb\n" }];
  assert.deepEqual(await outputsOf(calls, { tools }), results);
  assert.match(tools.bash.description, /jq/);
});
