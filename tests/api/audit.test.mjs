import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, sandboxError, scratchFolder } from "../support.mjs";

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
  const volumePath = join(scratchFolder(), "v.db");
  const before = await open(t, { volumePath });
  for (const script of ["echo first", "echo guilty", "echo last"]) await before.session.bash(script);
  await before.home.close();
  writeFileSync(volumePath, readFileSync(volumePath, "latin1").replaceAll("guilty", "benign"), "latin1");
  assert.equal((await (await open(t, { volumePath })).home.audit.verify()).ok, false);
});

test("verify finds a log that was rolled back, given a later head", async (t) => {
  const volumePath = join(scratchFolder(), "v.db");
  const record = async () => {
    const { home, session } = await open(t, { volumePath });
    await session.bash("true");
    const { head } = await home.audit.verify();
    await home.close();
    return head;
  };
  const [early, copy, late] = [await record(), readFileSync(volumePath), await record()];
  writeFileSync(volumePath, copy);
  const { audit } = (await open(t, { volumePath })).home;
  assert.deepEqual(
    [(await audit.verify({ includes: early })).ok, (await audit.verify({ includes: late })).ok],
    [true, false],
  );
});
