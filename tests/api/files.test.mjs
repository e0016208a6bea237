import assert from "node:assert/strict";
import { test } from "node:test";
import { open, sandboxError } from "../support.mjs";

test("bytes go in and out unaltered, and folders are created", async (t) => {
  const { session } = await open(t);
  const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 251));
  assert.equal(await session.writeFile("a/b/c.bin", bytes), undefined);
  await session.bash("cat a/b/c.bin > /tmp/copy");
  assert.deepEqual(await session.readFileBytes("/tmp/copy"), bytes);
  await session.writeFile("text", "\ufeffé\0\r\n");
  assert.equal(await session.readFile("text"), "\ufeffé\0\r\n");
});

test("a relative path starts at /workspace wherever the shell is", async (t) => {
  const { session } = await open(t, { workspaceFiles: { f: "top", "d/f": "inner" } });
  await session.bash("cd d");
  assert.equal(await session.readFile("f"), "top");
});

test("each failure has its code", async (t) => {
  const sandbox = { limits: { readFileBytes: 4, writeFileBytes: 4 } };
  const { session } = await open(t, { sandbox, workspaceFiles: { "d/big": "12345", fits: "1234" } });
  assert.equal(await session.readFile("fits"), "1234");
  await assert.rejects(session.readFile("missing"), sandboxError("NOT_FOUND", /\/workspace\/missing/));
  await assert.rejects(session.listFiles("missing"), sandboxError("NOT_FOUND"));
  await assert.rejects(session.readFile("d"), sandboxError("INVALID_ARGUMENT", /Is a directory/));
  await assert.rejects(session.readFile("/dev/zero"), sandboxError("INVALID_ARGUMENT"));
  await assert.rejects(session.readFile("d/big"), sandboxError("TOO_LARGE", /readFileBytes/));
  await assert.rejects(session.writeFile("f", "12345"), sandboxError("TOO_LARGE", /writeFileBytes/));
  await assert.rejects(session.writeFile("/usr/bin/x", ""), sandboxError("PERMISSION_DENIED"));
  await assert.rejects(session.writeFile("f", 5), sandboxError("INVALID_ARGUMENT", /content/));
  await assert.rejects(session.readFile("a\0b"), sandboxError("INVALID_ARGUMENT", /path/));
  await assert.rejects(session.listFiles(".", { deep: 1 }), sandboxError("INVALID_ARGUMENT", /deep/));
});

test("a write over the quota leaves the old content", async (t) => {
  const { session } = await open(t, { sandbox: { limits: { volumeBytes: 100_000 } }, workspaceFiles: { f: "old" } });
  await assert.rejects(session.writeFile("f", "x".repeat(200_000)), sandboxError("QUOTA_EXCEEDED", /volumeBytes/));
  assert.equal(await session.readFile("f"), "old");
});

test("listFiles describes each entry, to a depth, without following links", async (t) => {
  const { session } = await open(t, { workspaceFiles: { "d/e/f": "", z: "12345" } });
  await session.bash("ln -s d link; chmod 600 z; touch -d @1700000000 z");
  const paths = async (...args) => (await session.listFiles(...args)).map(({ path, type }) => `${type} ${path}`);
  assert.deepEqual(await paths(), ["directory /workspace/d", "symlink /workspace/link", "file /workspace/z"]);
  assert.deepEqual(await paths("d", { depth: 2 }), ["directory /workspace/d/e", "file /workspace/d/e/f"]);
  assert.equal((await paths(undefined, { depth: Infinity })).length, 5);
  assert.deepEqual(await session.listFiles("z"), [
    { path: "/workspace/z", name: "z", type: "file", size: 5, mode: 0o600, modifiedAt: 1_700_000_000_000 },
  ]);
});
