// What session.run and session.stream must do on every version of the AI SDK.
import assert from "node:assert/strict";
import { test } from "node:test";
import { sandboxError } from "../support.mjs";
import { scriptedModel, toolOutputs } from "./model.mjs";

const SECRET = "hunter2-secret";
const AGENT = {
  soul: "You are Ada.",
  agentsMd: "Be brief.",
  skills: [{ name: "sums", files: { "SKILL.md": "---\ndescription: Adds numbers.\n---\nUse bc.\n" } }],
};

const lookup = (execute) => ({
  name: "lookup",
  description: "Looks a key up.",
  inputSchema: { type: "object", properties: { key: { type: "string" } }, required: ["key"] },
  execute,
});
const offered = (call) => (call.tools ?? []).map(({ name }) => name);

export function testTurns({ createTenantHome }, ai, Mock) {
  async function open(t, calls, homeOptions, sessionOptions) {
    const model = scriptedModel(Mock, calls);
    const home = await createTenantHome({ tenantId: "test", volumePath: ":memory:", model, ...homeOptions });
    t.after(() => home.close());
    return { model, home, session: await home.openSession("main", sessionOptions) };
  }

  test("a turn takes many steps, with the agent's prompt and its skills", async (t) => {
    const calls = [
      ["readFile", { path: "/agent/skills/sums/SKILL.md" }],
      ["bash", { command: "echo 2+3 | bc | tee sum" }],
    ];
    const { model, session } = await open(t, calls, { agent: AGENT });
    const { text, steps } = await session.run("Add 2 and 3.");
    assert.equal(text, "done");
    assert.deepEqual(toolOutputs(steps), [
      { content: AGENT.skills[0].files["SKILL.md"] },
      { stdout: "5\n", stderr: "", exitCode: 0 },
    ]);
    const [system, user] = model.doGenerateCalls[0].prompt;
    assert.deepEqual([system.content, user.content[0].text], [session.systemPrompt, "Add 2 and 3."]);
    assert.match(system.content, /^You are Ada\.\n\nBe brief\..*\/agent\/skills\/sums\/SKILL\.md\): Adds numbers\.$/s);
  });

  test("a turn streams", async (t) => {
    const { session } = await open(t, [["writeFile", { path: "a", content: "b" }]]);
    const result = await session.stream([{ role: "user", content: "Write." }]);
    const pieces = [];
    for await (const piece of result.textStream) pieces.push(piece);
    assert.deepEqual(pieces, ["do", "ne"]);
    assert.equal(await session.readFile("a"), "b");
  });

  test("a chat UI's messages go in as they are", async (t) => {
    const { model, session } = await open(t);
    const hello = { id: "1", role: "user", parts: [{ type: "text", text: "Hello." }] };
    const stoppedCall = { type: "tool-bash", toolCallId: "c", state: "input-available", input: { command: "ls" } };
    await session.run([hello, { id: "2", role: "assistant", parts: [stoppedCall] }, hello]);
    assert.equal(model.doGenerateCalls[0].prompt[1].content[0].text, "Hello.");
  });

  test("a turn ends at 20 steps, at maxSteps, or as stopWhen says", async (t) => {
    const { session } = await open(t, Array(60).fill(["bash", { command: "true" }]));
    const stepsWith = async (options) => (await session.run("Go on.", options)).steps.length;
    assert.equal(await stepsWith(), 20);
    assert.equal(await stepsWith({ maxSteps: 2 }), 2);
    assert.equal(await stepsWith({ stopWhen: ai.stepCountIs(22) }), 22);
    assert.equal(await stepsWith({ stopWhen: [ai.stepCountIs(9)], maxSteps: 3 }), 3);
  });

  test("the SDK's options pass through, and system adds to the prompt", async (t) => {
    const { model: unused, session } = await open(t, [], { agent: { soul: "You are Ada." } });
    const model = scriptedModel(Mock);
    await session.run("Hi.", { model, temperature: 0.25, activeTools: ["bash"], system: "It is Monday." });
    await session.run("Hi.", { model, instructions: { role: "system", content: "It is Friday." } });
    const [first, second] = model.doGenerateCalls;
    assert.deepEqual([first.temperature, offered(first), unused.doGenerateCalls], [0.25, ["bash"], []]);
    assert.equal(first.prompt[0].content, `${session.systemPrompt}\n\nIt is Monday.`);
    assert.deepEqual([second.prompt[0].content, second.prompt[1].content], [session.systemPrompt, "It is Friday."]);
  });

  test("a turn's addTools and disableTools last for that turn", async (t) => {
    const { model, session } = await open(t, [], {}, { disableTools: ["writeFile"] });
    await session.run("Hi.", { addTools: [lookup(() => {})], disableTools: ["bash"] });
    await session.run("Hi.");
    assert.deepEqual(model.doGenerateCalls.map(offered), [
      ["readFile", "lookup"],
      ["bash", "readFile"],
    ]);
  });

  test("a disabled tool does not run, even if the model calls it", async (t) => {
    const { session } = await open(t, [["bash", { command: "touch made" }]]);
    await session.run("Hi.", { disableTools: ["bash"] });
    assert.deepEqual(await session.listFiles(), []);
  });

  test("a host's tool is checked, audited and redacted, with no sandbox too", async (t) => {
    const calls = [
      ["lookup", { key: 7 }],
      ["lookup", { key: "a" }],
    ];
    const tool = lookup(({ key }) => ({ key, token: `sk-ant-api03-${"a1B2".repeat(20)}` }));
    const { model, home, session } = await open(t, calls, { sandbox: false }, { addTools: [tool] });
    const { steps } = await session.run("Look.");
    assert.deepEqual(toolOutputs(steps), [{ key: "a", token: "***REDACTED***" }]);
    assert.match(JSON.stringify(model.doGenerateCalls[1].prompt), /key must be of type string/);
    assert.deepEqual(model.doGenerateCalls[0].tools[0].inputSchema, tool.inputSchema);
    assert.deepEqual(
      (await home.audit.list()).map(({ kind, subject }) => [kind, subject]),
      [["tool", 'lookup {"key":"a"}']],
    );
  });

  test("the SDK's own tools join the session's, and are audited and redacted too", async (t) => {
    const calls = [
      ["leak", {}],
      ["ask", {}],
    ];
    const { model, home, session } = await open(t, calls, { sandbox: { secrets: [SECRET] } });
    const inputSchema = ai.jsonSchema({ type: "object" });
    const tools = { leak: ai.tool({ inputSchema, execute: () => SECRET }), ask: ai.tool({ inputSchema }) };
    const { steps } = await session.run("Hi.", { tools });
    assert.deepEqual(offered(model.doGenerateCalls[0]), ["bash", "readFile", "writeFile", "leak", "ask"]);
    assert.deepEqual([toolOutputs(steps), steps.length], [["***REDACTED***"], 2]);
    assert.equal((await home.audit.list({ kind: "tool" })).length, 1);
    await assert.rejects(session.run("Hi.", { tools: { bash: tools.ask } }), sandboxError("INVALID_ARGUMENT", /bash/));
  });

  test("no secret reaches the model through a schema's fault or toModelOutput", async (t) => {
    const calls = ["refused", "thrown", "fails", "works"].map((key) => ["lookup", { key }]);
    const { model, session } = await open(t, calls, { sandbox: { secrets: [SECRET] } });
    const validate = (value) => {
      if (value.key === "thrown") throw new Error(`Thrown ${SECRET}`);
      return value.key === "refused" ? { success: false, error: `Refused ${SECRET}` } : { success: true, value };
    };
    const tool = {
      ...lookup(({ key }) => (key === "fails" ? Promise.reject(`Failed ${SECRET}`) : { lines: ["Found", SECRET] })),
      inputSchema: ai.jsonSchema({ type: "object" }, { validate }),
      toModelOutput: ({ output }) => ({ type: "text", value: output.lines.join(" ") }),
    };
    await session.run("Look.", { addTools: [tool] });
    const seen = JSON.stringify(model.doGenerateCalls.at(-1).prompt);
    for (const word of ["Refused", "Thrown", "Failed", "Found"])
      assert.ok(seen.includes(`${word} ***REDACTED***`), word);
    assert.ok(!seen.includes(SECRET));
  });

  test("a tool that needs approval waits for it", async (t) => {
    const { home, session } = await open(t, [["lookup", { key: "a" }]]);
    const { content } = await session.run("Look.", { addTools: [{ ...lookup(() => 1), needsApproval: true }] });
    assert.equal(content.at(-1).type, "tool-approval-request");
    assert.deepEqual(await home.audit.list(), []);
  });

  test("an abort stops the running script, and the turn", async (t) => {
    const stop = new AbortController();
    const halt = { name: "halt", execute: () => stop.abort() };
    const calls = [["bash", { command: "halt; sleep 600", timeout: 300 }]];
    const { model, home, session } = await open(t, calls, { sandbox: { customCommands: [halt] } });
    await assert.rejects(session.run("Wait.", { abortSignal: stop.signal }), { name: "AbortError" });
    await assert.rejects(session.run("Again.", { signal: stop.signal }), { name: "AbortError" });
    await session.bash("true");
    assert.equal((await home.audit.list({ kind: "bash" }))[0].exitCode, 130);
    assert.equal(model.doGenerateCalls.length, 1);
  });

  test("an abort ends a stream whose tool never returns", async (t) => {
    const stop = new AbortController();
    const addTools = [lookup(() => new Promise(() => stop.abort()))];
    const { session } = await open(t, [["lookup", { key: "a" }]]);
    const types = [];
    for await (const { type } of (await session.stream("Wait.", { addTools, signal: stop.signal })).fullStream) {
      types.push(type);
    }
    assert.equal(types.at(-1), "abort");
  });

  for (const owner of ["session", "home"]) {
    test(`closing the ${owner} ends its turn`, async (t) => {
      const opened = await open(t, Array(5).fill(["lookup", { key: "a" }]));
      const addTools = [lookup(() => opened[owner].close())];
      await assert.rejects(opened.session.run("Go.", { addTools }), sandboxError("CLOSED"));
      await assert.rejects(opened.session.stream("Go."), sandboxError("CLOSED"));
      assert.equal(opened.model.doGenerateCalls.length, 1);
    });
  }
}
