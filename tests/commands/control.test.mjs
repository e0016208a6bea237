// What the control commands do that GNU's cannot be asked about.
import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../support.mjs";

test("the sandbox describes itself, not its host", async () => {
  const { stdout } = await run("whoami; id; groups; hostname; arch; nproc; uname -a; unset TZ; date +%Z");
  assert.deepEqual(stdout.split("\n"), [
    "user",
    "uid=1000(user) gid=1000(user) groups=1000(user)",
    "user",
    "sandbox",
    "x86_64",
    "1",
    "Linux sandbox 6.1.0-tenantbox #1 SMP x86_64 GNU/Linux",
    "UTC",
    "",
  ]);
});

test("uuidgen gives a new random UUID each time", async () => {
  const [first, second] = (await run("uuidgen; uuidgen")).stdout.split("\n");
  assert.match(first, /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  assert.notEqual(first, second);
});

test("cal lays out a month and a year", async () => {
  const { stdout } = await run("cal 2 2024 | sed 's/ *$//' | head -3; cal -m feb 2024 | sed -n 2p; cal 2024 | wc -l");
  assert.equal(stdout, "    February 2024\nSu Mo Tu We Th Fr Sa\n             1  2  3\nMo Tu We Th Fr Sa Su\n34\n");
});

for (const script of [
  "sleep infinity",
  "timeout 100 sleep 100",
  "yes | xargs -P0 -n1 true",
  "A='-S${A}' env -S '${A}'",
]) {
  test(`the call's time limit ends: ${script}`, async () => {
    assert.equal((await run(script, { timeoutMs: 200 })).exitCode, 124);
  });
}

test("a huge width or an endless item exhausts nothing", async () => {
  const { stdout, stderr } = await run("date +%99999999999999999999Y | wc -c; tr '\\0' a </dev/zero | xargs");
  assert.equal(stdout, "1\n");
  assert.equal(stderr, "xargs: argument line too long\n");
});
