import assert from "node:assert/strict";
import { test } from "node:test";
import { MockLanguageModelV3 } from "ai/test";
import { scriptedModel } from "../agent/model.mjs";
import {
  abortingScript,
  askingTools,
  BESIDE_IMAGE,
  firstExitCode,
  IMAGE,
  installApp,
  scenario,
  seeingTools,
} from "./support.mjs";

const app = installApp();
const { Agent } = await app.import("@mastra/core/agent");
const { Workspace, WORKSPACE_TOOLS } = await app.import("@mastra/core/workspace");
const { mastraSandbox, mastraTools } = await app.import("tenantbox/mastra");

function generate(settings, calls, options) {
  const model = scriptedModel(MockLanguageModelV3, calls);
  const agent = new Agent({ id: "test", name: "test", instructions: "Go.", model, ...settings });
  return agent.generate("Go.", { maxSteps: 9, ...options });
}

const resultsOf = ({ toolResults }) => toolResults.map(({ payload }) => payload.result);

test("an agent uses every toolset", async (t) => {
  const { tools, calls, results } = await scenario(app, t);
  const reply = await generate({ tools: mastraTools(tools) }, calls);
  assert.deepEqual([reply.text, resultsOf(reply)], ["done", results]);
});

test("a screenshot reaches the model as an image, and other results as JSON", async (t) => {
  const model = scriptedModel(MockLanguageModelV3, [
    ["look", {}],
    ["bash", { command: "echo hi" }],
  ]);
  await generate({ model, tools: mastraTools(await seeingTools(app, t)) });
  const results = model.doGenerateCalls.at(-1).prompt.filter(({ role }) => role === "tool");
  const [looked, ran] = results.flatMap(({ content }) => content.map(({ output }) => output));
  assert.deepEqual(looked.value, [
    { type: "text", text: BESIDE_IMAGE },
    { type: "image-data", ...IMAGE },
  ]);
  assert.deepEqual(ran, { type: "json", value: { stdout: "hi\n", stderr: "", exitCode: 0 } });
});

test("bad input goes back to the model", async (t) => {
  const { session } = await app.open(t);
  const reply = await generate({ tools: mastraTools(session) }, [["bash", {}]]);
  assert.match(JSON.stringify(resultsOf(reply)), /command is required/);
});

test("aborting the run stops the script", async (t) => {
  const { command, sandbox, signal } = abortingScript();
  const opened = await app.open(t, { sandbox });
  await generate({ tools: mastraTools(opened.session) }, [["bash", { command }]], { abortSignal: signal });
  assert.equal(await firstExitCode(opened), 130);
});

test("a tool that needs approval suspends the run", async (t) => {
  const { home, session } = await app.open(t);
  const reply = await generate({ tools: mastraTools(askingTools(session)) }, [["pay", {}]]);
  assert.deepEqual([reply.finishReason, await home.audit.list()], ["suspended", []]);
});

test("a workspace runs its commands in the session, within maxTimeoutMs", async (t) => {
  const { session } = await app.open(t, { sandbox: { limits: { maxTimeoutMs: 50 } } });
  const workspace = new Workspace({ sandbox: mastraSandbox(session) });
  await workspace.init();
  const inputs = [{ command: "echo hi | tee made" }, { command: "sleep 600", timeout: 900 }];
  const calls = inputs.map((input) => [WORKSPACE_TOOLS.SANDBOX.EXECUTE_COMMAND, input]);
  const [finished, late] = resultsOf(await generate({ workspace }, calls));
  assert.equal(finished, "hi\n");
  assert.match(late, /after 0.05 s.*Exit code: 124/s);
  await workspace.destroy();
  assert.equal(await session.readFile("made"), "hi\n");
});

test("a command's arguments stay words, and its output streams", async (t) => {
  const sandbox = mastraSandbox((await app.open(t)).session);
  await sandbox.writeFiles([{ path: "/tmp/it's $HOME", content: "found" }]);
  let streamed = "";
  const onStdout = (text) => {
    streamed += text;
  };
  const { stdout, success } = await sandbox.executeCommand("cat", ["it's $HOME"], { cwd: "/tmp", onStdout });
  assert.deepEqual([stdout, streamed, success], ["found", "found", true]);
});
