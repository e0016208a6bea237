// What all the stand-ins share: the confinement of commands, and the faults. Each protocol is tested in ../cloud-sdks.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { skip, startCloud } from "./index.mjs";

async function open(t) {
  const cloud = await startCloud("e2b");
  t.after(cloud.close);
  const create = (fields) =>
    fetch(`${cloud.url}/v2/sandboxes`, {
      method: "POST",
      headers: { "x-api-key": cloud.apiKey, "content-type": "application/json" },
      body: JSON.stringify({ templateID: "base", ...fields }),
    });
  return { cloud, create };
}

describe("a stand-in", { skip }, () => {
  test("keeps a command from the host's files, variables and network, and from other sandboxes", async (t) => {
    const { cloud, create } = await open(t);
    const folder = mkdtempSync(join(tmpdir(), "tenantbox-host-"));
    t.after(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, "host"), "");
    process.env.TENANTBOX_ON_HOST = "yes";
    await Promise.all([create(), create()]);
    const [first, second] = cloud.sandboxes();

    const made = await first.run(`sudo sh -c 'mkdir -p ${folder} && touch ${folder}/inside' && ls ${folder}`);
    assert.deepEqual([made.stdout, existsSync(join(folder, "inside"))], ["inside\n", false]);
    assert.match((await second.run(`ls ${folder}`)).stderr, /No such file/);
    assert.match((await first.run("grep ' /usr ' /proc/mounts")).stdout, / ro,/);
    assert.doesNotMatch((await first.run("env")).stdout, /TENANTBOX_ON_HOST/);
    assert.match((await first.run(`: > /dev/tcp/127.0.0.1/${new URL(cloud.url).port}`)).stderr, /refused/);
  });

  test("ends a sandbox's processes when it closes", async (t) => {
    const { cloud, create } = await open(t);
    await create();
    const sleeper = await cloud.sandboxes()[0].machine.spawn(["sleep", "600"]);
    await cloud.close();
    assert.equal((await sleeper.ended).exitCode, 137);
  });

  test("refuses a field that it does not know", async (t) => {
    const { create } = await open(t);
    assert.match((await (await create({ timeoutMs: 1 })).json()).message, /timeoutMs is not a known field/);
  });

  test("fails a request before or after it has acted", async (t) => {
    const { cloud, create } = await open(t);
    const faults = [
      [{ status: 503 }, 503, 0],
      [{ status: 503, after: true }, 503, 1],
      [{ drop: "before" }, "cut", 0],
      [{ drop: true }, "cut", 1],
      [{ status: 503, on: "delete" }, 201, 1],
    ];
    for (const [fault, outcome, made] of faults) {
      const before = cloud.machines().length;
      cloud.fail(fault);
      const { status } = await create().catch(() => ({ status: "cut" }));
      assert.deepEqual([status, cloud.machines().length - before], [outcome, made], JSON.stringify(fault));
    }
  });

  test("repeats a fault as often as it is told to, or until it is healed", async (t) => {
    const { cloud, create } = await open(t);
    cloud.fail({ status: 400, message: "No such template", times: 2 });
    cloud.fail({ status: 429, retryAfter: 3, times: Infinity });
    assert.equal((await (await create()).json()).message, "No such template");
    await create();
    assert.equal((await create()).headers.get("retry-after"), "3");
    cloud.heal();
    await create();
    assert.deepEqual(
      cloud.requests.map(({ status }) => status),
      [400, 400, 429, 201],
    );
  });
});
