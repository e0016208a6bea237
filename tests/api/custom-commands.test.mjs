import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { defineCommand } from "tenantbox";
import { open, run, sandboxError } from "../support.mjs";

function runWith(callbacks, script, { sandbox, ...options } = {}) {
  const customCommands = Object.entries(callbacks).map(([name, callback]) => defineCommand(name, callback));
  return run(script, { sandbox: { ...sandbox, customCommands }, ...options });
}

const greet = async ([name]) => ({ stdout: `Hi, ${name}\n` });
const upper = async (_, ctx) => ({ stdout: (await ctx.stdin.text()).toUpperCase() });

test("defineCommand checks its arguments", () => {
  for (const name of ["", "a b", "a/b", 5]) {
    assert.throws(() => defineCommand(name, greet), sandboxError("INVALID_ARGUMENT", /name/));
  }
  assert.throws(() => defineCommand("a"), sandboxError("INVALID_ARGUMENT", /function/));
  assert.throws(() => defineCommand("a", greet, { help: "" }), sandboxError("INVALID_ARGUMENT", /help/));
});

test("it runs in pipelines, loops, substitutions and other commands", async () => {
  const script = `for n in a b; do greet $n; done | upper | upper
    echo "[$(greet 'c d')]"; echo e | xargs greet; greet f > file; cat file; which greet; ls /usr/bin/upper`;
  const { stdout } = await runWith({ greet, upper }, script);
  assert.equal(stdout, "HI, A\nHI, B\n[Hi, c d]\nHi, e\nHi, f\n/usr/bin/greet\n/usr/bin/upper\n");
});

test("it wins over a program and a builtin", async () => {
  assert.equal((await runWith({ cat: greet, echo: greet }, "cat a; echo b")).stdout, "Hi, a\nHi, b\n");
});

test("it may return bytes, a status, or nothing", async () => {
  const raw = () => ({ stdout: Uint8Array.of(255, 0), stderr: "warned\n", exitCode: 7 });
  const result = await runWith({ raw, quiet() {} }, "raw | od -An -tx1; echo ${PIPESTATUS[0]}; quiet");
  assert.deepEqual([result.stdout, result.stderr, result.exitCode], [" ff 00\n7\n", "warned\n", 0]);
});

test("a throw, or a malformed result, is exit 1 with a redacted message", async () => {
  const callbacks = {
    throws: () => assert.fail("key hunter2 refused"),
    rejects: () => Promise.reject(Object.create(null)),
    text: () => "text",
    status: () => ({ exitCode: "1" }),
  };
  const script = "for c in throws rejects text status; do $c 2>> log; echo $?; done; grep -c hunter2 log; cat log >&2";
  const { stdout, stderr } = await runWith(callbacks, script, { sandbox: { secrets: ["hunter2"] } });
  assert.equal(stdout, "1\n1\n1\n1\n0\n");
  assert.match(
    stderr,
    /^throws: key \*{3}REDACTED\*{3} refused\nrejects: .*\ntext: result must .*\nstatus: result.exitCode/,
  );
});

test("ctx describes the caller, in the caller's async context", async () => {
  const storage = new AsyncLocalStorage();
  const show = (_, { cwd, env, tenantId, sessionId }) => ({
    stdout: [cwd, env.A, env.B, tenantId, sessionId, storage.getStore()].join(),
  });
  const { stdout } = await storage.run("request", () => runWith({ show }, "cd /tmp; B=2; A=1 show"));
  assert.equal(stdout, "/tmp,1,,test,main,request");
});

test("input is read only on demand", async () => {
  const first = async (_, ctx) => {
    for await (const chunk of ctx.stdin) return { stdout: chunk.subarray(0, 2) };
  };
  const script = "printf 'a\\nb\\n' | while read n; do greet $n; done; yes | greet c; yes | first";
  assert.equal((await runWith({ greet, first }, script)).stdout, "Hi, a\nHi, b\nHi, c\ny\n");
});

test("large input arrives whole, and endless input is bounded by the call's memory", async () => {
  const size = async (_, ctx) => ({ stdout: `${(await ctx.stdin.bytes()).length}` });
  const sandbox = { limits: { memoryBytes: 16 << 20 } };
  const result = await runWith({ size }, "head -c 3000000 /dev/zero | size; yes | size", { sandbox });
  assert.deepEqual([result.stdout, result.exitCode], ["3000000", 137]);
});

test("what passes to and from the host neither uses up the call's memory nor adds to it", async () => {
  const callbacks = {
    async drain(_, ctx) {
      for await (const chunk of ctx.stdin) assert.ok(chunk.length > 0);
      for (let round = 0; round < 20; round++) await Promise.all([ctx.fs.readFile("f"), ctx.exec("cat f")]);
    },
    gush: () => ({ stdout: Buffer.alloc(1e6) }),
  };
  const options = { workspaceFiles: { f: "x".repeat(1e6) }, sandbox: { limits: { memoryBytes: 12 << 20 } } };
  assert.equal((await runWith(callbacks, "head -c 30M /dev/zero | drain", options)).exitCode, 0);
  const hoard = "for n in {1..80}; do gush; done > /dev/null; for n in {1..20}; do a[n]=$(<f); done; sleep 0.1";
  assert.equal((await runWith(callbacks, hoard, options)).exitCode, 137);
});

test("commands in background jobs run together", async () => {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  assert.equal((await runWith({ hold: () => released, release: () => release() }, "hold & release; wait")).exitCode, 0);
});

test("ctx.exec re-enters as a child, and can call custom commands", async () => {
  const count = ([n], ctx) => (n === "0" ? { stdout: "end\n" } : ctx.exec(`echo ${n}; count ${n - 1}`));
  const child = (_, ctx) =>
    ctx.exec("pwd; echo $A $B; cat; cd /; A=changed; exit 5", { env: { B: "b" }, stdin: "in\n" });
  const { stdout } = await runWith({ count, child }, "count 3; cd /tmp; export A=a; child; echo $? $A $PWD");
  assert.equal(stdout, "3\n2\n1\nend\n/tmp\na b\nin\n5 a /tmp\n");
});

test("ctx.exec, ctx.fs and ctx.stdin can wait for each other", async () => {
  const meet = async (_, ctx) => {
    const waitFor = (name) => `until [ -e ${name} ]; do sleep 0.01; done`;
    const waiting = [ctx.stdin.text(), ctx.exec(`${waitFor("b")}; > c`), ctx.exec(`${waitFor("a")}; > b`)];
    await ctx.fs.writeFile("a", "");
    return { stdout: (await Promise.all(waiting))[0] };
  };
  assert.equal((await runWith({ meet }, "{ until [ -e c ]; do sleep 0.01; done; echo met; } | meet")).stdout, "met\n");
});

test("ctx.exec waits for its background jobs", async () => {
  const spawn = (_, ctx) => ctx.exec("{ sleep 0.05; echo late; } & echo early");
  assert.equal((await runWith({ spawn }, "spawn")).stdout, "early\nlate\n");
});

test("endless re-entry ends", async () => {
  const result = await runWith({ again: (_, ctx) => ctx.exec("again") }, "again");
  assert.equal(result.exitCode, 1);
  assert.match(result.stderr, /too many jobs/);
});

test("ctx reads are guarded and audited, but not redacted", async (t) => {
  const seen = [];
  const look = defineCommand("look", async (_, { fs, exec }) => {
    seen.push(await fs.readFile("config"), (await exec("cat config")).stdout);
    seen.push(await fs.readFile(".env").catch((error) => error.code));
    await fs.writeFile("made", "");
  });
  const sandbox = { secrets: ["hunter2"], customCommands: [look] };
  const { home, session } = await open(t, { sandbox, workspaceFiles: { config: "hunter2", ".env": "" } });
  const { changes } = await session.bash("look");
  assert.deepEqual(seen, ["hunter2", "hunter2", "BLOCKED"]);
  assert.deepEqual(changes, [{ path: "/workspace/made", kind: "created" }]);
  const kinds = (await home.audit.list()).map(({ kind }) => kind);
  assert.deepEqual(kinds, ["command", "readFile", "bash", "guardrail_block", "writeFile", "bash"]);
});

test("a block inside ctx.exec ends the whole call", async () => {
  const result = await runWith({ wipe: (_, ctx) => ctx.exec("rm -rf /") }, "wipe; echo went on");
  assert.deepEqual([result.exitCode, result.blocked.category, result.stdout], [126, "destructive", ""]);
});

test("a promise that never settles ends at the timeout, and ctx is dead from then on", async () => {
  let context;
  const hang = (_, ctx) => {
    context = ctx;
    return new Promise(() => {});
  };
  assert.equal((await runWith({ hang }, "hang", { timeoutMs: 300 })).exitCode, 124);
  assert.ok(context.signal.aborted);
  for (const use of [() => context.exec("true"), () => context.fs.writeFile("f", ""), () => context.stdin.text()]) {
    await assert.rejects(use, sandboxError("CLOSED"));
  }
});

test("the timeout command aborts ctx.signal, and the script goes on", async () => {
  const slow = (_, { signal }) => delay(60_000, undefined, { signal });
  assert.equal((await runWith({ slow }, "timeout 0.05 slow; echo $?")).stdout, "124\n");
});

test("what a command left running ends with it", async () => {
  const leave = (_, ctx) => void ctx.exec("sleep 20; > late").catch(() => {});
  const result = await runWith({ leave }, "leave", { timeoutMs: 10_000 });
  assert.deepEqual([result.exitCode, result.changes], [0, []]);
});
