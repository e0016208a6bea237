// What the shell does where bash has no limit, or has something that a sandbox cannot.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open, run } from "../support.mjs";

const MIB = 1024 * 1024;

const endless = {
  "a loop": "while :; do :; done",
  "an arithmetic loop": "for ((;;)); do ((i++)); done",
  "a loop in a substitution": "x=$(while :; do :; done)",
  "a background job": "while :; do :; done &",
  "a pipeline": "while :; do echo y; done | while read -r line; do :; done",
  "a read that nothing answers": 'coproc cat; read -r <&"$COPROC"',
  "a loop that ignores signals": "trap '' TERM INT; while :; do kill $$; done",
  "a job that restarts itself": 'again() { "$next" & }; next=again; again',
  "an expression that doubles": 'a0=1; for i in {1..60}; do declare "a$i=a$((i-1))+a$((i-1))"; done; echo $((a60))',
  "aliases that double": `shopt -s expand_aliases; alias a0=''; for i in {1..60}; do alias "a$i=a$((i-1)) a$((i-1))"; done\na60`,
  "brace groups that never close": "printf -v w '{a,%.0s' {1..200000}; while :; do eval \": $w}\"; done",
};

for (const [name, script] of Object.entries(endless)) {
  test(`${name} ends at the timeout, and the session goes on`, async (t) => {
    const { session } = await open(t);
    const result = await session.bash(`echo before\n${script}`, { timeoutMs: 300 });
    assert.deepEqual([result.exitCode, result.timedOut, result.stdout], [124, true, "before\n"]);
    assert.equal((await session.bash("echo after")).stdout, "after\n");
  });
}

const greedy = {
  "a string that doubles": "x=y; while :; do x=$x$x; done",
  "an append that doubles": "x=y; while :; do x+=$x; done",
  "an array that doubles": 'printf -v a %9999s; while :; do a=("${a[@]}" "${a[@]}"); done',
  "arguments that double": 'printf -v a %9999s; set -- "$a"; while :; do set -- "$@" "$@"; done',
  "a huge sequence": "echo {1..99999999999}",
  "a product of braces": "echo {1..999}{1..999}{1..999}{1..999}",
  "a huge width": "printf %99999999999s x",
  "a huge precision": "printf %.99999999999f 1",
  "an endless substitution": "x=$(yes)",
  "an endless line": "tr '\\0' x < /dev/zero | read -r line",
  "a replacement that squares": 'printf -v x %99999s; x=${x// /"$x"}',
  "a quoting that quadruples": `x=\\'; while :; do x=\${x@Q}; done`,
  "an eval of itself": 'x=\'eval "$x"\'; eval "$x"',
  "a script that runs itself": "echo 'bash self' > self; bash self",
};

for (const [name, script] of Object.entries(greedy)) {
  test(`${name} ends with 137`, async () => {
    const result = await run(script, { sandbox: { limits: { memoryBytes: 16 * MIB } } });
    assert.equal(result.exitCode, 137, result.stderr);
    assert.match(result.stderr, /memory|deep/);
  });
}

test("endless recursion is an error that abandons its line", async () => {
  const result = await run("f() { f; }; f; echo same line\necho next $?");
  assert.equal(result.stdout, "next 1\n");
  assert.match(result.stderr, /f: maximum function nesting level exceeded \(10000\)/);
});

const nestings = {
  subshells: ["( ", ":", " )"],
  groups: ["{ ", ":", "; }"],
  substitutions: ["echo $(", ":", ")"],
  quotes: ['echo "${x:-', "y", '}"'],
  "arithmetic expansions": ["$((", "1", "))"],
  subscripts: ["${a[", "1", "]}"],
};

for (const [name, [opener, core, closer]] of Object.entries(nestings)) {
  test(`100,000 nested ${name} are a syntax error`, async () => {
    const result = await run(opener.repeat(100_000) + core + closer.repeat(100_000));
    assert.equal(result.exitCode, 2);
    assert.match(result.stderr, /nested more than 400 levels deep/);
  });
}

test("long chains are not nesting", async () => {
  const script = `echo $((0${"+1".repeat(20_000)})); ${"true && ".repeat(20_000)} [[ ${"a && ".repeat(20_000)} a ]] && echo end`;
  assert.equal((await run(script)).stdout, "20000\nend\n");
});

test("too many jobs at once fail as fork does, and short ones do not pile up", async () => {
  const crowded = await run("trap 'kill $(jobs -p)' EXIT; for i in {1..600}; do sleep 20 & done");
  assert.equal(crowded.exitCode, 254);
  assert.match(crowded.stderr, /fork: Resource temporarily unavailable/);
  assert.equal((await run("for i in {1..2000}; do echo & done | wc -l")).stdout, "2000\n");
});

test("a call that is stopped inside a function leaves no locals behind", async (t) => {
  const { session } = await open(t);
  await session.bash("v=global; f() { local v=inner; while :; do :; done; }; v=prefix f", { timeoutMs: 100 });
  assert.equal((await session.bash("echo $v")).stdout, "global\n");
});

test("an option that is not implemented is refused by name", async () => {
  for (const [script, name] of [
    ["set -k", "keyword"],
    ["shopt -s compat42", "compat42"],
  ]) {
    const result = await run(script);
    assert.equal(result.exitCode, 2);
    assert.match(result.stderr, new RegExp(`${name}: this option is not supported`));
  }
});

test("a well-known program that is missing is said to be so", async () => {
  const result = await run("git status");
  assert.equal(result.exitCode, 127);
  assert.match(result.stderr, /^bash: line 1: git: command not found\n.*this sandbox has no git/);
});

test("an exported function cannot smuggle a command in", async () => {
  const result = await run("env 'BASH_FUNC_f%%=() { :; }; echo smuggled' bash -c 'type -t f; echo done'");
  assert.equal(result.stdout, "done\n");
});
