// What every provider must do. A machine is slow to start, so the first group shares one.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, before, describe, test } from "node:test";
import { createTenantHome, defineCommand } from "tenantbox";
import { runNode, sandboxError, scratchFolder, stdoutOf, until } from "../support.mjs";

const SECRET = "made-up-secret-5c1e9d70";
const ALL_BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

/**
 * Declares the suite for one provider.
 *
 * - `provider`, `skip`: as in support.mjs. `sandbox`: more options, such as an open network.
 * - `machines()`: the ids of the live machines that this process and its children made. `kill(id)` ends one behind
 *   tenantbox's back. Without them, the tests of the lifecycle are left out.
 * - `limitsMemory`: whether `limits.memoryBytes` is enforced.
 * - `runsAsRoot`: whether modes do not bind its scripts. `agentFolder`: where they find the agent's files.
 * - `outlivesHost`: false if its machines end with the process.
 * - `quick`: leaves out slow tests of code that is the same for every provider.
 */
export function providerContract(subject) {
  const { provider, skip } = subject;
  const optionsOf = ({ sandbox, ...options } = {}) => ({
    tenantId: `contract-${randomUUID()}`,
    dataDir: scratchFolder(),
    ...options,
    sandbox: { ...subject.sandbox, ...sandbox, provider: { ...provider, ...sandbox?.provider } },
  });
  const open = async (t, options) => {
    const home = await createTenantHome(optionsOf(options));
    t.after(() => home.close());
    return { home, session: await home.openSession("main") };
  };
  const context = { ...subject, optionsOf, open, isReal: provider.name !== "virtual" };
  describe(`the contract on ${provider.name}`, { skip }, () => {
    describe("one session", () => oneSession(context));
    describe("homes", () => homes(context));
    if (subject.machines) describe("lifecycle", () => lifecycle(context));
  });
}

function oneSession({ optionsOf, isReal }) {
  let home;
  let session;
  before(async () => {
    home = await createTenantHome(
      optionsOf({
        workspaceFiles: { "seed.txt": "seeded\n", ".env": "KEY=protected-value\n" },
        sandbox: { secrets: [SECRET], env: { GREETING: "it's $me" }, limits: { outputBytes: 100_000 } },
      }),
    );
    session = await home.openSession("main");
  });
  after(() => home?.close());

  test("gives stdout, stderr and the exit code apart, with their line ends as they were", async () => {
    const result = await session.bash(String.raw`cat seed.txt; printf 'a\r\n\nb'; printf 'é\n\n' >&2; exit 7`);
    assert.deepEqual(
      [result.stdout, result.stderr, result.exitCode, result.timedOut, result.changes],
      ["seeded\na\r\n\nb", "é\n\n", 7, false, []],
    );
    assert.equal((await session.bash("no-such-program")).exitCode, 127);
  });

  test("passes every byte in and out", async () => {
    const chunks = [];
    await session.bash("cat", { stdin: ALL_BYTES, onOutputBytes: ({ bytes }) => chunks.push(bytes) });
    assert.deepEqual(Buffer.concat(chunks), ALL_BYTES);
    assert.equal(await stdoutOf(session, "wc -c"), "0\n");
  });

  test("has the host's variables, and none of its environment", async () => {
    process.env.CONTRACT_HOST_ONLY = "host";
    const script = 'echo "$GREETING|$ONCE|$CONTRACT_HOST_ONLY|$TZ"';
    assert.equal(await stdoutOf(session, script, { env: { ONCE: "a\nb" } }), "it's $me|a\nb||UTC\n");
    assert.equal(await stdoutOf(session, script), "it's $me|||UTC\n");
  });

  test("carries the directory and exported variables", async () => {
    await session.bash("mkdir -p 'a b' && cd 'a b' && export KEPT=$'x\\ny' && exit 3");
    assert.equal(await stdoutOf(session, "basename $PWD", { cwd: "/tmp" }), "tmp\n");
    assert.equal(await stdoutOf(session, 'basename "$PWD"; echo "$KEPT"; cd ..; rmdir "a b"'), "a b\nx\ny\n");
  });

  test("keeps binary files, modes and links, and lists the changes", async () => {
    await session.writeFile("in/bytes.bin", ALL_BYTES);
    const script = "cp in/bytes.bin copy.bin; echo 'echo ran' > run.sh; chmod 750 run.sh; ln -s run.sh link; rm -r in";
    const { changes } = await session.bash(script);
    assert.deepEqual(
      changes.map(({ kind, path }) => `${kind} ${path}`),
      [
        "created /workspace/copy.bin",
        "deleted /workspace/in/bytes.bin",
        "created /workspace/link",
        "created /workspace/run.sh",
      ],
    );
    assert.deepEqual(await home.volume.readFileBytes("copy.bin"), ALL_BYTES);
    const entries = Object.fromEntries((await home.volume.listFiles()).map((entry) => [entry.name, entry]));
    assert.deepEqual([entries["run.sh"].mode, entries.link.type, entries.in], [0o750, "symlink", undefined]);
  });

  test("sees what the host changes, and follows undo and restore", async () => {
    await home.volume.writeFile("story.txt", "one\n");
    const { id } = await home.snapshot();
    await stdoutOf(session, "echo two >> story.txt");
    const [record] = await home.audit.list({ kind: "bash", order: "newest", limit: 1 });
    assert.deepEqual(record.changes, [{ path: "/workspace/story.txt", kind: "modified" }]);
    await home.undo(record);
    assert.equal(await stdoutOf(session, "cat story.txt; rm story.txt; touch later"), "one\n");
    await home.restore(id);
    assert.equal(await stdoutOf(session, "cat story.txt; test ! -e later"), "one\n");
  });

  test("the file methods reach what scripts have outside the workspace", async () => {
    await session.writeFile("/tmp/contract/note.txt", "in\n");
    await stdoutOf(session, "echo out >> /tmp/contract/note.txt");
    assert.equal(await session.readFile("/tmp/contract/note.txt"), "in\nout\n");
    await assert.rejects(session.readFile("/tmp/contract/none"), sandboxError("NOT_FOUND"));
  });

  test("redacts the output and the audit, but not the files", async () => {
    const stdout = await stdoutOf(session, `echo ${SECRET} | tee secret.txt`);
    assert.equal(stdout, "***REDACTED***\n");
    assert.equal(await home.volume.readFile("secret.txt"), `${SECRET}\n`);
    assert.ok(!JSON.stringify(await home.audit.list()).includes(SECRET));
    assert.ok((await home.audit.verify()).ok);
  });

  test("blocks a harmful script before any of it runs, and keeps protected files out of reach", async () => {
    const blocked = await session.bash("touch started; cat .env");
    assert.deepEqual([blocked.exitCode, blocked.blocked?.category, blocked.changes], [126, "credential", []]);
    const { stdout } = await session.bash("name=.en; cat ${name}v");
    assert.equal(stdout, "");
    assert.equal(await home.volume.readFile(".env"), "KEY=protected-value\n");
  });

  test("cuts long output, and still ends", async () => {
    const { stdout, truncated, exitCode } = await session.bash("head -c 300000 /dev/zero | tr '\\0' x");
    assert.deepEqual([stdout.length, truncated, exitCode], [100_000, true, 0]);
  });

  const count = "sleep 1; wc -c < ticks; sleep 0.5; wc -c < ticks";
  const ticking = "(while :; do echo >> ticks; sleep 0.05; done) & sleep 0.1; echo started; sleep 600";
  const assertStopped = async () => {
    const [earlier, later] = (await stdoutOf(session, count)).trim().split("\n");
    assert.equal(earlier, later);
  };

  test("a timeout keeps the output and the files, and stops the script's children", async () => {
    const result = await session.bash(ticking, { timeoutMs: isReal ? 5000 : 2000 });
    assert.deepEqual([result.exitCode, result.timedOut, result.stdout], [124, true, "started\n"]);
    assert.deepEqual(result.changes, [{ path: "/workspace/ticks", kind: "created" }]);
    await assertStopped();
  });

  test("so does an abort", async () => {
    const controller = new AbortController();
    const result = await session.bash(ticking, { signal: controller.signal, onOutput: () => controller.abort() });
    assert.deepEqual([result.exitCode, result.stdout], [130, "started\n"]);
    await assertStopped();
  });

  if (!isReal) return;

  test("a job outlives its call, though it holds the output open", async () => {
    const job = "until [ -e /tmp/go ]; do sleep 0.1; done; echo unheard; echo ran > /tmp/job";
    assert.equal(await stdoutOf(session, `(${job}) & echo started`), "started\n");
    const wait = "touch /tmp/go; until [ -s /tmp/job ]; do sleep 0.1; done; cat /tmp/job";
    assert.equal(await stdoutOf(session, wait), "ran\n");
  });

  test("what is excluded stays in the machine, and out of the volume", async () => {
    const { changes } = await session.bash("mkdir -p node_modules/a && echo big > node_modules/a/index.js");
    assert.deepEqual(changes, []);
    await assert.rejects(home.volume.readFile("node_modules/a/index.js"), sandboxError("NOT_FOUND"));
    assert.equal(await stdoutOf(session, "cat node_modules/a/index.js"), "big\n");
  });
}

function homes({ optionsOf, open, isReal, limitsMemory, runsAsRoot, agentFolder = "/agent", quick }) {
  test("a tenant's sessions share the workspace and nothing else, and tenants share nothing", async (t) => {
    const dataDir = scratchFolder();
    const [{ home, session }, other] = await Promise.all([open(t, { dataDir }), open(t, { dataDir })]);
    await stdoutOf(session, "echo mine | tee shared.txt /tmp/own.txt; export OWN=1");
    const look = 'cat shared.txt /tmp/own.txt 2>/dev/null; echo "[$OWN]"';
    const seen = [stdoutOf(await home.openSession("second"), look), stdoutOf(other.session, look)];
    assert.deepEqual(await Promise.all(seen), ["mine\n[]\n", "[]\n"]);
  });

  if (!quick) {
    test("scripts can read the agent's files, and cannot change the host's", async (t) => {
      const { session } = await open(t, { agent: { soul: "calm" } });
      const { stdout, stderr } = await session.bash(`cd ${agentFolder}; cat SOUL.md; echo more >> SOUL.md`);
      assert.equal(stdout, "calm");
      if (!runsAsRoot) assert.match(stderr, /Permission denied|Read-only/);
      assert.equal(await session.readFile("/agent/SOUL.md"), "calm");
    });

    test("a script cannot store more than the quota", async (t) => {
      const options = { workspaceFiles: { kept: "kept" }, sandbox: { limits: { volumeBytes: 1 << 20 } } };
      const { home, session } = await open(t, options);
      assert.match((await session.bash("head -c 3000000 /dev/urandom > big")).stderr, /space|quota/i);
      assert.ok((await home.volume.usage()).usedBytes <= 1 << 20);
      assert.equal(await home.volume.readFile("kept"), "kept");
    });
  }

  if (limitsMemory) {
    test("a script over its memory ends with 137, and the next call has the files", async (t) => {
      const { session } = await open(t, { sandbox: { limits: { memoryBytes: 64 << 20, timeoutMs: 120_000 } } });
      await stdoutOf(session, "echo kept > file");
      // It is bounded, so that a limit that does not hold fails the test and not the machine.
      const result = await session.bash("x=$(head -c 400000000 /dev/zero | tr '\\0' x); echo survived");
      assert.deepEqual([result.exitCode, result.stdout], [137, ""]);
      assert.match(result.stderr, /out of memory/);
      assert.equal(await stdoutOf(session, "cat file"), "kept\n");
    });
  }

  if (isReal) {
    test("refuses what only the virtual provider can do", async () => {
      const customCommands = [defineCommand("hello", () => {})];
      for (const sandbox of [{ customCommands }, { approve: () => true }, { python: true }]) {
        const named = new RegExp(Object.keys(sandbox)[0]);
        await assert.rejects(createTenantHome(optionsOf({ sandbox })), sandboxError("UNSUPPORTED", named));
      }
    });
  }
}

/** Runs `script` in another process, which is killed at its first output. */
async function killHost(options, script) {
  const host = await runNode(
    `import { createTenantHome } from "tenantbox";
    const session = await (await createTenantHome(${JSON.stringify(options)})).openSession("main");
    const onOutput = () => process.kill(process.pid, "SIGKILL");
    console.error(await session.bash(${JSON.stringify(script)}, { onOutput }));`,
    { timeout: 240_000 },
  );
  assert.deepEqual([host.signal, host.stderr], ["SIGKILL", ""]);
}

function lifecycle({ optionsOf, open, machines, kill, outlivesHost = true, quick }) {
  /** Gives a function that lists the machines made from now on. */
  const watch = async () => {
    const earlier = new Set(await machines());
    return async () => (await machines()).filter((id) => !earlier.has(id));
  };
  const assertNoneLeft = (made) => until(async () => (await made()).length === 0);

  test("a machine is made at the first call, reused, and ended with its session", async (t) => {
    const made = await watch();
    const { session } = await open(t);
    await session.writeFile("a.txt", "a");
    assert.deepEqual(await made(), []);
    await stdoutOf(session, "touch /tmp/mark");
    await stdoutOf(session, "test -e /tmp/mark");
    assert.equal((await made()).length, 1);
    await session.close();
    await assertNoneLeft(made);
  });

  test("a machine that dies under a call is reported, and the next call has the files", async (t) => {
    const made = await watch();
    const { home, session } = await open(t);
    await stdoutOf(session, "mkdir -p in; cd in; echo kept > file; export KEPT=yes");
    const [id] = await made();
    let killed;
    const onOutput = () => {
      killed ??= kill(id);
    };
    const result = await session.bash("echo started; sleep 600", { onOutput, timeoutMs: 120_000 });
    await killed;
    assert.deepEqual([result.stdout, result.timedOut, result.changes], ["started\n", false, []]);
    assert.notEqual(result.exitCode, 0);
    assert.match(result.stderr, /sandbox/);
    assert.equal(await stdoutOf(session, "cat file; echo $KEPT"), "kept\nyes\n");

    await kill((await made()).find((other) => other !== id));
    assert.equal(await stdoutOf(session, "echo once >> file; cat file"), "kept\nonce\n");
    await home.close();
    await assertNoneLeft(made);
  });

  test("after the host is killed, a session goes on, and closing leaves nothing", async (t) => {
    const [made, options] = [await watch(), optionsOf()];
    const host = await runNode(
      `import { createTenantHome } from "tenantbox";
      const home = await createTenantHome(${JSON.stringify(options)});
      const [main, other] = [await home.openSession("main"), await home.openSession("never-again")];
      await Promise.all([main.bash("mkdir in; cd in; echo kept > file; export KEPT=yes; touch /tmp/mark"), other.bash("true")]);
      process.kill(process.pid, "SIGKILL");`,
      { timeout: 240_000 },
    );
    assert.equal(host.signal, "SIGKILL", host.stderr);
    const { home, session } = await open(t, options);
    await home.volume.writeFile("in/new", "new\n");
    const stdout = await stdoutOf(session, "cat file new; echo $KEPT; ls /tmp/mark 2>/dev/null || echo replaced");
    assert.equal(stdout, `kept\nnew\nyes\n${outlivesHost ? "/tmp/mark" : "replaced"}\n`);
    await home.close();
    await assertNoneLeft(made);
  });

  if (quick) return;

  test("a command that a killed host left running is ended, and is not run again", async (t) => {
    const [made, options] = [await watch(), optionsOf({ workspaceFiles: { log: "before\n" } })];
    await killHost(options, "echo $$ > /tmp/id; echo cut off >> log; echo started; sleep 600");
    const { home, session } = await open(t, options);
    const script = "cat log; [ ! -e /tmp/id ] || ! grep -s '^State:.[RST]' /proc/$(cat /tmp/id)/status";
    assert.equal(await stdoutOf(session, script), "before\n");
    await home.close();
    await assertNoneLeft(made);
  });

  test("a killed host's machine is ended when it is idle, though no call asks for it", async (t) => {
    const [made, options] = [await watch(), optionsOf()];
    await killHost(options, "echo started; sleep 600");
    assert.equal((await made()).length, 1);
    await open(t, { ...options, sandbox: { provider: { idleMs: 1 } } });
    await assertNoneLeft(made);
  });

  test("an idle machine is ended, and the next call says that it has a new one", async (t) => {
    const made = await watch();
    const { session } = await open(t, { sandbox: { provider: { idleMs: 300 } } });
    await stdoutOf(session, "touch /tmp/mark; sleep 1; echo kept > file");
    await assertNoneLeft(made);
    const { stdout, stderr } = await session.bash("cat file; test -e /tmp/mark || echo new");
    assert.equal(stdout, "kept\nnew\n");
    assert.match(stderr, /new sandbox, since the last one was idle/);
  });
}
