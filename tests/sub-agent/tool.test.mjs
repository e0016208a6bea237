// The tool itself, with small scripts as the agents.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { claudeCodeRunner } from "../../dist/index.js";
import { LOCAL } from "../providers/support.mjs";
import { open, sandboxError } from "../support.mjs";

const KEY = "made-up-team-key-41d8a2f0";

const running = (script, runner) => ({
  start: ({ prompt }) => ({ command: ["bash", "-c", script, "agent", prompt], stdin: prompt }),
  ...runner,
});

async function toolOf(t, subAgent, limits) {
  const { session } = await open(t, { sandbox: { provider: LOCAL.provider, subAgent, limits } });
  return session.tools.sub_claude_agent;
}

test("it is off by default, and needs a real OS", async (t) => {
  assert.equal((await open(t)).session.tools.sub_claude_agent, undefined);
  await assert.rejects(open(t, { sandbox: { subAgent: {} } }), sandboxError("UNSUPPORTED", /Set sandbox.provider/));
});

test("bad options are refused by name", async (t) => {
  const faults = [
    [{ key: KEY }, /Unknown option key/],
    [{ apiKey: "two\nlines" }, /apiKey must be one line/],
    [{ runner: {} }, /must have a start method/],
    [{ runner: running("", { keyVariable: "A=b" }) }, /keyVariable/],
    [{ onProgress: true }, /onProgress must be a function/],
  ];
  for (const [subAgent, message] of faults) {
    await assert.rejects(open(t, { sandbox: { subAgent } }), sandboxError("INVALID_ARGUMENT", message));
  }
  assert.throws(() => claudeCodeRunner({ tools: "Bash" }), sandboxError("INVALID_ARGUMENT", /tools must be a list/));
});

describe("on a machine", { skip: LOCAL.skip }, () => {
  test("it says when to use it, and checks its input", async (t) => {
    const tool = await toolOf(t, { runner: claudeCodeRunner({ tools: ["Read", "Bash(git *)"] }) });
    assert.match(tool.description, /only when the user explicitly asks/);
    assert.match((await tool.execute({ prompt: "Go.", timeout: 599 })).error, /600/);
    assert.match((await tool.execute({})).error, /prompt/);
    for (const rule of ["Bash", "Bash(rm *)", "Read(a),Bash(b)"]) {
      assert.match((await tool.execute({ prompt: "Go.", allowed_tools: [rule] })).error, /Use any of: Read, Bash\(git/);
    }
  });

  test("a missing program is named, with what to install", async (t) => {
    const tool = await toolOf(t, { runner: claudeCodeRunner({ program: "no-such-agent" }) });
    assert.match((await tool.execute({ prompt: "Go." })).error, /has no no-such-agent\. .*@anthropic-ai\/claude-code/);
  });

  test("another runner gets its key in a variable, and its lines are progress", async (t) => {
    const heard = [];
    const runner = running('echo "$1"; echo "$TEAM_KEY"; cat > prompt.txt', { keyVariable: "TEAM_KEY" });
    const tool = await toolOf(t, { apiKey: KEY, runner, onProgress: ({ text }) => heard.push(text) });
    assert.deepEqual(await tool.execute({ prompt: "it's $HOME" }), {
      success: true,
      result: "it's $HOME\n***REDACTED***\n",
      changes: [{ path: "/workspace/prompt.txt", kind: "created" }],
    });
    assert.deepEqual(heard, ["it's $HOME", "***REDACTED***"]);
  });

  test("the result is found after more output than a call keeps", async (t) => {
    const read = (line) => (line.startsWith("=") ? [{ type: "result", text: line.slice(1) }] : []);
    const tool = await toolOf(t, { runner: running("seq 5000; echo =42", { read }) }, { outputBytes: 1000 });
    assert.deepEqual(await tool.execute({ prompt: "Count." }), { success: true, result: "42", changes: [] });
  });

  test("a run that fails or is too slow says so, and still lists its changes", async (t) => {
    const failing = await toolOf(t, { runner: running("touch half; echo broke >&2; exit 3") });
    assert.deepEqual(await failing.execute({ prompt: "Go." }), {
      success: false,
      result: "",
      changes: [{ path: "/workspace/half", kind: "created" }],
      error: "The sub-agent ended with exit code 3. broke",
    });
    const slow = await toolOf(t, { runner: running("sleep 600") }, { subAgentTimeoutMs: 500 });
    assert.match((await slow.execute({ prompt: "Go.", timeout: 900 })).error, /ran out of time/);
  });
});
