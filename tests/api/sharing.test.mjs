// How tenants share one process: cores, threads, stacks and memory, and what idle ones give back.
import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { test } from "node:test";
import { defineCommand, processUsage, setProcessMemoryLimit } from "tenantbox";
import { embeddedOnly } from "../place.mjs";
import { open, sandboxError, scratchFolder, until } from "../support.mjs";

const MIB = 2 ** 20;
const READS_USAGE = embeddedOnly("processUsage is about the client's process");
const LONG = { timeoutMs: 120_000 };

/** Starts `script` in `count` sessions of one home. They run until the test ends. */
async function keepRunning(t, tenantId, count, script, sandbox) {
  const stop = new AbortController();
  t.after(() => stop.abort());
  const { home } = await open(t, { tenantId, sandbox });
  const running = { ended: 0, started: 0 };
  for (let index = 0; index < count; index++) {
    const signal = AbortSignal.any([stop.signal]);
    const session = await home.openSession(`session-${index}`);
    const call = session.bash(script, { ...LONG, signal, onOutput: () => running.started++ });
    call.then(() => running.ended++);
  }
  return running;
}

test("a tenant's calls return while fifty others spin", async (t) => {
  const spinners = [];
  for (let index = 0; index < 50; index++)
    spinners.push(await keepRunning(t, `spinner-${index}`, 1, "echo; while :; do :; done"));
  await until(() => spinners.every(({ started }) => started));
  const { session } = await open(t);
  for (let call = 0; call < 100; call++) assert.equal((await session.bash("echo hi | cat")).stdout, "hi\n");
  assert.equal((await session.bash("for ((i = 0; i < 3000; i++)); do :; done; echo $i", LONG)).stdout, "3000\n");
  assert.ok(spinners.every(({ ended }) => !ended));
});

test("forty sessions get a tenant no more of the cores than its turn", async (t) => {
  const count = "i=0; end=$((SECONDS + 3)); while ((SECONDS < end)); do ((i++)); done; echo $i";
  const [{ home: greedy }, { session: modest }] = [await open(t, { tenantId: "greedy" }), await open(t)];
  const sessions = await Promise.all(Array.from({ length: 40 }, (_, index) => greedy.openSession(`${index}`)));
  const results = await Promise.all([modest, ...sessions].map((session) => session.bash(count, LONG)));
  const [own, ...others] = results.map(({ stdout }) => Number(stdout));
  const average = others.reduce((sum, steps) => sum + steps) / others.length;
  // Shared by session, the two would be equal. With a core for each session there is nothing to share.
  assert.ok(own > average * Math.min(2, 10 / availableParallelism()), `${own} steps against ${average}`);
});

test("a tenant with more calls than there are threads leaves some for others", async (t) => {
  const sleepers = await keepRunning(t, "sleeper", 600, "echo; sleep 100");
  await until(() => sleepers.started >= 250);
  const { session } = await open(t);
  assert.equal((await session.bash("echo hi")).stdout, "hi\n");
  assert.ok(sleepers.started <= 256 && sleepers.ended === 0);
});

test("calls that wait for a thread all run in the end", async (t) => {
  const { home } = await open(t);
  const sessions = await Promise.all(Array.from({ length: 600 }, (_, index) => home.openSession(`${index}`)));
  const results = await Promise.all(sessions.map((session) => session.bash(`sleep 0.2; echo ${session.id}`, LONG)));
  assert.deepEqual(
    results.map(({ stdout }) => stdout),
    sessions.map(({ id }) => `${id}\n`),
  );
});

test("a tenant with thousands of jobs leaves stacks for others' pipelines", async (t) => {
  const hogs = await keepRunning(t, "hog", 6, "(for i in {1..500}; do sleep 100 & done) 2>/dev/null; echo");
  await until(() => hogs.started >= 6);
  const { session } = await open(t);
  assert.equal((await session.bash(`echo hi${" | cat".repeat(50)}`)).stdout, "hi\n");
});

test("one tenant's calls together cannot take the process's memory from another", READS_USAGE, async (t) => {
  const { memoryLimitBytes } = processUsage();
  setProcessMemoryLimit(400 * MIB);
  t.after(() => setProcessMemoryLimit(memoryLimitBytes));
  const hogs = await keepRunning(t, "hog", 20, 'printf -v a "%20000000s" ""; echo; sleep 100');
  await until(() => hogs.started >= 20 && processUsage().runningCalls + hogs.ended === 20);
  assert.ok(hogs.ended >= 5 && hogs.ended < 20, `${hogs.ended} were stopped`);

  const { session } = await open(t);
  assert.equal((await session.bash('printf -v a "%20000000s" ""; echo ${#a}; unset a')).stdout, "20000000\n");
  const { exitCode, stderr } = await session.bash('printf -v a "%300000000s" ""');
  assert.deepEqual([exitCode, stderr], [137, "tenantbox: out of memory: the server has no more to spare for now\n"]);
  assert.throws(() => setProcessMemoryLimit("1 GB"), sandboxError("INVALID_ARGUMENT"));
});

test("a call that runs out of memory leaves the session as it was before", async (t) => {
  const { session } = await open(t, { sandbox: { limits: { memoryBytes: 32 * MIB } } });
  await session.bash("kept=yes");
  assert.equal((await session.bash("kept=no; a=x; while :; do a=$a$a; done")).exitCode, 137);
  assert.equal((await session.bash("echo $kept ${#a}")).stdout, "yes 0\n");
});

test("an idle session gives back its memory, and goes on as after a restart", READS_USAGE, async (t) => {
  await until(() => processUsage().memoryBytes === 0);
  const { session } = await open(t, { dataDir: scratchFolder(), sandbox: { limits: { idleMs: 300 } } });
  await session.bash('mkdir d; cd d; export A=1; printf -v b "%5000000s" ""; head -c 5M /dev/zero > /tmp/c');
  assert.ok(processUsage().memoryBytes > 9 * MIB);
  await until(() => processUsage().memoryBytes === 0);
  assert.equal((await session.bash("echo $PWD $A ${#b}; ls /tmp")).stdout, "/workspace/d 1 0\n");
});

test("a session is not idle while a call runs", async (t) => {
  const { session } = await open(t, { sandbox: { limits: { idleMs: 300 } } });
  const [, second] = await Promise.all([session.bash("a=1; sleep 0.6"), session.bash("echo $a")]);
  assert.equal(second.stdout, "1\n");
});

test("a call that is aborted in the queue resolves without waiting for its turn", async (t) => {
  let release;
  const hold = defineCommand(
    "hold",
    () =>
      new Promise((resolve) => {
        release = resolve;
      }),
  );
  const { home, session } = await open(t, { sandbox: { customCommands: [hold] } });
  const first = session.bash("a=1; hold");
  await until(() => release);
  const stop = new AbortController();
  const second = session.bash("touch never", { signal: stop.signal });
  stop.abort();
  assert.equal((await second).exitCode, 130);
  assert.equal((await home.audit.list()).at(-1).subject, "touch never");
  release();
  await first;
  assert.equal((await session.bash("echo $a; ls")).stdout, "1\n");
});

test("a listing that would not fit in memory is refused", async (t) => {
  const { session } = await open(t);
  await session.bash(`mkdir -p ${`${"d".repeat(250)}/`.repeat(16)} && cd $_ && touch {1..17000}`, LONG);
  await assert.rejects(session.listFiles(".", { depth: Infinity }), sandboxError("TOO_LARGE", /smaller depth/));
  assert.equal((await session.listFiles(".", { depth: 16 })).length, 16);
});

test("a loop cannot fill the disk with audit records", async (t) => {
  const { home, session } = await open(t, { sandbox: { customCommands: [defineCommand("note", () => {})] } });
  const { stderr } = await session.bash('printf -v text "%1000000s" ""; while note "$text"; do :; done', LONG);
  assert.equal(stderr, "note: not run: this call has written all that it may to the audit\n");
  assert.equal((await home.audit.verify()).records, 68);
});
