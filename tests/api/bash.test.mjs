import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { test } from "node:test";
import { open, run, sandboxError, scratchFolder } from "../support.mjs";

const SPIN = "while :; do :; done";

test("a result has the whole shape", async () => {
  const { durationMs, ...result } = await run("echo out; echo err >&2; exit 3");
  assert.ok(durationMs >= 0);
  assert.deepEqual(result, {
    stdout: "out\n",
    stderr: "err\n",
    exitCode: 3,
    truncated: false,
    timedOut: false,
    changes: [],
  });
});

test("a syntax error is 2 with its line, and a missing command 127", async () => {
  const { exitCode, stderr } = await run("true\nif then");
  assert.equal(exitCode, 2);
  assert.match(stderr, /line 2/);
  assert.equal((await run("no-such-command")).exitCode, 127);
});

test("a bad argument rejects with its name", async (t) => {
  const { session } = await open(t);
  await assert.rejects(session.bash(), sandboxError("INVALID_ARGUMENT", /command/));
  for (const name of ["cwd", "env", "stdin", "signal", "onOutput", "timeout"]) {
    await assert.rejects(session.bash("true", { [name]: 5 }), sandboxError("INVALID_ARGUMENT", new RegExp(name)));
  }
  await assert.rejects(session.bash("true", { timeoutMs: -1 }), sandboxError("INVALID_ARGUMENT", /timeoutMs/));
  await assert.rejects(session.bash("true", { cwd: "missing" }), sandboxError("NOT_FOUND", /cwd.*missing/));
});

test("the directory, variables and functions carry over; options and traps do not", async (t) => {
  const { session } = await open(t);
  await session.bash("mkdir d; cd d; a=(1 2); f() { echo f; }; set -eu; trap 'echo trapped' EXIT; exit 1");
  assert.equal((await session.bash("false; pwd; echo ${a[1]}$unset; f")).stdout, "/workspace/d\n2\nf\n");
});

test("the directory and exported variables survive a restart, under the host's new env", async (t) => {
  const dataDir = scratchFolder();
  const before = await open(t, { dataDir, sandbox: { env: { KEY: "old", GONE: "1" } } });
  await before.session.bash("mkdir d; cd d; export A='x=\ny'; B=2; unset GONE");
  await before.home.close();
  const { session } = await open(t, { dataDir, sandbox: { env: { KEY: "new", GONE: "1" } } });
  assert.equal((await session.bash('echo "$PWD|$A|$B|$KEY|$GONE"')).stdout, "/workspace/d|x=\ny||new|\n");
});

test("a session whose directory is gone starts in /workspace", async (t) => {
  const { home, session } = await open(t);
  await session.bash("mkdir d; cd d");
  await home.volume.remove("d");
  assert.equal((await session.bash("pwd")).stdout, "/workspace\n");
});

test("cwd, env and stdin hold for one call", async (t) => {
  const { session } = await open(t, { workspaceFiles: { "d/f": "" }, sandbox: { env: { A: "home" } } });
  const options = { cwd: "d", env: { A: "call", B: "b", C: undefined }, stdin: Buffer.from("in\n") };
  assert.equal((await session.bash("pwd; echo $A $B; cat", options)).stdout, "/workspace/d\ncall b\nin\n");
  assert.equal((await session.bash("pwd; echo $A $B; cat")).stdout, "/workspace\nhome\n");
});

test("the host's environment is not visible", async () => {
  process.env.HOST_ONLY = "visible";
  assert.doesNotMatch((await run("env; set")).stdout, /HOST_ONLY/);
});

test("sessions share /workspace and nothing else", async (t) => {
  const { home, session } = await open(t);
  await session.bash("echo shared > f; echo own > /tmp/f; A=1");
  const other = await home.openSession("other");
  assert.equal((await other.bash("cat f; ls /tmp; echo $A")).stdout, "shared\n\n");
});

test("handles with one id are one session, which ends with the last", async (t) => {
  const { home, session } = await open(t);
  const again = await home.openSession("main");
  await session.bash("echo own > /tmp/f; A=1");
  await session[Symbol.asyncDispose]();
  await session.close();
  await assert.rejects(session.bash("true"), sandboxError("CLOSED", /session/));
  assert.equal((await again.bash("cat /tmp/f; echo $A")).stdout, "own\n1\n");
  await again.close();
  assert.equal((await (await home.openSession("main")).bash("ls /tmp; echo $A")).stdout, "\n");
});

test("calls in a session run in order", async (t) => {
  const { session } = await open(t);
  const calls = [session.bash("sleep 0.05; echo 0 > log")];
  for (let n = 1; n < 50; n++) calls.push(session.bash(`echo ${n} >> log`));
  assert.equal(await session.readFile("log"), calls.map((_, n) => `${n}\n`).join(""));
});

test("sessions run in parallel, more of them than Node has threads", async (t) => {
  const { home } = await open(t);
  const meet = async (_, n) =>
    (await home.openSession(`s${n}`)).bash(`touch f${n}; until set -- f*; [ $# = 12 ]; do sleep 0.01; done`);
  for (const { exitCode } of await Promise.all(Array.from({ length: 12 }, meet))) assert.equal(exitCode, 0);
});

test("an endless loop leaves the event loop free, and stops at its timeout", async (t) => {
  const { session } = await open(t);
  let ticks = 0;
  const timer = setInterval(() => ticks++, 5);
  const result = await session.bash(`x=kept; echo before; ${SPIN}`, { timeoutMs: 500 });
  clearInterval(timer);
  assert.ok(ticks >= 5, `${ticks} ticks`);
  assert.ok(result.durationMs >= 500 && result.durationMs < 5000);
  assert.deepEqual([result.exitCode, result.timedOut, result.stdout], [124, true, "before\n"]);
  assert.equal(result.stderr, "tenantbox: timed out after 0.5 s\n");
  assert.equal((await session.bash("echo $x")).stdout, "kept\n");
});

test("limits.timeoutMs is the default, and ends background jobs too", async () => {
  assert.equal((await run("sleep 20 & sleep 20 | cat", { sandbox: { limits: { timeoutMs: 50 } } })).exitCode, 124);
});

test("an abort stops a script, and keeps its output", async () => {
  const controller = new AbortController();
  const { signal } = controller;
  const result = await run(`printf before >&2; ${SPIN}`, { signal, onOutput: () => controller.abort() });
  assert.deepEqual([result.exitCode, result.timedOut, result.stderr], [130, false, "before\ntenantbox: aborted\n"]);
  assert.ok(result.durationMs < 5000);
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});

test("a call that is aborted before its turn does not start", async (t) => {
  const { session } = await open(t);
  const controller = new AbortController();
  session.bash("sleep 0.1");
  const queued = session.bash("> a", { signal: controller.signal });
  controller.abort();
  const late = session.bash("> b", { signal: controller.signal });
  assert.deepEqual([(await queued).exitCode, (await late).exitCode, await session.listFiles()], [130, 130, []]);
});

test("a script over its memory is 137, and the session works afterwards", async (t) => {
  const { session } = await open(t, { sandbox: { limits: { memoryBytes: 16 << 20 } } });
  const result = await session.bash("echo before; (s=x; while :; do s=$s$s; done)");
  assert.deepEqual([result.exitCode, result.stdout], [137, "before\n"]);
  assert.match(result.stderr, /out of memory.*16 MiB/);
  assert.equal((await session.bash("echo after")).stdout, "after\n");
});

test("output is cut between characters at outputBytes, and the script goes on", async () => {
  const result = await run("printf 'abcdé'; seq 100000; echo end >&2", { sandbox: { limits: { outputBytes: 5 } } });
  assert.deepEqual([result.stdout, result.stderr, result.truncated, result.exitCode], ["abcd", "end\n", true, 0]);
  assert.equal((await run("printf abcde", { sandbox: { limits: { outputBytes: 5 } } })).truncated, false);
});

test("onOutput gets whole characters, in order, while the script runs", async (t) => {
  const { home, session } = await open(t);
  const chunks = [];
  const onOutput = (chunk) => {
    chunks.push(chunk);
    home.volume.writeFile("heard", "");
  };
  const script = String.raw`printf 'a\xe2'; until [ -e heard ]; do sleep 0.01; done; printf '\x82\xac'; printf e >&2; printf '\xff\xe2'`;
  const { stdout } = await session.bash(script, { onOutput });
  assert.equal(stdout, "a€\ufffd\ufffd");
  assert.deepEqual(chunks.slice(0, 3), [
    { stream: "stdout", text: "a" },
    { stream: "stdout", text: "€" },
    { stream: "stderr", text: "e" },
  ]);
  assert.equal(chunks.map((chunk) => chunk.text).join(""), "a€e\ufffd\ufffd");
});

test("an onOutput that throws costs a warning, not the result", async (t) => {
  const printers = process.listeners("warning");
  process.removeAllListeners("warning");
  t.after(() => process.on("warning", ...printers));
  const warned = once(process, "warning");
  assert.equal((await run("echo a", { onOutput: () => assert.fail("broken") })).stdout, "a\n");
  assert.equal((await warned)[0].cause.message, "broken");
});

test("changes lists what the call did under /workspace", async (t) => {
  const { session } = await open(t, { workspaceFiles: { edited: "", removed: "", untouched: "" } });
  const { changes } = await session.bash(
    "echo x >> edited; rm removed; > new; > brief; rm brief; > /tmp/t; cat untouched",
  );
  assert.deepEqual(changes, [
    { path: "/workspace/edited", kind: "modified" },
    { path: "/workspace/new", kind: "created" },
    { path: "/workspace/removed", kind: "deleted" },
  ]);
});
