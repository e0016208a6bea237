import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createTenantHome, openAudit } from "tenantbox";
import { open, ROOT, runNode, sandboxError, scratchFolder } from "../support.mjs";
import { bytesOnDisk, sh } from "./support.mjs";

const MIB = 1 << 20;
const onLinux = { skip: process.platform !== "linux" && "needs Linux" };

test("appends from many sessions interleave whole, and none is lost", async (t) => {
  const dataDir = scratchFolder();
  const { home } = await open(t, { dataDir });
  const ids = Array.from({ length: 12 }, (_, index) => `s${index}`);
  const line = (id, call, n) => `${id} ${call} ${n} ${"x".repeat(500)}`;
  const append = async (id) => {
    const session = await home.openSession(id);
    for (let call = 0; call < 5; call++)
      await sh(session, `for n in {0..19}; do echo ${line(id, call, "$n")} >> log; done`);
  };
  await Promise.all(ids.map(append));
  await home.close();
  const lines = (await (await open(t, { dataDir })).home.volume.readFile("log")).trimEnd().split("\n");
  assert.equal(lines.length, 1200);
  for (const id of ids) {
    const expected = Array.from({ length: 100 }, (_, index) => line(id, Math.floor(index / 20), index % 20));
    assert.deepEqual(
      lines.filter((one) => one.startsWith(`${id} `)),
      expected,
    );
  }
});

test("a damaged, foreign or newer file gets its own error, and no byte changes", async (t) => {
  const dataDir = scratchFolder();
  const { home, session } = await open(t, { dataDir, workspaceFiles: { f: randomBytes(100_000) } });
  await sh(
    session,
    "sqlite3 other.db 'create table t (x)'; sqlite3 agent.db 'create table fs_inode (x); create table fs_dentry (x)'",
  );
  const [other, agentFs] = [await home.volume.readFileBytes("other.db"), await home.volume.readFileBytes("agent.db")];
  await home.close();
  const sound = readFileSync(join(dataDir, "tenants", "test.db"));
  const cases = [
    [other, "VOLUME_CORRUPT", /not a volume/],
    [agentFs, "VOLUME_CORRUPT", /AgentFS.*importAgentFs.*tenantbox import/],
    [Buffer.from(sound).fill(2, 63, 64), "VOLUME_TOO_NEW", /format 2.*Upgrade/],
    [sound.subarray(0, sound.length / 2), "VOLUME_CORRUPT", /damaged/],
    [sound.subarray(0, 90), "VOLUME_CORRUPT", /damaged/],
    [Buffer.from(sound).fill(0xff, 100, 4096), "VOLUME_CORRUPT", /damaged/],
    [Buffer.from(sound).fill(0, 4096), "VOLUME_CORRUPT", /damaged/],
  ];
  for (const [content, code, message] of cases) {
    const folder = scratchFolder();
    const volumePath = join(folder, "v.db");
    writeFileSync(volumePath, content);
    await assert.rejects(createTenantHome({ tenantId: "test", volumePath }), sandboxError(code, message));
    assert.ok(content.equals(readFileSync(volumePath)));
    assert.deepEqual(readdirSync(folder), ["v.db"]);
  }
});

test("under churn the file stops growing, and it shrinks once its content has gone", async (t) => {
  const dataDir = scratchFolder();
  const { home } = await open(t, { dataDir });
  for (let round = 0; round < 40; round++) await home.volume.writeFile("f", randomBytes(4 * MIB));
  assert.ok(bytesOnDisk(dataDir) < 100 * MIB, `${bytesOnDisk(dataDir)} bytes`);
  for (let round = 0; round < 1150; round++) await home.volume.writeFile("f", `${round}`);
  await home.close();
  assert.ok(bytesOnDisk(dataDir) < MIB, `${bytesOnDisk(dataDir)} bytes`);
});

test("durability is checked, and only full waits for the disk at each call", async (t) => {
  const opening = createTenantHome({ tenantId: "t", volumePath: ":memory:", durability: "some" });
  await assert.rejects(opening, sandboxError("INVALID_ARGUMENT", /durability.*"full"/));
  if (spawnSync("strace", ["true"]).status !== 0) return t.skip("the rest needs strace");
  const countSyncs = (durability) => {
    const source = `import { createTenantHome } from "tenantbox";
      const home = await createTenantHome(${JSON.stringify({ tenantId: "t", dataDir: scratchFolder(), durability })});
      const session = await home.openSession("s");
      for (let n = 0; n < 30; n++) await session.bash("echo >> f");`;
    const args = ["-f", "-e", "trace=fsync,fdatasync", process.execPath, "--input-type=module", "-e", source];
    return spawnSync("strace", args, { cwd: ROOT, encoding: "utf8" }).stderr.match(/sync\(/g)?.length ?? 0;
  };
  assert.ok(countSyncs("full") >= 30);
  assert.ok(countSyncs("normal") < 10);
});

test("an idle home keeps only its lock, and wakes when it is used", onLinux, async (t) => {
  const dataDir = scratchFolder();
  const held = () => {
    const descriptors = readdirSync("/proc/self/fd").map((name) => `/proc/self/fd/${name}`);
    return descriptors
      .filter(existsSync)
      .map((path) => readlinkSync(path))
      .filter((path) => path.startsWith(dataDir));
  };
  const { home, session } = await open(t, { dataDir, sandbox: { limits: { idleMs: 50 } } });
  for (let round = 1; round <= 3; round++) {
    assert.equal(await sh(session, "seq 20000 >> f; wc -l < f"), `${round * 20000}\n`);
    while (held().length > 1) await sleep(20);
    assert.deepEqual(held(), [join(dataDir, "tenants", "test.db-lock")]);
  }
  const second = await runNode(`import { createTenantHome } from "tenantbox";
    await createTenantHome(${JSON.stringify({ tenantId: "test", dataDir })}).catch((error) => console.log(error.code));`);
  assert.equal(second.stdout, "VOLUME_LOCKED\n");
  assert.equal((await home.audit.verify()).records, 3);
});

test("a process that has run out of descriptors gets RESOURCE_LIMIT, and recovers", onLinux, () => {
  const source = `import { closeSync, openSync } from "node:fs";
    import { createTenantHome } from "tenantbox";
    const dataDir = ${JSON.stringify(scratchFolder())};
    const taken = [];
    try {
      for (;;) taken.push(openSync("/dev/null"));
    } catch {}
    const outcomes = new Set();
    while (!outcomes.has("opened")) {
      const opening = createTenantHome({ tenantId: "t", dataDir });
      outcomes.add(await opening.then(() => "opened", (error) => error.code + /ulimit/.test(error.message)));
      closeSync(taken.pop());
    }
    console.log([...outcomes].join());`;
  const args = ["-c", 'ulimit -n 200; exec "$@"', "-", process.execPath, "--input-type=module", "-e", source];
  assert.equal(execFileSync("bash", args, { cwd: ROOT, encoding: "utf8" }), "RESOURCE_LIMITtrue,opened\n");
});

test("openAudit reads beside the owner, in any process, and changes nothing", async (t) => {
  const dataDir = scratchFolder();
  const place = { tenantId: "test", dataDir };
  await assert.rejects(openAudit(place), sandboxError("NOT_FOUND", /tenantId/));
  assert.deepEqual(readdirSync(dataDir), []);
  await assert.rejects(openAudit({ ...place, volumePath: ":memory:" }), sandboxError("INVALID_ARGUMENT", /memory/));
  const { home, session } = await open(t, { dataDir });
  const audit = await openAudit(place);
  await sh(session, "echo 1 > f");
  assert.deepEqual([await audit.list(), await audit.verify()], [await home.audit.list(), await home.audit.verify()]);
  const { stdout } = await runNode(`import { openAudit } from "tenantbox";
    for await (const line of (await openAudit(${JSON.stringify(place)})).export()) console.log(JSON.parse(line).subject);`);
  assert.equal(stdout, "echo 1 > f\n");

  await home.close();
  const path = join(dataDir, "tenants", "test.db");
  const bytes = readFileSync(path);
  assert.equal((await audit.verify()).records, 1);
  assert.ok(bytes.equals(readFileSync(path)));
  assert.deepEqual(readdirSync(join(dataDir, "tenants")), ["test.db"]);
  await audit.close();
  await assert.rejects(audit.list(), sandboxError("CLOSED"));
});
