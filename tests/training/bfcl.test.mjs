// BFCL's real tasks, simulators and checker, on the local provider.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { inBothPlaces } from "../service/support.mjs";
import { sandboxError } from "../support.mjs";
import { publishedAnswers, skip, venv } from "./support.mjs";

const FILES_TASK = "multi_turn_base_0";
const TASKS = [FILES_TASK, "multi_turn_miss_func_60", "multi_turn_miss_param_110", "multi_turn_long_context_160"];
const PROVIDERS = { bfcl: { name: "local", readOnlyPaths: [venv.folder] } };

const tagged = (calls) => calls.map((call) => `<tool_call>${JSON.stringify(call)}</tool_call>`).join("\n");

/** Makes each turn's calls and ends the turn. Gives the last step. */
async function play(bfcl, instanceId, turns) {
  let last;
  for (const calls of turns) {
    assert.ok(!last?.is_terminated);
    if (calls.length > 0) await bfcl.step(instanceId, tagged(calls));
    last = await bfcl.step(instanceId, "That is all.");
  }
  return last;
}

describe("bfcl", { skip }, () => {
  let answers;
  before(() => {
    venv.install();
    answers = publishedAnswers(TASKS);
  });

  inBothPlaces({ providers: PROVIDERS }, ({ connect }) => {
    const open = (t) => connect(t, "bfcl", { types: { bfcl: { python: venv.python } } });

    test("the published answer to a task of each split scores", async (t) => {
      const bfcl = await open(t);
      const { task_ids } = await bfcl.list_tasks();
      assert.deepEqual([task_ids.length, task_ids[0]], [200, FILES_TASK]);
      assert.ok((await bfcl.list_tasks("multi_turn_miss_func")).task_ids.includes(TASKS[1]));
      for (const task of TASKS) {
        const { instance_id } = await bfcl.create_instance(task);
        assert.equal((await bfcl.evaluate(instance_id)).score, 0);
        const last = await play(bfcl, instance_id, answers[task]);
        assert.deepEqual(last, { state: [], reward: 1, is_terminated: true, info: {} }, task);
        assert.deepEqual(await bfcl.evaluate(instance_id), { score: 1 });
        await assert.rejects(bfcl.step(instance_id, "More?"), sandboxError("INVALID_ARGUMENT", /has ended/));
        await bfcl.release_instance(instance_id);
        await assert.rejects(bfcl.evaluate(instance_id), sandboxError("NOT_FOUND", /released/));
      }
    });

    test("an answer that is wrong in one argument does not score", async (t) => {
      const bfcl = await open(t);
      const wrong = structuredClone(answers[FILES_TASK]);
      wrong[0].at(-1).arguments.destination = "elsewhere";
      const { instance_id } = await bfcl.create_instance(FILES_TASK);
      const { reward, is_terminated } = await play(bfcl, instance_id, wrong);
      const { score, reason } = await bfcl.evaluate(instance_id);
      assert.deepEqual([reward, is_terminated, score], [0, true, 0]);
      assert.match(reason, /GorillaFileSystem/);
      assert.deepEqual(await bfcl.evaluate({ instance_id, sparse: true }), { score: 0 });
    });

    test("episodes are apart, and take calls as fields, through the tools too", async (t) => {
      const bfcl = await open(t);
      const [first, second] = [await bfcl.create_instance(FILES_TASK), await bfcl.create_instance(FILES_TASK)];
      assert.match(first.state[0].content, /"name": "mkdir"/);
      assert.match(first.state[1].content, /^Move 'final_report.pdf'/);
      const { tools } = await bfcl.get_info(first.instance_id);
      assert.equal(tools.find(({ name }) => name === "mkdir").parameters.type, "object");
      const act = async ({ instance_id }, name, given) => {
        const tool_calls = [{ id: "c1", type: "function", function: { name, arguments: JSON.stringify(given) } }];
        return (await bfcl.tools.step.execute({ instance_id, action: { content: null, tool_calls } })).state[0];
      };
      await act(first, "mkdir", { dir_name: "fresh" });
      const { content, ...rest } = await act(first, "ls", {});
      assert.deepEqual(rest, { role: "tool", name: "ls", tool_call_id: "c1" });
      assert.match(content, /fresh/);
      assert.doesNotMatch((await act(second, "ls", {})).content, /fresh/);
      assert.equal((await bfcl.home.audit.list({ kind: "tool" })).length, 6);
    });

    test("a withheld function is offered only from its turn", async (t) => {
      const bfcl = await open(t);
      const { instance_id } = await bfcl.create_instance("multi_turn_miss_func_0");
      const sort = tagged([{ name: "sort", arguments: { file_name: "a" } }]);
      assert.match((await bfcl.step(instance_id, sort)).state[0].content, /no such function/);
      assert.match((await play(bfcl, instance_id, [[], [], []])).state[0].content, /"name": "sort"/);
      assert.match((await bfcl.step(instance_id, sort)).state[0].content, /No such file/);
    });

    test("what a model writes stays data, and bad input is named", async (t) => {
      const bfcl = await open(t);
      const { instance_id } = await bfcl.create_instance(FILES_TASK);
      const write = "open('/workspace/escaped', 'w')";
      const calls = [
        { name: "open", arguments: { file: "/workspace/escaped", mode: "w" } },
        { name: "ls", arguments: { [`a=${write},b`]: 1 } },
        { name: "echo", arguments: { content: `"', ${write}, '"` } },
      ];
      const { state } = await bfcl.step(instance_id, `${tagged(calls)}<tool_call>{oops`);
      assert.deepEqual(
        state.map(({ content }) => content.startsWith("Error")),
        [true, true, false, true],
      );
      assert.deepEqual(await bfcl.listFiles(), []);
      await assert.rejects(bfcl.list_tasks("train"), sandboxError("INVALID_ARGUMENT", /multi_turn_base/));
      await assert.rejects(bfcl.create_instance("../multi_turn_base_0"), sandboxError("NOT_FOUND", /list_tasks/));
      await assert.rejects(bfcl.step(instance_id, 7), sandboxError("INVALID_ARGUMENT", /action/));
    });

    test("a sandbox that lacks Python or the package says what to install", async (t) => {
      await assert.rejects(connect(t, "bfcl"), sandboxError("UNSUPPORTED", /pip install --no-deps bfcl-eval/));
      const types = { bfcl: { python: "python2.1" } };
      await assert.rejects(connect(t, "bfcl", { types }), sandboxError("UNSUPPORTED", /no python2\.1/));
    });
  });
});
