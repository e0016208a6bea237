// Every later version must open these volumes, which fixtures/write.mjs made. The one without journals was
// written before there were snapshots and attachments.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, sandboxError, scratchFolder } from "../support.mjs";
import { recorded, sh } from "./support.mjs";

const LISTING = `./copy f 644 1 67000
./empty d 700 2 4096
./hard f 755 2 10
./large f 644 1 67000
./moved f 644 1 6
./notes d 755 2 4096
./notes/today.txt f 644 1 13
./odd ? name f 644 1 2
./run f 755 2 10
./soft l 777 1 15
./sparse f 644 1 1048580
`;
const LAST_EDIT = [
  { path: "/workspace/doomed", kind: "deleted" },
  { path: "/workspace/notes/today.txt", kind: "modified" },
];

function openFixture(t, name) {
  const volumePath = join(scratchFolder(), name);
  copyFileSync(new URL(`fixtures/${name}`, import.meta.url), volumePath);
  return open(t, { tenantId: "fixture", volumePath });
}

for (const name of ["format-1.db", "format-1-without-journals.db"]) {
  test(`${name} has its files, its audit and its session`, async (t) => {
    const { home, session } = await openFixture(t, name);
    const records = await home.audit.list();
    assert.deepEqual(
      records.map(({ kind }) => kind),
      ["writeFile", "bash", "bash", "guardrail_block", "bash"],
    );
    assert.deepEqual([records[2].sessionId, records[2].changes, records[4].exitCode], ["chat", LAST_EDIT, 126]);
    assert.deepEqual(await home.audit.verify(), { ok: true, records: 5, head: records[4].hash });

    assert.equal(await sh(session, "find . -mindepth 1 -printf '%p %y %m %n %s\\n' | tr '\\377' '?' | sort"), LISTING);
    assert.equal(await sh(session, "cat soft hard; od -An -tx1 odd*"), "first\nsecond\n#!/bin/sh\n 00 ff\n");
    assert.equal(await sh(session, "date -r run '+%F %T.%3N'"), "2001-02-03 04:05:06.789\n");
    for (const path of ["large", "copy"]) assert.ok((await session.readFile(path)) === "".padEnd(67000, "chunk\n"));
    assert.ok((await home.volume.readFile("sparse")) === `${"\0".repeat(1 << 20)}end\n`);
    assert.equal(await home.volume.readFile("moved"), "KEY=1\n");
    assert.equal((await session.bash("cat moved")).blocked.category, "credential");
    const chat = await home.openSession("chat");
    assert.equal(await sh(chat, "echo $PWD $GREETING ${LOGNAME-unset}"), "/workspace/notes hello unset\n");
  });

  test(`${name} can be written, undone and restored`, async (t) => {
    const { home, session } = await openFixture(t, name);
    const { id } = await home.snapshot();
    await home.undo(await recorded(home, session, "rm large; echo more >> copy"));
    await sh(session, "rm -r notes");
    await home.restore(id);
    assert.equal(await sh(session, "cmp large copy; cat soft"), "first\nsecond\n");
    assert.equal((await home.audit.verify()).ok, true);
  });
}

test("format-1.db has its snapshots, its history and its attachment", async (t) => {
  const { home, session } = await openFixture(t, "format-1.db");
  const [before, after] = await home.listSnapshots();
  assert.equal(before.label, "before the edit");
  assert.equal(await home.diff(before.id, after.id), await home.diffCall(3));
  await home.undo(3);
  assert.equal(await home.diff(before.id), "");
  assert.equal(await sh(session, "cat doomed soft"), "doomed\nfirst\n");
  const [{ id, filename }] = await home.attachments.list();
  assert.deepEqual([filename, `${(await home.attachments.get(id)).content}`], ["a.txt", "attached"]);
});

test("a call from before journals cannot be undone", async (t) => {
  const { home } = await openFixture(t, "format-1-without-journals.db");
  await assert.rejects(home.undo(3), sandboxError("NOT_FOUND", /history/));
});
