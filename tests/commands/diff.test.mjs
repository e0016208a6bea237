// What diff, cmp and patch do with input that would exhaust the host, and with features that they lack.
import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../support.mjs";

test("a costly comparison times out", async () => {
  const lines = (step) => Array.from({ length: 200_000 }, (_, index) => `${(index * step) % 100_003}\n`).join("");
  const workspaceFiles = { old: lines(7919), new: lines(104_729) };
  assert.equal((await run("diff -d old new", { workspaceFiles, timeoutMs: 1500 })).exitCode, 124);
});

test("endless input is stopped", async () => {
  const sandbox = { limits: { memoryBytes: 64 << 20 } };
  assert.equal((await run("diff /dev/zero /dev/null", { sandbox })).exitCode, 137);
  assert.equal((await run("patch < /dev/zero", { sandbox })).exitCode, 137);
  assert.equal((await run("cmp /dev/zero - < /dev/zero", { timeoutMs: 200 })).exitCode, 124);
});

test("huge line numbers in a patch cost nothing", async () => {
  const workspaceFiles = { f: "a\n", p: "--- f\n+++ f\n@@ -4000000000 +4000000000 @@\n-a\n+b\n" };
  assert.equal((await run("patch -s < p && cat f", { workspaceFiles })).stdout, "b\n");
});

test("a patch cannot write through a link that leaves its directory", async () => {
  const workspaceFiles = { p: "--- /dev/null\n+++ out/new\n@@ -0,0 +1 @@\n+x\n" };
  const { stdout } = await run("ln -s /tmp out; patch -p0 < p > /dev/null; echo $?; ls /tmp", { workspaceFiles });
  assert.equal(stdout, "1\n");
});

test("a missing feature is named", async () => {
  const workspaceFiles = { p: "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+x\n" };
  assert.match((await run("patch -p1 < p", { workspaceFiles })).stdout, /git diffs of links are not supported/);
  assert.match((await run("patch --merge")).stderr, /unrecognized option '--merge'/);
});
