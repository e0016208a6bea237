import assert from "node:assert/strict";
import { test } from "node:test";
import * as ai from "ai";
import { MockLanguageModelV3 } from "ai/test";
import * as tenantbox from "tenantbox";
import { open, runNode, sandboxError } from "../support.mjs";
import { scriptedModel } from "./model.mjs";
import { testTurns } from "./turn-suite.mjs";

testTurns(tenantbox, ai, MockLanguageModelV3);

test("a turn needs a model", async (t) => {
  const { session } = await open(t);
  await assert.rejects(session.run("Hi."), sandboxError("INVALID_ARGUMENT", /no model/));
  await assert.rejects(session.stream("Hi."), sandboxError("INVALID_ARGUMENT", /no model/));
  await assert.rejects(open(t, { model: () => {} }), sandboxError("INVALID_ARGUMENT", /Call the provider/));
});

test("a bad argument is refused before the model is called", async (t) => {
  const model = scriptedModel(MockLanguageModelV3);
  const { session } = await open(t, { model });
  for (const [messages, options, message] of [
    [undefined, undefined, /messages/],
    [[], undefined, /messages/],
    [{ prompt: "Hi." }, undefined, /messages/],
    ["Hi.", "fast", /options/],
    ["Hi.", { prompt: "Hi." }, /first argument/],
    ["Hi.", { maxSteps: 0 }, /maxSteps/],
    ["Hi.", { abortSignal: new AbortController() }, /abortSignal/],
    ["Hi.", { model: {} }, /model/],
    ["Hi.", { disabledTools: ["bash"] }, /Unknown option disabledTools/],
    ["Hi.", { tools: [] }, /addTools/],
    ["Hi.", { disableTools: ["bsh"] }, /"bsh"/],
  ]) {
    await assert.rejects(session.run(messages, options), sandboxError("INVALID_ARGUMENT", message));
  }
  assert.deepEqual(model.doGenerateCalls, []);
});

test("a timeout signal that nothing else holds still ends the turn", async () => {
  const source = `import { createTenantHome } from "tenantbox";
    import "ai";
    const doGenerate = ({ abortSignal }) =>
      new Promise((_, reject) => abortSignal.addEventListener("abort", () => reject(abortSignal.reason)));
    const model = { specificationVersion: "v3", provider: "test", doGenerate };
    const session = await (await createTenantHome({ tenantId: "t", volumePath: ":memory:", model })).openSession("s");
    const collecting = setInterval(gc, 100);
    await session.run("Hi.", { signal: AbortSignal.timeout(1000) }).catch(({ name }) => console.log(name));
    clearInterval(collecting);`;
  const prelude = 'v8.setFlagsFromString("--expose-gc"); const gc = vm.runInNewContext("gc");';
  const { stdout, stderr } = await runNode(`import v8 from "node:v8"; import vm from "node:vm"; ${prelude} ${source}`);
  assert.equal(stdout, "TimeoutError\n", stderr);
});

test("the prompt has no secret, and quotes the skills if the model cannot read them", async (t) => {
  const skills = [{ name: "sums", files: { "SKILL.md": Buffer.from("---\ndescription: Adds.\n---\nUse bc.\n") } }];
  const { home, session } = await open(t, {
    agent: { soul: "Key: k-123456", skills },
    sandbox: { secrets: ["k-123456"] },
  });
  assert.match(session.systemPrompt, /^Key: \*\*\*REDACTED\*\*\*\n.*: Adds\.$/s);
  const blind = await home.openSession("blind", { disableTools: ["bash", "readFile"] });
  assert.equal(blind.systemPrompt, "Key: ***REDACTED***\n\n# Skills\n\n## sums\n\nAdds.\n\nUse bc.");
  assert.equal((await open(t, { sandbox: false })).session.systemPrompt, "");
});
