// What awk does with programs that would exhaust the host, and with features that it lacks.
import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../support.mjs";

const sandbox = { limits: { memoryBytes: 64 << 20 } };
const runProgram = (program, options) => run("awk -f program", { workspaceFiles: { program }, ...options });

const ENDLESS = {
  "an empty loop": "BEGIN { for (;;); }",
  "a search through operands": "BEGIN { ARGC = 2^60 } 1",
  "a command that never ends": 'BEGIN { system("sleep 1000") }',
  "a coprocess that never answers": 'BEGIN { "cat" |& getline }',
  "a sort whose comparison never returns": 'function f() { while (1); } BEGIN { a[1]; a[2]; asort(a, b, "f") }',
};

for (const [name, program] of Object.entries(ENDLESS)) {
  test(`${name} times out`, async () => {
    assert.equal((await runProgram(program, { timeoutMs: 200 })).exitCode, 124);
  });
}

const GREEDY = {
  "a doubling string": 'BEGIN { s = "x"; while (1) s = s s }',
  "a growing array": 'BEGIN { s = sprintf("%9999s", ""); while (1) a[i++ s] }',
  "a huge width": 'BEGIN { printf "%*d", 2^62, 1 }',
  "a huge precision": 'BEGIN { OFMT = "%.99999999999f"; print 0.5 }',
  "a huge field number": "BEGIN { $(2^62) = 1 }",
  "a huge field count": "BEGIN { NF = 2^64 }",
  "a squaring substitution": 'BEGIN { s = sprintf("%99999s", ""); gsub(/ /, s, s) }',
  "a record with no end": 'BEGIN { getline < "/dev/zero" }',
  "endless recursion": "function f() { f() } BEGIN { f() }",
  "endless recursion through a sort": 'function f() { asort(a, b, "f") } BEGIN { a[1]; a[2]; f() }',
};

for (const [name, program] of Object.entries(GREEDY)) {
  test(`${name} is stopped`, async () => {
    assert.equal((await runProgram(program, { sandbox })).exitCode, 137);
  });
}

test("a program that is too deep is refused", async () => {
  const deep = ["(", "{", "$", "!", "a[", "1+", "x=", "getline $", "if (1) "].map((piece) => piece.repeat(20_000));
  for (const body of [...deep, `a${"[1]".repeat(20_000)}`]) {
    const { exitCode, stderr } = await runProgram(`BEGIN { ${body} }`);
    assert.equal(exitCode, 1);
    assert.match(stderr, /nested too deeply|too many operators/);
  }
});

test("a program just within the limits runs", async () => {
  const program = `BEGIN { print ${"(".repeat(900)}${"1+".repeat(2900)}1${")".repeat(900)}; a${"[1]".repeat(2900)} }`;
  assert.equal((await runProgram(program)).stdout, "2901\n");
});

test("deeply nested arrays are freed", async () => {
  const program = 'function f(a, n) { if (n) f(a[1], n - 1) } BEGIN { f(a, 5000); delete a; print "freed" }';
  assert.equal((await runProgram(program)).stdout, "freed\n");
});

test("commands from awk meet the guardrails", async () => {
  const { stdout, exitCode } = await runProgram('BEGIN { system("rm -rf " "/"); print "went on" }');
  assert.deepEqual({ stdout, exitCode }, { stdout: "", exitCode: 126 });
});

test("a missing feature is named", async () => {
  assert.match((await run("awk -M 1")).stderr, /invalid option -- 'M'/);
  assert.match((await runProgram('@load "filefuncs"')).stderr, /@load is not supported/);
  assert.match((await runProgram('BEGIN { SYMTAB["x"] }')).stderr, /SYMTAB is not supported/);
});
