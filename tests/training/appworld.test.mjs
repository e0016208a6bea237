// The appworld sandbox on the local provider, against a stand-in for the package: AppWorld's data is a download.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { inBothPlaces } from "../service/support.mjs";
import { sandboxError } from "../support.mjs";
import { skip } from "./support.mjs";

const STAND_IN = fileURLToPath(new URL("stand-in", import.meta.url));
const PROVIDERS = { appworld: { name: "local", readOnlyPaths: [STAND_IN] } };
const ENV = { PYTHONPATH: STAND_IN, APPWORLD_ROOT: STAND_IN };

const fenced = (code) => `I will run this.\n\`\`\`python\n${code}\n\`\`\``;

describe("appworld", { skip }, () => {
  inBothPlaces({ providers: PROVIDERS }, ({ connect }) => {
    const open = (t, sandbox) => connect(t, "appworld", { sandbox: { env: ENV, ...sandbox } });

    test("an episode keeps its variables, and ends with its score", async (t) => {
      const world = await open(t);
      assert.deepEqual(
        [await world.list_tasks(), await world.list_tasks("dev")],
        [{ task_ids: ["pay_1"] }, { task_ids: ["pay_2"] }],
      );
      const { instance_id, state } = await world.create_instance("pay_1");
      assert.match(state[1].content, /Pay Kim \$12\.$/);
      assert.deepEqual(await world.step(instance_id, fenced("owed = 3 * 4\nprint(owed)")), {
        state: [{ role: "user", content: "12\n" }],
        reward: 0,
        is_terminated: false,
        info: {},
      });
      assert.match((await world.step(instance_id, "Let me think.")).state[0].content, /no code/);
      const code = 'apis.wallet.pay("Kim", owed); apis.supervisor.complete_task()';
      const last = await world.step(instance_id, {
        tool_calls: [{ id: "c", function: { name: "execute", arguments: { code } } }],
      });
      assert.deepEqual([last.reward, last.is_terminated, last.state[0].tool_call_id], [1, true, "c"]);
      assert.deepEqual(await world.release_instance(instance_id), { success: true });
    });

    test("the score is the share of checks passed, or with sparse all or nothing", async (t) => {
      const world = await open(t);
      const { instance_id } = await world.create_instance("pay_2");
      await world.step(instance_id, fenced('apis.wallet.pay("Kim", 12); apis.supervisor.complete_task()'));
      assert.deepEqual(
        [await world.evaluate(instance_id), await world.evaluate(instance_id, true)],
        [{ score: 0.5 }, { score: 0 }],
      );
      await assert.rejects(world.create_instance(".."), sandboxError("NOT_FOUND"));
    });

    test("code that runs away or exits costs only its own episode", async (t) => {
      const world = await open(t, { limits: { timeoutMs: 4000 } });
      const create = async () => (await world.create_instance("pay_1")).instance_id;
      const [spinning, exiting, calm] = [await create(), await create(), await create()];
      await assert.rejects(
        world.step(spinning, fenced("import time; time.sleep(999)")),
        sandboxError("TIMEOUT", /released/),
      );
      await assert.rejects(world.evaluate(spinning), sandboxError("NOT_FOUND"));
      await assert.rejects(
        world.step(exiting, fenced("import os; os._exit(3)")),
        sandboxError("PROVIDER_UNREACHABLE", /ended with 3/),
      );
      assert.equal((await world.step(calm, fenced("print(1)"))).state[0].content, "1\n");
    });

    test("steps are guarded, redacted and audited", async (t) => {
      const world = await open(t, { secrets: ["hunter2hunter2"], blockedPatterns: ["wallet\\.pay"] });
      const { instance_id } = await world.create_instance("pay_1");
      const { state } = await world.step(instance_id, fenced('print("hunter2" * 2)'));
      assert.equal(state[0].content, "***REDACTED***\n");
      await assert.rejects(world.step(instance_id, fenced('apis.wallet.pay("Kim", 12)')), sandboxError("BLOCKED"));
      assert.match((await world.home.audit.list({ kind: "tool" })).at(-1).subject, /^step .*wallet\.pay/);
    });

    test("a sandbox that lacks the package or its data says what to install", async (t) => {
      await assert.rejects(open(t, { env: {} }), sandboxError("UNSUPPORTED", /pip install appworld/));
      await assert.rejects(open(t, { env: { PYTHONPATH: STAND_IN } }), sandboxError("UNSUPPORTED", /download data/));
    });
  });
});
