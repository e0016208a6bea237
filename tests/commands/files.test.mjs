// What the file commands do where GNU has no counterpart: guardrails, quotas and limits.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open, run } from "../support.mjs";

const workspaceFiles = { "keep/a.txt": "a\n", "keep/b.tmp": "b\n", "app/.env": "SECRET=1\n", "app/main.js": "main\n" };

for (const command of [
  'rm -r keep "$root"',
  'mv keep "$root" /tmp',
  'find keep "$root" -delete',
  'chmod -R 0 keep "$root"',
]) {
  test(`nothing is touched when a later operand is refused: ${command}`, async (t) => {
    const { session } = await open(t, { workspaceFiles });
    const result = await session.bash(`root=$(echo /workspace/keep/..); ${command}`);
    assert.equal(result.blocked?.category, "destructive");
    assert.equal((await session.bash("cat keep/*")).stdout, "a\nb\n");
  });
}

test("filtered and harmless changes to the whole workspace are ordinary work", async () => {
  const script = `find . -name '*.tmp' -delete && chmod -R u+w . && chown -R user . && ls keep
    ln -s / root && rm -r root && find /tmp -mindepth 1 -delete`;
  const { stdout, stderr, exitCode } = await run(script, { workspaceFiles });
  assert.deepEqual([stdout, stderr, exitCode], ["a.txt\n", "", 0]);
});

test("a recursive copy skips a protected file and goes on", async () => {
  const { stdout, stderr, blocked } = await run("cp -r app copy; echo $?; ls -A copy", { workspaceFiles });
  assert.deepEqual([stdout, blocked], ["1\nmain.js\n", undefined]);
  assert.match(stderr, /app\/\.env.*Permission denied/);
});

test("a move that cannot copy everything leaves its source whole", async () => {
  const { stdout } = await run("mv app /tmp; echo $?; ls -A app", { workspaceFiles });
  assert.equal(stdout, "1\n.env\nmain.js\n");
});

test("a move that does not fit loses neither file", async (t) => {
  const { session } = await open(t, { sandbox: { limits: { volumeBytes: 1 << 20 } } });
  const { stdout, stderr } = await session.bash(`echo old > f; head -c 3000000 /dev/urandom > /tmp/f
    mv /tmp/f f; mv /tmp/f g; cat f; wc -c < /tmp/f; ls -A`);
  assert.equal(stdout, "old\n3000000\nf\n");
  assert.match(stderr, /No space left on device/);
});

test("a deep tree can be walked, drawn and removed", async () => {
  const script = `mkdir -p "$(printf 'd/%.0s' {1..600})"
    find d | wc -l; du d | wc -l; ls -R d | grep -c :; tree d | tail -1; chmod -R u+w d; cp -r d e; rm -r d e; ls`;
  const { stdout, stderr } = await run(script);
  assert.deepEqual([stdout, stderr], ["600\n600\n600\n600 directories, 0 files\n", ""]);
});

test("a block larger than the call's memory streams", async (t) => {
  const { session } = await open(t, { sandbox: { limits: { memoryBytes: 32 << 20 } } });
  assert.equal((await session.bash("dd if=/dev/zero bs=100M count=1 status=none | wc -c")).stdout, "104857600\n");
});

test("find bounds the nesting of its expression", async () => {
  const { stderr } = await run("find . $(printf '( %.0s' {1..5000}) -true");
  assert.match(stderr, /nested too deeply/);
});

const DOUBLING_TREE = "for i in {1..30}; do mkdir $i; ln -s ../$((i+1)) $i/a; ln -s ../$((i+1)) $i/b; done; mkdir 31";

for (const script of [
  "cat /dev/zero > /dev/null",
  "cp /dev/zero /dev/null",
  "dd if=/dev/zero of=/dev/null bs=1",
  "dd if=/dev/zero of=/dev/null skip=1E bs=1",
  "echo a > f; split -en 1000000000000 f",
  `${DOUBLING_TREE}; find -L 1 -false`,
  `${DOUBLING_TREE}; ls -RL 1 > /dev/null`,
  `${DOUBLING_TREE}; du -slL 1`,
]) {
  test(`a timeout ends it: ${script.split("; ").at(-1)}`, async () => {
    assert.equal((await run(script, { timeoutMs: 300 })).exitCode, 124);
  });
}

for (const script of ["stat -c %2000000000s .", "find . -printf %2000000000p"]) {
  test(`a width beyond the call's memory is refused: ${script}`, async () => {
    assert.equal((await run(script)).exitCode, 137);
  });
}
