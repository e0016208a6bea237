// The real Claude Code CLI, in a sandbox whose only network is a stand-in for the model API.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { claudeCodeRunner, createTenantHome } from "../../dist/index.js";
import { LOCAL } from "../providers/support.mjs";
import { serverFor } from "../service/server.mjs";
import { open } from "../support.mjs";
import { startModelApi, toolResultsIn } from "./model-api.mjs";

const KEY = "made-up-model-key-93b1c7e5";
const PROGRAM = fileURLToPath(
  new URL(`node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`, import.meta.url),
);

function machineFor({ host }) {
  const provider = { name: "local", readOnlyPaths: [dirname(PROGRAM)], memory: "2g" };
  return { provider, allowedHosts: [host], env: { NODE_EXTRA_CA_CERTS: "/workspace/authority.txt" } };
}

function subAgentFor({ host }, options) {
  return { apiKey: KEY, runner: claudeCodeRunner({ program: PROGRAM, baseUrl: `https://${host}` }), ...options };
}

async function start(t, steps, options) {
  const api = await startModelApi(t, KEY, steps);
  const { home, session } = await open(t, {
    workspaceFiles: { "authority.txt": api.ca },
    sandbox: { ...machineFor(api), subAgent: subAgentFor(api, options) },
  });
  return { api, home, session, run: (input) => session.tools.sub_claude_agent.execute(input) };
}

/** The last step is held back until the host has heard of the first, so a run ends only if progress is streamed. */
function writingAFile() {
  let proceed;
  const hasHeard = new Promise((resolve) => {
    proceed = resolve;
  });
  const heard = [];
  const write = { name: "Write", input: { file_path: join("/workspace", "made.txt"), content: "made\n" } };
  const check = (outcome) => {
    const changes = [{ path: "/workspace/made.txt", kind: "created" }];
    assert.deepEqual(outcome, { success: true, result: "It is written.", changes });
    const source = { tenantId: "test", sessionId: "main" };
    assert.deepEqual(heard, [
      { type: "tool", ...write, ...source },
      { type: "text", text: "It is written.", ...source },
      { type: "result", text: "It is written.", isError: false, ...source },
    ]);
  };
  return {
    steps: [write, () => hasHeard.then(() => "It is written.")],
    onProgress: (one) => proceed(heard.push(one)),
    check,
  };
}

describe("Claude Code", { skip: LOCAL.skip, timeout: 300_000 }, () => {
  test("does a task, streams its progress, and gives the result and the changed files", async (t) => {
    const { steps, onProgress, check } = writingAFile();
    const { home, run } = await start(t, steps, { onProgress });
    check(await run({ prompt: "Write made.txt." }));
    assert.equal(await home.volume.readFile("made.txt"), "made\n");
    const [record] = await home.audit.list({ kind: "tool" });
    assert.equal(record.subject, 'sub_claude_agent {"prompt":"Write made.txt."}');
  });

  test("does the same over the service", async (t) => {
    const { steps, onProgress, check } = writingAFile();
    const api = await startModelApi(t, KEY, steps);
    const { remote } = await serverFor(t, { config: { sandbox: machineFor(api) } });
    const home = await createTenantHome({
      tenantId: "test",
      remote,
      workspaceFiles: { "authority.txt": api.ca },
      sandbox: { subAgent: subAgentFor(api, { onProgress }) },
    });
    const session = await home.openSession("main");
    check(await session.tools.sub_claude_agent.execute({ prompt: "Write made.txt." }).finally(() => home.close()));
  });

  test("its key is in no command's environment, and is redacted", async (t) => {
    const look = "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline";
    const { api, home, session, run } = await start(t, [{ name: "Bash", input: { command: look } }, `It is ${KEY}.`]);
    assert.equal((await run({ prompt: "Look around." })).result, "It is ***REDACTED***.");
    const [seen] = toolResultsIn(api.turns);
    assert.match(seen, /ANTHROPIC_BASE_URL=/);
    assert.ok(!seen.includes(KEY));
    assert.doesNotMatch((await session.bash(look)).stdout, /REDACTED|ANTHROPIC/);
    assert.ok(!JSON.stringify(await home.audit.list()).includes(KEY));
  });

  test("with credentials in place of apiKey, the key never enters the machine", async (t) => {
    const api = await startModelApi(t, KEY, ["Done."], { isPlain: true });
    const runner = claudeCodeRunner({ program: PROGRAM, baseUrl: `http://${api.host}` });
    const keyAddedOutside = {
      credentials: { [api.host]: { "x-api-key": KEY } },
      allowedMethods: ["GET", "HEAD", "POST"],
    };
    const { session } = await open(t, { sandbox: { ...machineFor(api), ...keyAddedOutside, subAgent: { runner } } });
    const outcome = await session.tools.sub_claude_agent.execute({ prompt: "Hello." });
    assert.deepEqual(outcome, { success: true, result: "Done.", changes: [] });
  });

  test("a model's text stays text, and allowed_tools is all that the agent has", async (t) => {
    const prompt = "--help '; touch one; $(touch two)\n`touch three`";
    const addition = "--version '\"; touch four; $(touch five)";
    const { api, run } = await start(t, [{ name: "Bash", input: { command: "touch six" } }, "Done."]);
    const outcome = await run({ prompt, append_system_prompt: addition, allowed_tools: ["Read", "LS"] });
    assert.deepEqual(outcome, { success: true, result: "Done.", changes: [] });
    const [{ system, messages, tools }] = api.turns;
    assert.ok(system.some(({ text }) => text.includes(addition)));
    assert.ok(JSON.stringify(messages).includes(JSON.stringify(prompt).slice(1, -1)));
    const offered = tools.filter((tool) => !tool.defer_loading).map(({ name }) => name);
    assert.deepEqual(offered.sort(), ["Glob", "Read"]);
  });

  test("a refused key is a failure that says so", async (t) => {
    const { run } = await start(t, [], { apiKey: "made-up-wrong-key" });
    const { success, error } = await run({ prompt: "Hello." });
    assert.equal(success, false);
    assert.match(error, /The sub-agent failed: .*(API key|x-api-key)/i);
  });
});
