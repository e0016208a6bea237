// How a script is started, fed and stopped, and what it leaves for the next.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { sandboxError, scratchFolder, until } from "../support.mjs";
import { ok, sha256, summary } from "./sync-support.mjs";

export function commands(open) {
  test("a process with redirected output outlives its call and a later timeout, and its files are synced", async (t) => {
    const { home, session } = await open(t);
    await ok(session, "(while :; do [ -e go ] && echo up > state; sleep 0.05; done) >/dev/null 2>&1 &");
    assert.equal((await session.bash("sleep 600", { timeoutMs: 300 })).exitCode, 124);
    await home.volume.writeFile("go", "");
    await ok(session, "true");
    await until(async () => (await session.readFile("state").catch(() => "")) === "up\n");
    await ok(session, "rm go; (until [ -e /tmp/now ]; do sleep 0.05; done; echo late > late) >/dev/null 2>&1 &");
    await session.writeFile("/tmp/now", "");
    await until(async () => (await session.readFile("late").catch(() => "")) === "late\n");
    const changed = (await home.audit.list({ kind: "sync" })).flatMap(({ changes }) => changes.map(({ path }) => path));
    assert.ok(changed.includes("/workspace/late"));
  });

  test("a job that holds the output open neither delays the call for long, nor spoils the files, nor dies", async (t) => {
    const { home, session } = await open(t);
    const job = "until [ -e /tmp/stop ]; do echo noise; echo noise >&2; done; echo survived > state";
    const result = await session.bash(
      `echo first; head -c 300000 /dev/urandom > data; sha256sum data > sum; (${job}) & exit 3`,
    );
    assert.deepEqual([result.exitCode, summary(result)], [3, ["created data", "created sum"]]);
    assert.match(result.stdout, /^first\n/);
    assert.equal((await home.volume.readFile("sum")).slice(0, 64), sha256(await home.volume.readFileBytes("data")));
    const wait = "touch /tmp/stop; until [ -s state ]; do sleep 0.05; done; cat state";
    assert.equal((await ok(session, wait)).stdout, "survived\n");
  });

  test("an abort also ends children that have a group or a session of their own", async (t) => {
    const { session } = await open(t);
    const controller = new AbortController();
    const child = "sh -c 'echo $$ >> /tmp/ids; exec sleep 600'";
    const script = `touch /tmp/ids; setsid ${child} & timeout 600 ${child} &
      until [ $(wc -l < /tmp/ids) = 2 ]; do sleep 0.05; done; echo up; wait`;
    const result = await session.bash(script, { signal: controller.signal, onOutput: () => controller.abort() });
    assert.deepEqual([result.exitCode, result.stderr], [130, "tenantbox: aborted\n"]);
    const alive = "for id in $(cat /tmp/ids); do grep -s '^State:.[RST]' /proc/$id/status; done; true";
    assert.equal((await ok(session, alive)).stdout, "");
  });

  test("a script that kills what runs it is not run again, and its files are kept", async (t) => {
    const { home, session } = await open(t);
    assert.equal((await session.bash("echo once >> log; kill 0")).exitCode, 143);
    const { exitCode, stderr } = await session.bash("echo twice >> log; kill -9 0");
    assert.deepEqual([exitCode, await home.volume.readFile("log")], [137, "once\ntwice\n"]);
    assert.match(stderr, /was killed/);
  });

  test("a call's variables and text are in no process's arguments, and not left behind", async (t) => {
    const { session } = await open(t, { sandbox: { env: { BOTH: "home" } } });
    const search = "cat /proc/[0-9]*/cmdline /tmp/.tenantbox/* 2>/dev/null | grep -c 'only-onc[e]' || true";
    const env = { ONCE: "only-once", BOTH: "call" };
    assert.equal((await ok(session, `echo $BOTH; ${search} # only-once`, { env })).stdout, "call\n0\n");
    assert.equal((await ok(session, `echo $BOTH$ONCE; ${search}`)).stdout, "home\n0\n");
    await assert.rejects(session.bash("true", { env: { "A-B": "" } }), sandboxError("INVALID_ARGUMENT", /A-B/));
  });

  test("state carries past a script's own trap and options, and a broken PATH can be mended", async (t) => {
    const { session } = await open(t, { sandbox: { env: { GIVEN: "1" } } });
    const script =
      "set -euC; trap 'echo bye' EXIT; mkdir gone; cd gone; unset GIVEN; export WAS=$PATH PATH=/none; plain=1";
    assert.equal((await ok(session, script)).stdout, "bye\n");
    const next =
      'echo "$PWD $PATH [$GIVEN$plain]"; PATH=$WAS; cd ..; rmdir gone; mkdir /tmp/d; cd /tmp/d; rmdir /tmp/d';
    assert.equal((await ok(session, next)).stdout, "/workspace/gone /none []\n");
    assert.equal((await ok(session, "pwd; ls")).stdout, "/workspace\n");
    await assert.rejects(session.bash("touch ran", { cwd: "none" }), sandboxError("NOT_FOUND", /cwd/));
  });

  test("a NUL does not hide a script from the check", async (t) => {
    const { session } = await open(t, { workspaceFiles: { ".env": "" } });
    assert.equal((await session.bash("c\0at .e\0nv")).blocked?.category, "credential");
  });

  test("takes a long script, long input and input as a conversation", async (t) => {
    const { session } = await open(t);
    const text = "it's é $x \\\n".repeat(30_000);
    assert.equal((await ok(session, `sha256sum <<'END'\n${text}END`)).stdout.slice(0, 64), sha256(text));
    const stdin = randomBytes(3_000_000);
    await session.writeFile("pushed", "pushed\n");
    assert.equal(
      (await ok(session, "cat pushed; sha256sum", { stdin })).stdout.slice(0, 71),
      `pushed\n${sha256(stdin)}`,
    );
    await ok(session, "true", { stdin });
    let heard = "";
    async function* talk() {
      yield "one\n";
      await until(() => heard === "got one\n");
      yield "two\n";
    }
    const onOutput = ({ text }) => {
      heard += text;
    };
    await ok(session, 'while read -r line; do echo "got $line"; done', { stdin: talk(), onOutput });
    assert.equal(heard, "got one\ngot two\n");
  });

  test("has the agent's files", async (t) => {
    const agent = { soul: "calm", skills: [{ name: "greet", files: { "run.sh": "#!/bin/sh\necho hello\n" } }] };
    const dataDir = scratchFolder();
    const { session } = await open(t, { dataDir, agent });
    assert.equal((await ok(session, "/agent/skills/greet/run.sh; cat /agent/SOUL.md")).stdout, "hello\ncalm");
    await assert.rejects(session.writeFile("/agent/SOUL.md", ""), sandboxError("PERMISSION_DENIED"));
    assert.match((await session.bash("cd /; touch agent/new")).stderr, /Permission denied/);
    const other = await open(t, { dataDir, agent: { agentsMd: "rules" } });
    assert.equal((await ok(other.session, "ls /agent")).stdout, "AGENTS.md\n");
  });
}
