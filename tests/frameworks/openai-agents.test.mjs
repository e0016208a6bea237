import assert from "node:assert/strict";
import { test } from "node:test";
import {
  abortingScript,
  askingTools,
  BESIDE_IMAGE,
  firstExitCode,
  IMAGE_URL,
  installApp,
  scenario,
  seeingTools,
} from "./support.mjs";

const app = installApp();
const { Agent, run, setTracingDisabled, shellTool } = await app.import("@openai/agents");
const { assistantMessage, functionCall, ScriptedModel } = await app.import("@openai/agents/testing");
const { openaiAgentsShell, openaiAgentsTools } = await app.import("tenantbox/openai-agents");
setTracingDisabled(true);

function runAgent(tools, items, options) {
  const model = new ScriptedModel([...items.map((item) => [item]), [assistantMessage("done")]]);
  return run(new Agent({ name: "test", model, tools }), "Go.", options);
}

const callsTo = (calls) => calls.map(([name, input], index) => functionCall(name, input, { callId: `${index}` }));
const outputsOf = ({ newItems }) => newItems.filter(({ type }) => type === "tool_call_output_item");

test("an agent uses every toolset", async (t) => {
  const { tools, calls, results } = await scenario(app, t);
  const result = await runAgent(openaiAgentsTools(tools), callsTo(calls));
  assert.equal(result.finalOutput, "done");
  assert.deepEqual(
    outputsOf(result).map(({ output }) => JSON.parse(output)),
    results,
  );
});

test("an agent works through require too", async (t) => {
  const [agents, testing] = [app.require("@openai/agents"), app.require("@openai/agents/testing")];
  const tools = app.require("tenantbox/openai-agents").openaiAgentsTools((await app.open(t)).session);
  const model = new testing.ScriptedModel([callsTo([["bash", { command: "echo hi" }]]), [assistantMessage("done")]]);
  const result = await agents.run(new agents.Agent({ name: "test", model, tools }), "Go.");
  assert.equal(JSON.parse(outputsOf(result)[0].output).stdout, "hi\n");
});

test("a screenshot reaches the model as an image", async (t) => {
  const result = await runAgent(openaiAgentsTools(await seeingTools(app, t)), callsTo([["look", {}]]));
  assert.deepEqual(outputsOf(result)[0].rawItem.output, [
    { type: "input_text", text: BESIDE_IMAGE },
    { type: "input_image", image: IMAGE_URL },
  ]);
});

test("bad input goes back to the model", async (t) => {
  const { session } = await app.open(t);
  const result = await runAgent(
    openaiAgentsTools(session),
    callsTo([
      ["bash", { script: "ls" }],
      ["bash", "{"],
    ]),
  );
  assert.match(outputsOf(result)[0].output, /command is required/);
  assert.match(outputsOf(result)[1].output, /JSON/);
});

test("aborting the run stops the script", async (t) => {
  const { command, sandbox, signal } = abortingScript();
  const opened = await app.open(t, { sandbox });
  await assert.rejects(runAgent(openaiAgentsTools(opened.session), callsTo([["bash", { command }]]), { signal }));
  assert.equal(await firstExitCode(opened), 130);
});

test("a tool that needs approval interrupts the run", async (t) => {
  const { session } = await app.open(t);
  const result = await runAgent(openaiAgentsTools(askingTools(session)), callsTo([["pay", {}]]));
  assert.deepEqual([result.interruptions.length, outputsOf(result)], [1, []]);
});

test("the shell tool runs in the session, within maxTimeoutMs", async (t) => {
  const { session } = await app.open(t, { sandbox: { limits: { maxTimeoutMs: 50 } } });
  const actions = [{ commands: ["echo hi", "exit 3"] }, { commands: ["sleep 600", "echo no"], timeoutMs: 900_000 }];
  const items = actions.map((action, index) => ({ type: "shell_call", callId: `${index}`, action }));
  const result = await runAgent([shellTool({ shell: openaiAgentsShell(session) })], items);
  const [finished, late] = outputsOf(result).map(({ rawItem }) => rawItem.output);
  assert.deepEqual(finished, [
    { stdout: "hi\n", stderr: "", outcome: { type: "exit", exitCode: 0 } },
    { stdout: "", stderr: "", outcome: { type: "exit", exitCode: 3 } },
  ]);
  assert.deepEqual([late.length, late[0].outcome], [1, { type: "timeout" }]);
});
