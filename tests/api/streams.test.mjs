// A script's stdin as a stream, its output as bytes, and the session's directory.
import assert from "node:assert/strict";
import { PassThrough, Readable } from "node:stream";
import { test } from "node:test";
import { open, run, sandboxError } from "../support.mjs";

test("stdin may be a stream of text and bytes", async () => {
  const stdin = Readable.from(["one\n", "", Buffer.from("two\n")]);
  assert.equal((await run("tr a-z A-Z", { stdin })).stdout, "ONE\nTWO\n");
});

test("a script can answer each line as it comes, and need not wait for the end", async () => {
  const stdin = new PassThrough();
  const onOutput = ({ text }) => stdin.write(text);
  const { stdout } = await run("echo 1; read a; echo $((a + 1)); read b; echo $((b + 1))", { stdin, onOutput });
  assert.equal(stdout, "1\n2\n3\n");
});

test("an endless stream is read no faster than the script reads, and is closed", async () => {
  let [pieces, close] = [0, () => {}];
  const closed = new Promise((resolve) => (close = resolve));
  async function* endless() {
    try {
      for (; ; pieces++) yield "line\n".repeat(10_000);
    } finally {
      close();
    }
  }
  assert.equal((await run("sleep 0.2; head -1", { stdin: endless() })).stdout, "line\n");
  await closed;
  assert.ok(pieces < 10);
});

test("a stream that stays silent ends at the timeout", async () => {
  assert.equal((await run("cat", { stdin: new PassThrough(), timeoutMs: 50 })).exitCode, 124);
});

test("a stream that fails aborts the script, and rejects the call", async (t) => {
  const { session } = await open(t);
  async function* failing() {
    yield "part";
    throw new Error("the upload broke");
  }
  await assert.rejects(session.bash("cat > new && mv new whole", { stdin: failing() }), /the upload broke/);
  await assert.rejects(session.readFile("whole"), sandboxError("NOT_FOUND"));
  await assert.rejects(session.bash("cat", { stdin: Readable.from([7]) }), sandboxError("INVALID_ARGUMENT", /piece/));
});

test("onOutputBytes gets the bytes undecoded, redacted and cut", async () => {
  const bytesOf = async (script, sandbox) => {
    const chunks = [];
    await run(script, { sandbox, onOutputBytes: ({ bytes }) => chunks.push(bytes) });
    return Buffer.concat(chunks).toString("latin1");
  };
  const script = String.raw`printf '\xff\0made-up'; printf -- '-secret\xe2'`;
  assert.equal(await bytesOf(script, { secrets: ["made-up-secret"] }), "\xff\0***REDACTED***\xe2");
  assert.equal(await bytesOf("seq 100", { limits: { outputBytes: 5 } }), "1\n2\n3");
  await assert.rejects(run("", { onOutput() {}, onOutputBytes() {} }), sandboxError("INVALID_ARGUMENT", /not both/));
});

test("cwd follows the calls already made, and leaves no record", async (t) => {
  const { home, session } = await open(t);
  assert.equal(await session.cwd(), "/workspace");
  session.bash("cd /tmp");
  assert.equal(await session.cwd(), "/tmp");
  assert.equal((await home.audit.list()).length, 1);
});
