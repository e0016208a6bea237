import assert from "node:assert/strict";
import { test } from "node:test";
import { sandboxError } from "../support.mjs";
import {
  abortingScript,
  askingTools,
  BESIDE_IMAGE,
  firstExitCode,
  IMAGE_URL,
  installApp,
  SECRET,
  scenario,
  seeingTools,
} from "./support.mjs";

const app = installApp();

/** Runs the agent that `create` makes of a scripted model, and gives its tools' answers. */
async function answersOf(load, create, calls, config) {
  const { AIMessage } = await load("@langchain/core/messages");
  const model = (await load("@langchain/core/testing")).fakeModel();
  for (const [name, args] of calls) model.respondWithTools([{ name, args }]);
  const agent = create(model.respond(new AIMessage("done")));
  const input = { messages: [{ role: "user", content: "Go." }] };
  const { messages } = await agent.invoke(input, { recursionLimit: 200, ...config });
  assert.equal(messages.at(-1).text, "done");
  return messages.filter(({ type }) => type === "tool").map(({ text }) => text);
}

async function runTools(load, source, calls, config) {
  const { createAgent } = await load("langchain");
  const tools = (await load("tenantbox/langchain")).langchainTools(source);
  assert.ok(tools[0] instanceof (await load("@langchain/core/tools")).StructuredTool);
  return answersOf(load, (model) => createAgent({ model, tools }), calls, config);
}

async function runDeepAgent(load, session, calls) {
  const { BaseSandbox, createDeepAgent } = await load("deepagents");
  const backend = (await load("tenantbox/deepagents")).deepagentsSandbox(session);
  assert.ok(backend instanceof BaseSandbox);
  return answersOf(load, (model) => createDeepAgent({ model, backend }), calls);
}

for (const way of ["import", "require"]) {
  test(`an agent uses every toolset, through ${way}`, async (t) => {
    const { tools, calls, results } = await scenario(app, t);
    const answers = await runTools(app[way], tools, calls);
    assert.deepEqual(
      answers.map((text) => JSON.parse(text)),
      results,
    );
  });

  test(`a deep agent's own tools work on the session, through ${way}`, async (t) => {
    const { session } = await app.open(t, { workspaceFiles: { "d/key.txt": `needle ${SECRET}\n`, ".env": "needle" } });
    const file_path = "/workspace/it's.md";
    const steps = [
      ["write_file", { file_path, content: "one\ntwo\n" }, /wrote/i],
      ["edit_file", { file_path, old_string: "two", new_string: "needle" }, /replaced/i],
      ["read_file", { file_path }, /1\tone\n.*2\tneedle/],
      ["ls", { path: "/workspace" }, /\/workspace\/d\/.*it's\.md/s],
      ["glob", { pattern: "**/*.txt" }, /workspace\/d\/key\.txt/],
      ["grep", { pattern: "needle" }, /key\.txt.*needle \*\*\*REDACTED\*\*\*.*it's\.md/s],
      ["grep", { pattern: "needle", path: "/workspace", glob: "*.md" }, /it's\.md/],
      ["execute", { command: "printf out; echo err >&2; exit 3" }, /out\nerr\n.*3/s],
    ];
    const answers = await runDeepAgent(app[way], session, steps);
    for (const [index, [, , pattern]] of steps.entries()) assert.match(answers[index], pattern);
    assert.equal(await session.readFile(file_path), "one\nneedle\n");
  });
}

test("a screenshot is an image in the tool's message", async (t) => {
  const tools = (await app.import("tenantbox/langchain")).langchainTools(await seeingTools(app, t));
  const { content } = await tools.at(-1).invoke({ type: "tool_call", id: "1", name: "look", args: {} });
  assert.deepEqual(content, [
    { type: "text", text: BESIDE_IMAGE },
    { type: "image_url", image_url: { url: IMAGE_URL } },
  ]);
});

test("bad input goes back to the model", async (t) => {
  const { session } = await app.open(t);
  assert.match((await runTools(app.import, session, [["bash", {}]]))[0], /required property "command"/);
});

test("aborting the run stops the script", async (t) => {
  const { command, sandbox, signal } = abortingScript();
  const opened = await app.open(t, { sandbox });
  await assert.rejects(runTools(app.import, opened.session, [["bash", { command }]], { signal }));
  assert.equal(await firstExitCode(opened), 130);
});

test("a tool that needs approval is refused", async (t) => {
  const { session } = await app.open(t);
  await assert.rejects(runTools(app.import, askingTools(session), []), sandboxError("UNSUPPORTED", /pay/));
});

test("a deep agent can put a long result aside, and read it back", async (t) => {
  const { session } = await app.open(t);
  const [answer] = await runDeepAgent(app.import, session, [["execute", { command: "seq 30000" }]]);
  const [path] = /\/large_tool_results\/[\w.-]*\w/.exec(answer);
  const [read, found, listed] = await runDeepAgent(app.import, session, [
    ["read_file", { file_path: path, offset: 29_990 }],
    ["grep", { pattern: "29999", path: "/large_tool_results/" }],
    ["ls", { path: "/large_tool_results" }],
  ]);
  assert.match(read, /\t29999$/m);
  assert.ok(found.includes(path) && listed.includes(path));
});

test("the backend reports each file's fault", async (t) => {
  const { session } = await app.open(t, { workspaceFiles: { "d/f": "x", ".env": "" } });
  const backend = (await app.import("tenantbox/deepagents")).deepagentsSandbox(session);
  const errorsOf = (responses) => responses.map(({ error }) => error);
  const downloads = await backend.downloadFiles(["d/f", "absent", "d", ".env", "a\0"]);
  assert.deepEqual(errorsOf(downloads), [null, "file_not_found", "is_directory", "permission_denied", "invalid_path"]);
  const uploads = await backend.uploadFiles(["new", "d"].map((path) => [path, new Uint8Array(1)]));
  assert.deepEqual(errorsOf(uploads), [null, "is_directory"]);
});
