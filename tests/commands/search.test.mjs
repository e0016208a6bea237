// What grep, rg and sed do where GNU has no counterpart: guardrails and limits.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open, run } from "../support.mjs";

const workspaceFiles = { "app/.env": "KEY=secret\n", "app/main.js": "KEY\n" };
const LETTERS = "letters() { head -c $1 /dev/zero | tr '\\0' a; echo; }";

for (const command of ["grep -r KEY app", "rg --hidden KEY app"]) {
  test(`a walk reports a protected file and goes on: ${command}`, async () => {
    const { stdout, stderr, blocked } = await run(command, { workspaceFiles });
    assert.deepEqual([stdout, blocked], ["app/main.js:KEY\n", undefined]);
    assert.match(stderr, /app\/\.env: Permission denied/);
  });
}

for (const command of [
  'grep KEY "$f"',
  'grep -f "$f" /dev/null',
  'rg KEY "$f"',
  'echo | sed "r $f"',
  'echo | sed "R $f"',
]) {
  test(`a protected file that is named is not read: ${command}`, async () => {
    const { stdout, stderr, blocked } = await run(`f=$(echo app/.e*); ${command}`, { workspaceFiles });
    assert.ok(blocked);
    assert.doesNotMatch(stdout + stderr, /secret/);
  });
}

for (const command of [
  "letters 5000 | grep -cE '(a*)*b'",
  "letters 5000 | grep -cE '(a|aa)+[bc]'",
  "letters 300 | grep -cP '^(a+)+\\d'",
  "letters 300 | sed -nE 's/(a*)(a*)(a*)(a*)(a*)(a*)[bc]/x/p' | wc -l",
  "[[ $(letters 5000) == *a*a*a*a*a*a*a*b ]] || echo 0",
  "shopt -s extglob\n[[ $(letters 100) == *(a|aa)*(*(a))b ]] || echo 0",
]) {
  test(`nested repetition takes no exponential time: ${command}`, async () => {
    assert.equal((await run(`${LETTERS}\n${command}`, { timeoutMs: 20_000 })).stdout, "0\n");
  });
}

for (const command of [
  "echo | sed ':a;ba'",
  "letters 200 | grep -E '(a*)*(a*)*\\1\\2[bc]'",
  "letters 200 | grep -P '(?=(a+)+\\d)'",
  "grep a /dev/zero",
  "yes | rg n",
]) {
  test(`a timeout ends it: ${command}`, async () => {
    assert.equal((await run(`${LETTERS}; ${command}`, { timeoutMs: 300 })).exitCode, 124);
  });
}

for (const command of [
  "echo a | sed ':a;h;G;ba'",
  "letters 100000 | sed 's/.*/&&&&&&&&&&/;s/.*/&&&&&&&&&&/;s/.*/&&&&&&&&&&/;s/.*/&&&&&&&&&&/'",
  'letters 100000 | rg -r "$(letters 100000)" a',
  "grep -a a /dev/zero",
  "echo a | grep -P '(?R)'",
]) {
  test(`the memory limit ends it: ${command}`, async (t) => {
    const { session } = await open(t, { sandbox: { limits: { memoryBytes: 32 << 20 } } });
    assert.equal((await session.bash(`${LETTERS}; ${command}`)).exitCode, 137);
  });
}

for (const pattern of ["'((a{99}b){999}c){999}'", "$(printf '(%.0s' {1..5000})", "a$(printf '?%.0s' {1..5000})"]) {
  test(`a regex that is too large is refused: ${pattern}`, async () => {
    const { stderr, exitCode } = await run(`grep -E "$(echo ${pattern})" /dev/null`);
    assert.deepEqual([stderr, exitCode], ["grep: Regular expression too big\n", 2]);
  });
}

test("the deepest regex that is allowed can be matched", async () => {
  const script = `p=$(printf '(b|%.0s' {1..74})a$(printf 'c)?%.0s' {1..74}); seq 5000 | grep -cE "$p"`;
  assert.equal((await run(script)).stdout, "5000\n");
});

test("an edit in place that is stopped leaves the file as it was, and nothing else", async (t) => {
  const { session } = await open(t, { workspaceFiles: { f: "a\nb\n" } });
  assert.equal((await session.bash("sed -i 's/a/x/;2{:a;ba}' f", { timeoutMs: 200 })).exitCode, 124);
  assert.equal((await session.bash("ls; cat f")).stdout, "f\na\nb\n");
});

test("an edit in place that does not fit leaves the file as it was", async (t) => {
  const { session } = await open(t, { sandbox: { limits: { volumeBytes: 1 << 20 } } });
  const { stdout, stderr } = await session.bash("seq 100000 > f; sed -i 'p;p' f; echo $?; ls; wc -l < f");
  assert.equal(stdout, "4\nf\n100000\n");
  assert.match(stderr, /No space left on device/);
});
