import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { defineCommand } from "tenantbox";
import { open, sandboxError, scratchFolder } from "../support.mjs";

function newVolume() {
  const dataDir = scratchFolder();
  return { dataDir, volumePath: join(dataDir, "tenants", "test.db") };
}

test("each bash, read, write and block leaves a record", async (t) => {
  const { home, session } = await open(t, { workspaceFiles: { ".env": "" } });
  const start = Date.now();
  const result = await session.bash("echo a > f; exit 4");
  await session.writeFile("f", "b");
  await session.readFile("f");
  await session.readFile("missing").catch(() => {});
  await session.readFile(".env").catch(() => {});
  await session.bash("cat .env");

  const records = await home.audit.list();
  assert.deepEqual(
    records.map(({ seq, kind, subject, exitCode }) => [seq, kind, subject, exitCode]),
    [
      [1, "bash", "echo a > f; exit 4", 4],
      [2, "writeFile", "/workspace/f", undefined],
      [3, "readFile", "/workspace/f", undefined],
      [4, "readFile", "/workspace/missing", undefined],
      [5, "guardrail_block", "/workspace/.env", undefined],
      [6, "guardrail_block", "cat .env", undefined],
      [7, "bash", "cat .env", 126],
    ],
  );
  const { tenantId, sessionId, createdAt, durationMs, changes } = records[0];
  assert.deepEqual([tenantId, sessionId, durationMs, changes], ["test", "main", result.durationMs, result.changes]);
  assert.ok(createdAt >= start - 1000 && createdAt <= Date.now() + 1000);
  assert.deepEqual(records[1].changes, [{ path: "/workspace/f", kind: "modified" }]);
  assert.match(records[3].reason, /No such file/);
  assert.deepEqual(await home.audit.verify(), { ok: true, records: 7, head: records[6].hash });
});

test("list filters and pages, and the chain holds across sessions at once", async (t) => {
  const { home } = await open(t);
  const work = async (id) => {
    const session = await home.openSession(id);
    await Promise.all(Array.from({ length: 550 }, (_, n) => (n % 2 ? session.bash(":") : session.writeFile(id, ""))));
  };
  await Promise.all(["a", "b"].map(work));
  assert.equal((await home.audit.list()).length, 1000);
  assert.equal((await home.audit.list({ sessionId: "a", kind: "bash" })).length, 275);
  assert.deepEqual(
    (await home.audit.list({ after: 1050, limit: 2 })).map(({ seq }) => seq),
    [1051, 1052],
  );
  assert.deepEqual({ ...(await home.audit.verify()), head: "" }, { ok: true, records: 1100, head: "" });
  await assert.rejects(home.audit.list({ after: -1 }), sandboxError("INVALID_ARGUMENT", /after/));
});

test("verify finds an edited record", async (t) => {
  const { dataDir, volumePath } = newVolume();
  const before = await open(t, { dataDir });
  for (const script of ["echo first", "echo guilty", "echo last"]) await before.session.bash(script);
  await before.home.close();
  writeFileSync(volumePath, readFileSync(volumePath, "latin1").replaceAll("guilty", "benign"), "latin1");
  assert.equal((await (await open(t, { dataDir })).home.audit.verify()).ok, false);
});

test("verify finds a log that was rolled back, given a later head", async (t) => {
  const { dataDir, volumePath } = newVolume();
  const record = async () => {
    const { home, session } = await open(t, { dataDir });
    await session.bash("true");
    const { head } = await home.audit.verify();
    await home.close();
    return head;
  };
  const [early, copy, late] = [await record(), readFileSync(volumePath), await record()];
  writeFileSync(volumePath, copy);
  const { audit } = (await open(t, { dataDir })).home;
  assert.deepEqual(
    [(await audit.verify({ includes: early })).ok, (await audit.verify({ includes: late })).ok],
    [true, false],
  );
});

test("list filters by kinds and time, and pages backwards", async (t) => {
  const { home, session } = await open(t);
  await session.bash(":");
  await session.writeFile("f", "");
  await session.readFile("f");
  const seqs = async (filter) => (await home.audit.list(filter)).map(({ seq }) => seq);
  const [{ createdAt }] = await home.audit.list();
  assert.deepEqual(await seqs({ kind: ["bash", "readFile"] }), [1, 3]);
  assert.deepEqual(await seqs({ order: "newest", limit: 2 }), [3, 2]);
  assert.deepEqual(await seqs({ order: "newest", before: 2 }), [1]);
  assert.deepEqual([await seqs({ since: createdAt }), await seqs({ until: createdAt })], [[1, 2, 3], []]);
  await assert.rejects(home.audit.list({ order: "up" }), sandboxError("INVALID_ARGUMENT", /order/));
});

test("a custom command is stored before its callback starts, and export has every record", async (t) => {
  const seen = [];
  const peek = defineCommand("peek", async () => {
    if (seen.length === 0) seen.push(...(await home.audit.list()));
  });
  const { home, session } = await open(t, { sandbox: { customCommands: [peek], secrets: ["hunter2"] } });
  const { changes } = await session.bash("touch f; for i in {1..1200}; do peek $i hunter2; done");
  assert.deepEqual(
    seen.map(({ kind, subject }) => [kind, subject]),
    [["command", "peek 1 ***REDACTED***"]],
  );
  assert.deepEqual(changes, [{ path: "/workspace/f", kind: "created" }]);
  const exported = [];
  for await (const line of home.audit.export()) exported.push(JSON.parse(line));
  assert.deepEqual(exported, await home.audit.list({ limit: 2000 }));
  assert.equal(exported.length, 1201);
});

test("onAudit hears of each record before its call resolves, and may throw", async (t) => {
  const heard = [];
  const warned = new Promise((resolve) => process.once("warning", resolve));
  const onAudit = (record) => {
    if (heard.push(record) === 1) throw new Error("the hook's own fault");
  };
  const { home, session } = await open(t, { onAudit });
  await session.bash("rm -rf /");
  assert.equal(heard.length, 2);
  const sessions = await Promise.all(["a", "b", "c"].map((id) => home.openSession(id)));
  await Promise.all(sessions.flatMap((one) => Array.from({ length: 30 }, () => one.bash("echo > f"))));
  assert.deepEqual(heard, await home.audit.list());
  assert.match((await warned).message, /onAudit failed/);
});

test("retention by count leaves a chain that verifies, and that still shows an edit", async (t) => {
  const { dataDir, volumePath } = newVolume();
  const { home, session } = await open(t, { dataDir, audit: { keepRecords: 20 } });
  await session.bash("true");
  const { head: dropped } = await home.audit.verify();
  for (let n = 0; n < 100; n++) await session.bash(n === 95 ? "echo guilty" : "true");
  const records = await home.audit.list();
  assert.ok(records.length >= 20 && records.length <= 26, `${records.length} records`);
  assert.equal(records.findLast(({ kind }) => kind === "checkpoint").subject.split(" ")[0], `${records[0].seq - 1}`);
  assert.deepEqual(await home.audit.verify({ includes: records[3].hash }), {
    ok: true,
    records: records.length,
    head: records.at(-1).hash,
  });
  assert.equal((await home.audit.verify({ includes: dropped })).ok, false);
  await home.close();
  writeFileSync(volumePath, readFileSync(volumePath, "latin1").replaceAll("guilty", "benign"), "latin1");
  assert.equal((await (await open(t, { dataDir })).home.audit.verify()).ok, false);
});

test("retention by age drops what is old", async (t) => {
  const { home, session } = await open(t, { audit: { keepMs: 40 } });
  await session.bash("sleep 0.1");
  await session.bash("true");
  assert.deepEqual(
    (await home.audit.list()).map(({ kind }) => kind),
    ["bash", "checkpoint"],
  );
  assert.equal((await home.audit.verify()).ok, true);
});

test("verify finds a missing record, the first one too", async (t) => {
  for (const seq of [1, 2]) {
    const { dataDir, volumePath } = newVolume();
    const { home, session } = await open(t, { dataDir });
    for (let n = 0; n < 3; n++) await session.bash("true");
    await home.close();
    // Another sandbox's sqlite3 does the tampering.
    const editor = await open(t, { workspaceFiles: { "v.db": readFileSync(volumePath) } });
    const edited = await editor.session.bash(`sqlite3 v.db 'DELETE FROM audit WHERE seq = ${seq}'`);
    assert.equal(edited.stderr, "");
    writeFileSync(volumePath, await editor.home.volume.readFileBytes("v.db"));
    assert.deepEqual(
      { ...(await (await open(t, { dataDir })).home.audit.verify()), head: "" },
      { ok: false, records: 2, head: "" },
    );
  }
});
