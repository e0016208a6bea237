// What a sandbox is created with, and that none is left to be billed.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { skip } from "../clouds/index.mjs";
import { scratchFolder, until } from "../support.mjs";
import { onEachCloud, rig, runHost, stdoutOf } from "./cloud-support.mjs";

const MINUTE = 60_000;
const DIE = `process.kill(process.pid, "SIGKILL");`;

onEachCloud((name) => {
  test("a file larger than one upload or one reply goes in and comes back", async (t) => {
    const { home, session } = await (await rig(t, name)).open({ limits: { readFileBytes: 5e6 } });
    const content = randomBytes(name === "agentbay" || name === "together" ? 1_200_000 : 4_500_000);
    await session.writeFile("in.bin", content);
    await stdoutOf(session, "tail -c +2 in.bin > out.bin");
    assert.ok((await home.volume.readFileBytes("out.bin")).equals(content.subarray(1)));
  });

  if (name === "together") {
    test("a session cannot be ended, so closing takes the tenant's files out of it", async (t) => {
      const { cloud, open } = await rig(t, name);
      const { home, session } = await open({}, { agent: { soul: "private" } });
      await stdoutOf(session, "echo private > tenant-file");
      const find = async () => (await cloud.sandboxes()[0].run("grep -rlx private /home")).stdout;
      assert.match(await find(), /SOUL\.md/);
      assert.match(await find(), /tenant-file/);
      await cloud.sandboxes()[0].run("find /tmp -mindepth 1 -delete");
      await home.close();
      assert.equal(await find(), "");
    });
    return;
  }

  test("a sandbox is created with its expiry", async (t) => {
    const { cloud, open } = await rig(t, name);
    const { session } = await open({ provider: { lifetimeMs: 17 * MINUTE } });
    const start = Date.now();
    await stdoutOf(session, "true");
    const [{ expiresAt, request }] = cloud.sandboxes();
    const expiry = name === "northflank" ? 1000 * request.description.match(/\d+$/) : expiresAt;
    assert.ok(expiry >= start + 17 * MINUTE - 1000 && expiry <= Date.now() + 17 * MINUTE, `${expiry - start}`);
  });

  test("the next start removes a sandbox whose host died before it learnt its id", async (t) => {
    const { cloud, open, optionsOf } = await rig(t, name);
    const PID_FILE = join(scratchFolder(), "pid");
    const killHost = () => process.kill(Number(readFileSync(PID_FILE, "utf8")), "SIGKILL");
    cloud.fail({ on: ({ operation }) => operation === "create" && killHost(), drop: true });
    const source = `(await import("node:fs")).writeFileSync(process.env.PID_FILE, String(process.pid));
      await session.bash("true");`;
    assert.equal((await runHost(optionsOf(), source, { PID_FILE })).signal, "SIGKILL");
    await until(() => cloud.leftovers().length === 1);
    await open();
    await until(() => cloud.leftovers().length === 0);
  });

  test("a home that closes while the cloud is still creating its sandbox leaves none", async (t) => {
    const { cloud, open, requests } = await rig(t, name);
    const createSandbox = cloud.createSandbox.bind(cloud);
    let created;
    cloud.createSandbox = (details) => {
      created = sleep(1000).then(() => createSandbox(details));
      return created;
    };
    const { home, session } = await open();
    const calling = session.bash("true").catch(() => {});
    await until(() => created !== undefined);
    await Promise.all([home.close(), calling, created]);
    assert.deepEqual([requests("create").length, requests("exec"), cloud.leftovers()], [1, [], []]);
  });

  test("the next start removes a sandbox that could not be removed", async (t) => {
    const { cloud, open, optionsOf } = await rig(t, name);
    cloud.fail({ on: "delete", status: 401, times: Infinity });
    const host = await runHost(optionsOf(), `await session.bash("true"); await home.close();`);
    assert.deepEqual([host.exitCode, cloud.leftovers().length], [0, 1], host.stderr);
    cloud.heal();
    await open();
    await until(() => cloud.leftovers().length === 0);
  });

  test("root is had on request, with input that has to be uploaded", async (t) => {
    const { session } = await (await rig(t, name)).open({ provider: { user: "root" } });
    assert.equal(await stdoutOf(session, "id -u; wc -c", { stdin: randomBytes(100_000) }), "0\n100000\n");
  });
});

describe("leftovers", { skip }, () => {
  test("a dead host's sandbox is removed when it has been idle, though its session never returns", async (t) => {
    const { cloud, open, optionsOf } = await rig(t, "daytona");
    await runHost(optionsOf(), `await session.bash("true"); ${DIE}`);
    assert.equal(cloud.leftovers().length, 1);
    await open({ provider: { idleMs: 1 } });
    await until(() => cloud.leftovers().length === 0);
  });

  test("daytona is asked again to delete a sandbox whose state is changing", async (t) => {
    const { cloud, open, requests } = await rig(t, "daytona");
    const { home, session } = await open();
    await stdoutOf(session, "true");
    cloud.fail({ on: "delete", status: 409, times: 2 });
    await home.close();
    assert.deepEqual([requests("delete").length, cloud.leftovers()], [3, []]);
  });

  test("northflank has no expiry, so any tenant's start removes the services that are overdue, and no others", async (t) => {
    const { cloud, open, optionsOf } = await rig(t, "northflank");
    cloud.fail({ on: "delete", status: 401, times: Infinity });
    await runHost(optionsOf({}, { tenantId: "in-time" }), `await session.bash("true"); ${DIE}`);
    const inTime = cloud.leftovers();
    await runHost(
      optionsOf({ provider: { lifetimeMs: 1 } }, { tenantId: "overdue" }),
      `await session.bash("true"); ${DIE}`,
    );
    const overdue = cloud.sandboxes().find(({ id }) => !inTime.includes(id));
    await until(() => Date.now() > 1000 * overdue.request.description.match(/\d+$/) + 1000);
    cloud.heal();
    await open({}, { tenantId: "another" });
    await until(() => !cloud.leftovers().includes(overdue.id));
    assert.deepEqual([inTime.length, cloud.leftovers()], [1, inTime]);
  });
});

describe("the create request", { skip }, () => {
  /** Compares the fields that `expected` has. */
  async function assertCreates(t, name, sandbox, expected) {
    const { cloud, open } = await rig(t, name);
    await stdoutOf((await open(sandbox)).session, "true");
    const [{ request }] = cloud.sandboxes();
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((field) => [field, request[field]])), expected);
  }

  const [names, address] = [["api.example.com", "*.example.org"], "203.0.113.7"];
  const EGRESS = {
    e2b: {
      none: { allow_internet_access: false, network: { allowPublicTraffic: false } },
      open: { allow_internet_access: true, network: undefined },
      hosts: { network: { allowPublicTraffic: false, allowOut: [...names, `${address}/32`], denyOut: ["0.0.0.0/0"] } },
    },
    daytona: {
      none: { networkBlockAll: true, domainAllowList: undefined },
      open: { networkBlockAll: false, domainAllowList: undefined, networkAllowList: undefined },
      hosts: { networkBlockAll: false, domainAllowList: names.join(), networkAllowList: undefined },
    },
    vercel: {
      none: { networkPolicy: { mode: "deny-all" }, persistent: false },
      open: { networkPolicy: { mode: "allow-all" } },
      hosts: { networkPolicy: { allow: names, subnets: { allow: [`${address}/32`] } } },
    },
    opensandbox: {
      none: { networkPolicy: { defaultAction: "deny", egress: [] } },
      open: { networkPolicy: undefined },
      hosts: { networkPolicy: { defaultAction: "deny", egress: names.map((target) => ({ action: "allow", target })) } },
    },
  };
  for (const [name, { none, open, hosts }] of Object.entries(EGRESS)) {
    test(`${name} gets the egress rules: none by default, allowedHosts, or open`, async (t) => {
      await assertCreates(t, name, {}, none);
      const allowedHosts = name === "e2b" || name === "vercel" ? [...names, address] : names;
      await assertCreates(t, name, { allowedHosts }, hosts);
      await assertCreates(t, name, { network: "open" }, open);
    });
  }

  test("daytona gets addresses in a list of their own", (t) =>
    assertCreates(t, "daytona", { allowedHosts: [address] }, { networkAllowList: `${address}/32` }));

  const SIZES = {
    daytona: [
      { image: "debian:12", cpu: 2, memory: "4g", region: "eu" },
      { buildInfo: { dockerfileContent: "FROM debian:12\n" }, cpu: 2, memory: 4, target: "eu" },
    ],
    vercel: [{ cpu: 4 }, { resources: { vcpus: 4 } }],
    northflank: [{ plan: "nf-compute-50" }, { billing: { deploymentPlan: "nf-compute-50" } }],
    opensandbox: [
      { image: "debian:12", cpu: 0.5, memory: "512m", useServerProxy: true },
      { image: { uri: "debian:12" }, resourceLimits: { cpu: "0.5", memory: "512Mi" } },
    ],
    agentbay: [{ image: "code_latest" }, { ImageId: "code_latest", LoginRegionId: "cn-hangzhou" }],
  };
  for (const [name, [provider, expected]] of Object.entries(SIZES)) {
    test(`${name} gets ${Object.keys(provider).join(", ")}`, (t) => assertCreates(t, name, { provider }, expected));
  }
});
