import assert from "node:assert/strict";
import { test } from "node:test";
import { sandboxError } from "../support.mjs";
import { installApp } from "./support.mjs";

const bare = installApp({ hasFrameworks: false });

test("the core works with no framework installed, and a turn says what it needs", async (t) => {
  const { session } = await bare.open(t, { model: { doGenerate() {} } });
  assert.equal((await session.tools.bash.execute({ command: "echo hi" })).stdout, "hi\n");
  await assert.rejects(session.run("Hi."), sandboxError("UNSUPPORTED", /npm install ai/));
});

test("each adapter gives the same names through import and require", async () => {
  for (const name of ["ai-sdk", "anthropic", "mastra", "openai"]) {
    const imported = await bare.import(`tenantbox/${name}`);
    const required = Object.entries(bare.require(`tenantbox/${name}`));
    assert.notEqual(required.length, 0);
    for (const [key, value] of required) assert.equal(imported[key], value);
  }
});

test("an adapter that needs its framework names it", async () => {
  await assert.rejects(bare.import("tenantbox/langchain"), /@langchain\/core/);
  assert.throws(() => bare.require("tenantbox/deepagents"), /'deepagents'/);
});

test("an adapter refuses what is not a toolset or a session", async (t) => {
  const { mastraTools, mastraSandbox } = bare.require("tenantbox/mastra");
  const { home, session } = await bare.open(t);
  for (const source of [undefined, [session.tools.bash], session.tools.bash, home, Promise.resolve(session)]) {
    assert.throws(() => mastraTools(source), sandboxError("INVALID_ARGUMENT"));
  }
  assert.throws(() => mastraSandbox(session.tools), sandboxError("INVALID_ARGUMENT"));
});
