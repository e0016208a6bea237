import assert from "node:assert/strict";
import { test } from "node:test";
import { open, sandboxError, scratchFolder } from "../support.mjs";
import { describeTree, lastRecord, pausable, recorded, sh } from "./support.mjs";

const START = "mkdir -p d/e empty; echo f > d/e/f; echo g > g; ln g hard; ln -s g soft; seq 30000 > big";
const describe = (session) => describeTree(session, { folderTimes: false });
const refusal = (path) => sandboxError("INVALID_ARGUMENT", new RegExp(`/workspace/${path}\\b.*Nothing was changed`));

async function openPausable(t, workspaceFiles) {
  const { command, start } = pausable();
  const { home, session } = await open(t, { workspaceFiles, sandbox: { customCommands: [command] } });
  return { home, session, other: await home.openSession("other"), start };
}

const SCRIPTS = [
  "mkdir -p x/y; echo new > x/y/z",
  "echo more >> g; sed -i s/1/one/ big",
  "rm -r d empty g soft",
  "mv d moved; echo edit > moved/e/f",
  "mv g t; mv big g; mv t big",
  "rm -r d; echo file > d; rm g; mkdir g; ln -sf big soft",
  "chmod 600 g; chmod 700 d; touch -d 2001-01-01 big",
  "ln big again; truncate -s 70000 again",
  "head -c 20M /dev/urandom > huge; echo late > g; rm huge; echo small > huge",
  "{ echo a; mv out elsewhere; echo b; } > out",
];
for (const script of SCRIPTS) {
  test(`undo, and undoing that: ${script}`, async (t) => {
    const { home, session } = await open(t);
    await sh(session, START);
    const [before, usage] = [await describe(session), await home.volume.usage()];
    const record = await recorded(home, session, script);
    const after = await describe(session);
    const { changes } = await home.undo(record);
    const undoing = await lastRecord(home);
    assert.deepEqual([undoing.kind, undoing.subject, undoing.changes], ["undo", `${record.seq}`, changes]);
    assert.deepEqual([await describe(session), await home.volume.usage()], [before, usage]);
    await home.undo(undoing.seq);
    assert.equal(await describe(session), after);
  });
}

test("calls are undone from the last to the first, after a restart too", async (t) => {
  const dataDir = scratchFolder();
  const earlier = await open(t, { dataDir });
  await earlier.session.writeFile("d/f", "1\n");
  for (const script of ["echo 2 >> d/f", "mv d e", "rm -r e"]) await sh(earlier.session, script);
  await earlier.home.close();
  const { home } = await open(t, { dataDir });
  for (const seq of [4, 3, 2]) await home.undo(seq);
  assert.equal(await home.volume.readFile("d/f"), "1\n");
  assert.deepEqual(await home.undo(1), { changes: [{ path: "/workspace/d/f", kind: "deleted" }] });
  assert.deepEqual(await home.volume.listFiles(), []);
});

test("later changes to other paths stay, and so does the folder that holds them", async (t) => {
  const { home, session } = await open(t);
  const record = await recorded(home, session, "mkdir -p d/e; echo own > d/e/own");
  await sh(session, "echo later > d/later");
  await home.undo(record);
  assert.equal(await sh(session, "find . | sort"), ".\n./d\n./d/later\n");
});

const CONFLICTS = [
  ["echo 1 > a; echo 1 > b", "echo 2 >> b", "b"],
  ["echo 1 > a", "rm a", "a"],
  ["echo 1 > a", "chmod +x a", "a"],
  ["rm big", "echo again > big", "big"],
  ["rm d/e/f", "rmdir d/e", "d/e"],
  ["rm d/e/f", "rmdir d/e; ln -s ../empty d/e", "d/e"],
  ["mkdir new", "echo 1 > new/f", "new/f"],
  ["rm g", "echo 2 >> hard", "g"],
];
for (const [script, later, path] of CONFLICTS) {
  test(`undo of ${script} is refused after ${later}`, async (t) => {
    const { home, session } = await open(t);
    await sh(session, START);
    const record = await recorded(home, session, script);
    await sh(session, later);
    const tree = await describeTree(session);
    await assert.rejects(home.undo(record), refusal(path));
    assert.equal(await describeTree(session), tree);
  });
}

test("undo leaves what other sessions wrote while the call ran", async (t) => {
  const { home, session, other, start } = await openPausable(t, { both: "0\n" });
  const finish = await start(session, "echo 1 > first; pause; echo 2 > second; echo mine >> both");
  const theirs = await recorded(home, other, "echo 3 > theirs");
  await sh(other, "echo theirs >> both");
  await home.undo(theirs);
  assert.equal(await sh(other, "ls"), "both\nfirst\n");
  await finish();
  const record = await lastRecord(home);
  assert.doesNotMatch(await home.diffCall(record), /^\+theirs/m);
  await home.undo(record);
  assert.equal(await sh(other, "ls; cat both"), "both\n0\ntheirs\n");
});

for (const name of ["log", "alias"]) {
  test(`undo is refused if another call wrote to the same file, as ${name}, while the call ran`, async (t) => {
    const { home, session, other, start } = await openPausable(t, { log: "" });
    await sh(other, "ln log alias");
    const finish = await start(session, "echo 1 >> log; pause; echo 3 >> log");
    await sh(other, `echo 2 >> ${name}`);
    await finish();
    await assert.rejects(home.undo(await lastRecord(home)), refusal(name));
    assert.equal(await home.volume.readFile("log"), "1\n2\n3\n");
  });
}

test("undo never makes a protected file readable", async (t) => {
  const { home, session } = await open(t, { workspaceFiles: { ".env": "KEY=1" } });
  const record = await recorded(home, session, "mv .env x");
  await sh(session, "ln x y");
  await home.undo(record);
  assert.equal((await session.bash("cat y")).exitCode, 126);
});

test("the last change can be undone however large it is, and an old one says that it cannot", async (t) => {
  const { home, session } = await open(t);
  const old = await recorded(home, session, "echo 1 > old");
  await sh(session, "head -c 1M /dev/urandom > part; for n in {1..80}; do cat part; done > big");
  await home.undo(await recorded(home, session, "rm big"));
  assert.equal(await sh(session, "stat -c %s big; tail -c 1M big | cmp - part"), `${80 << 20}\n`);
  for (const method of ["undo", "diffCall"]) {
    await assert.rejects(home[method](old), sandboxError("NOT_FOUND", /history no longer reaches/));
  }
});

test("a record that changed nothing has nothing to undo, and one from elsewhere is refused", async (t) => {
  const [{ home, session }, elsewhere] = [await open(t), await open(t)];
  await sh(session, "echo 1 > f");
  const idle = await recorded(home, session, "cat f");
  assert.deepEqual([await home.undo(idle), await home.diffCall(idle)], [{ changes: [] }, ""]);
  const foreign = await recorded(elsewhere.home, elsewhere.session, "echo 2 > f");
  for (const call of [foreign, 99]) await assert.rejects(home.undo(call), sandboxError("NOT_FOUND", /record/));
  for (const call of ["1", null, {}, 0]) await assert.rejects(home.undo(call), sandboxError("INVALID_ARGUMENT", /seq/));
  assert.equal(await session.readFile("f"), "1\n");
});
