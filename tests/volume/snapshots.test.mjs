import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { open, sandboxError, scratchFolder } from "../support.mjs";
import { bytesOnDisk, describeTree, lastRecord, pausable, sh } from "./support.mjs";

const MIB = 1 << 20;
const VARIED = `mkdir -p a/b empty; echo one > a/b/f; ln a/b/f hard; ln -s a/b/f soft; ln -s nowhere broken
  seq 40000 > big; truncate -s 300000 sparse; echo '#!/bin/sh' > run; chmod 750 run; chmod 700 a; touch -d 2001-02-03 hard`;
const UPHEAVAL = `echo two >> hard; rm -r a empty soft; mkdir soft; echo x > soft/x; mv big a; ln -sf run broken
  chmod 600 run; echo tail >> sparse; echo new > empty`;

test("restore brings back the exact tree, in sessions that are open", async (t) => {
  const { home, session } = await open(t);
  await sh(session, VARIED);
  const [before, usage] = [await describeTree(session), await home.volume.usage()];
  const first = await home.snapshot();
  await sh(session, UPHEAVAL);
  const after = await describeTree(session);
  const second = await home.snapshot();
  for (const [snapshot, tree] of [
    [first, before],
    [second, after],
    [first, before],
    [first, before],
  ]) {
    await home.restore(snapshot.id);
    assert.equal(await describeTree(session), tree);
  }
  assert.deepEqual(await home.volume.usage(), usage);
  assert.equal(await sh(session, "echo more >> hard; cat a/b/f"), "one\nmore\n");
});

test("restore is audited, leaves the log and the session as they are, and can be undone", async (t) => {
  const { home, session } = await open(t, { workspaceFiles: { kept: "1", edited: "1" } });
  const { id } = await home.snapshot();
  await sh(session, "echo 2 > edited; mkdir d; cd d; echo 3 > added; N=7; echo 4 > /tmp/own");
  await home.restore(id);
  const record = await lastRecord(home);
  assert.deepEqual([record.seq, record.kind, record.subject], [2, "restore", id]);
  assert.deepEqual(record.changes, [
    { path: "/workspace/d/added", kind: "deleted" },
    { path: "/workspace/edited", kind: "modified" },
  ]);
  assert.equal(await sh(session, "echo $N; cat /tmp/own; ls /workspace"), "7\n4\nedited\nkept\n");
  await home.undo(record);
  assert.equal(await sh(session, "cd /workspace; cat edited d/added"), "2\n3\n");
  assert.equal((await home.audit.verify()).ok, true);
});

test("restore brings back the mark of a file that was protected", async (t) => {
  const { home, session } = await open(t, { workspaceFiles: { ".env": "KEY=1" } });
  const plain = await home.snapshot();
  await sh(session, "mv .env moved");
  const marked = await home.snapshot();
  await sh(session, "rm moved");
  await home.restore(marked.id);
  assert.equal((await session.bash("cat moved")).exitCode, 126);
  await home.restore(plain.id);
  assert.equal((await session.bash("cat .env")).exitCode, 126);
});

test("a call that holds files open goes on after a restore", async (t) => {
  const { command, start } = pausable();
  const { home, session } = await open(t, { workspaceFiles: { log: "old\n" }, sandbox: { customCommands: [command] } });
  const { id } = await home.snapshot();
  const finish = await start(
    session,
    "seq 30000 > later; mkdir d; exec 3< later 4>> log 5> d/f; cd d; echo lost >&4; pause; wc -l <&3; echo new >&4; echo x >&5",
  );
  await home.restore(id);
  assert.equal((await finish()).stdout, "30000\n");
  assert.equal(await sh(session, "cd /workspace; ls; cat log"), "log\nold\nnew\n");
  assert.equal((await home.volume.usage()).inodes, 2);
});

test("snapshots are listed, labelled and deleted, and survive a restart", async (t) => {
  const dataDir = scratchFolder();
  const earlier = await open(t, { dataDir });
  assert.deepEqual(await earlier.home.listSnapshots(), []);
  const taken = [];
  for (const label of ["first", undefined, 'it\'s "third"']) {
    await earlier.session.writeFile("f", String(label));
    taken.push(await earlier.home.snapshot(label));
  }
  assert.deepEqual(Object.keys(taken[1]), ["id", "createdAt"]);
  assert.ok(Math.abs(taken[0].createdAt - Date.now()) < 60_000);
  await earlier.home.close();

  const { home, session } = await open(t, { dataDir });
  assert.deepEqual(await home.listSnapshots(), taken);
  await home.deleteSnapshot(taken[1].id);
  assert.deepEqual(await home.listSnapshots(), [taken[0], taken[2]]);
  await home.restore(taken[0].id);
  assert.equal(await session.readFile("f"), "first");
  for (const method of ["restore", "deleteSnapshot", "diff"]) {
    await assert.rejects(home[method](taken[1].id), sandboxError("NOT_FOUND", /listSnapshots/));
    await assert.rejects(home[method](7), sandboxError("INVALID_ARGUMENT", /id/));
  }
  await assert.rejects(home.snapshot("x".repeat(1001)), sandboxError("INVALID_ARGUMENT", /label/));
  await home.close();
  await assert.rejects(home.snapshot(), sandboxError("CLOSED"));
});

test("a snapshot outlasts the history, and does not keep what came and went after it", async (t) => {
  const dataDir = scratchFolder();
  const { home, session } = await open(t, { dataDir });
  await sh(session, VARIED);
  const [before, { id }] = [await describeTree(session), await home.snapshot()];
  await sh(session, UPHEAVAL);
  for (let round = 0; round < 130; round++) await home.volume.writeFile("churn", randomBytes(MIB));
  for (let round = 0; round < 1200; round++) await home.volume.writeFile("churn", `${round}`);
  await home.close();
  assert.ok(bytesOnDisk(dataDir) < 3 * MIB, `${bytesOnDisk(dataDir)} bytes`);
  const later = await open(t, { dataDir });
  await later.home.restore(id);
  assert.equal(await describeTree(later.session), before);
});

test("a snapshot copies no content, and is outside the quota", async (t) => {
  const dataDir = scratchFolder();
  const options = { dataDir, sandbox: { limits: { volumeBytes: 5 * MIB } } };
  const content = randomBytes(4 * MIB);
  const earlier = await open(t, { ...options, workspaceFiles: { big: content } });
  for (let count = 0; count < 20; count++) await earlier.home.snapshot();
  await earlier.home.close();
  assert.ok(bytesOnDisk(dataDir) < 4.5 * MIB);

  const { home, session } = await open(t, options);
  await sh(session, "rm big; head -c 4M /dev/urandom > other");
  await home.restore((await home.listSnapshots())[7].id);
  assert.ok(content.equals(await home.volume.readFileBytes("big")));
});

test("a restore that would pass the quota changes nothing", async (t) => {
  const dataDir = scratchFolder();
  const roomy = await open(t, { dataDir, workspaceFiles: { big: randomBytes(MIB) } });
  const { id } = await roomy.home.snapshot();
  await sh(roomy.session, "rm big; echo small > small");
  const { home, session } = await open(t, { dataDir, sandbox: { limits: { volumeBytes: MIB / 2 } } });
  const [tree, usage] = [await describeTree(session), await home.volume.usage()];
  await assert.rejects(home.restore(id), sandboxError("QUOTA_EXCEEDED", /volumeBytes/));
  assert.deepEqual([await describeTree(session), await home.volume.usage()], [tree, usage]);
});

test("restores and undos beside running calls leave the volume consistent", async (t) => {
  const { home } = await open(t);
  const [{ id }, usage] = [await home.snapshot(), await home.volume.usage()];
  let isRunning = true;
  const writers = ["a", "b", "c"].map(async (name) => {
    const session = await home.openSession(name);
    const script = `cd /workspace; mkdir -p d/${name}; cd d/${name}; exec 3>> ../log; seq 2000 >&3
      cp ../log copy; ln -f copy ../hard; mv copy moved; wc -l moved >&3`;
    while (isRunning) await session.bash(script);
  });
  for (let round = 0; round < 30; round++) {
    await home.restore(id);
    await home.undo(await lastRecord(home)).catch((error) => assert.match(error.message, /cannot be undone/));
  }
  isRunning = false;
  await Promise.all(writers);
  await home.restore(id);
  assert.deepEqual([await home.volume.listFiles(), await home.volume.usage()], [[], usage]);
  assert.equal((await home.audit.verify()).ok, true);
});
