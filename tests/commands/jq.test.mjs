// What real jq and yq cannot show: limits, runaways and the places where we differ on purpose.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open, run } from "../support.mjs";

const SMALL_MEMORY = { sandbox: { limits: { memoryBytes: 64 << 20 } } };
const DOUBLED = "reduce range(100) as $i (0; [., .])";
const DEEP = "reduce range(100000) as $i ([]; [.])";

async function stdoutOf(script, options) {
  const { stdout, stderr, exitCode } = await run(script, options);
  assert.equal(exitCode, 0, stderr);
  return stdout;
}

for (const filter of [
  "def f: f; f",
  "last(repeat(1))",
  "until(false; .)",
  "range(infinite) | empty",
  "try (def f: try f catch f; 0 | until(false; .)) catch 1",
  `${DOUBLED} | .. | empty`,
  `(${DOUBLED}) == (${DOUBLED})`,
  `${DOUBLED} | contains(.), . < .`,
  '"a" * 40 | test("^(a|a)*\\\\1$(?<=b)")',
]) {
  test(`the timeout stops ${filter}`, async () => {
    assert.equal((await run(`jq -n '${filter}'`, { timeoutMs: 200 })).exitCode, 124);
  });
}

for (const script of [
  `jq -n '"x" * 1e9'`,
  "jq -n '.[500000000] = 1'",
  "jq -n '[range(infinite)]'",
  `jq -n '"x" | until(false; . + .)'`,
  "jq -n '[1] | until(false; . + .)'",
  `jq -n '"x" * 3e7 | explode'`,
  `jq -n 'reduce range(100) as $i ("x" * 1e5; [., .]) | tojson'`,
  "jq -n 'def f: 1 + f; f'",
  "jq -n 'def f: (f, 1) | 2; f'",
  "jq -R . /dev/zero",
  "yes 1 | jq -s .",
]) {
  test(`the memory limit stops ${script}`, async (t) => {
    const { session } = await open(t, SMALL_MEMORY);
    assert.equal((await session.bash(script)).exitCode, 137);
  });
}

test("deep values can be built, printed, walked and dropped", async () => {
  const filter = `${DEEP} | (tojson | length), ([..] | length), flatten, (try (. == [.]) catch .)`;
  assert.equal(await stdoutOf(`jq -nc '${filter}'`), '20021\n100001\n[]\n"Equality check too deep"\n');
  assert.equal(await stdoutOf("jq -n 'reduce range(100000) as $i (0; {a: [., .]}) | length'"), "1\n");
});

test("long chains of closures and long paths are dropped", async () => {
  const closures = "def f(g): if . < 200000 then . + 1 | f(g | g) end; 0 | f(.)";
  assert.equal(await stdoutOf(`jq -n '${closures}'`), "200000\n");
  assert.equal(await stdoutOf("jq -n 'path(reduce range(200000) as $i (.; .a)) | length'"), "200000\n");
});

test("a filter may be deep or long", async () => {
  const workspaceFiles = {
    "deep.jq": `${"(".repeat(5000)}1${")".repeat(5000)}`,
    "long.jq": `0${"+1".repeat(5000)}`,
    "digits.jq": `1${"0".repeat(70000)} | tojson | length`,
  };
  const script = "for name in deep long digits; do jq -n -f $name.jq; done";
  assert.equal(await stdoutOf(script, { workspaceFiles }), "1\n5000\n70001\n");
});

test("loops need no stack", async (t) => {
  const { session } = await open(t, SMALL_MEMORY);
  const loops = [
    "until(. == 500000; . + 1)",
    "last(while(. <= 500000; . + 1))",
    "last(limit(500001; recurse(. + 1)))",
    "last(limit(500000; repeat(500000)))",
    "def f($n): if $n < 500000 then f($n + 1) else $n end; f(0)",
  ];
  for (const loop of loops) assert.equal((await session.bash(`jq -n '0 | ${loop}'`)).stdout, "500000\n", loop);
});

test("a fold changes its state in place", async () => {
  const updates = [
    "[]; . + [$i]",
    '{}; .["k\\($i)"] += 1',
    '{}; . + {"k\\($i)": 1}',
    "{}; .list += [$i]",
    "{}; .list |= . + [$i]",
    "[]; setpath([$i]; 1)",
  ];
  for (const update of updates) {
    const script = `jq -n 'reduce range(100000) as $i (${update}) | .list? // . | length'`;
    assert.equal(await stdoutOf(script, { timeoutMs: 20_000 }), "100000\n", update);
  }
});

test("a module that imports itself is an error", async () => {
  const { exitCode, stderr } = await run(`jq -n 'include "a"; 1'`, { workspaceFiles: { "a.jq": 'include "a";' } });
  assert.equal(exitCode, 3);
  assert.match(stderr, /circular import/);
});

test("yq expands aliases only as far as the limits allow", async (t) => {
  const levels = Array.from({ length: 40 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`);
  const bomb = [`a0: &a0 ${"x".repeat(10_000)}`, ...levels, ""].join("\n");
  const { session } = await open(t, { ...SMALL_MEMORY, workspaceFiles: { "bomb.yaml": bomb } });
  assert.equal((await session.bash("yq . bomb.yaml")).stdout, bomb);

  for (const script of ["yq .a40", "yq -o=json", "yq -o=props", "yq 'explode(.)'"]) {
    assert.ok([124, 137].includes((await session.bash(`${script} bomb.yaml`, { timeoutMs: 500 })).exitCode), script);
  }
});

test("yq updates many places in linear time", async () => {
  const workspaceFiles = { "f.yaml": "- n: 1 # one\n".repeat(20_000) };
  const script = `yq '.[].n |= . + 1 | ... comments=""' f.yaml | uniq -c`;
  assert.equal(await stdoutOf(script, { workspaceFiles, timeoutMs: 20_000 }), "  20000 - n: 2\n");
});

test("yq refuses YAML that nests too deeply", async () => {
  const chain = Array.from({ length: 2000 }, (_, level) => `- &a${level + 1} [*a${level}]`).join("\n");
  for (const text of ["[".repeat(100_000), "- ".repeat(100_000), `- &a0 x\n${chain}`, "&a [*a]"]) {
    const { exitCode, stderr } = await run("yq length f.yaml", { workspaceFiles: { "f.yaml": text } });
    assert.equal(exitCode, 1);
    assert.match(stderr, /^Error: bad file 'f.yaml'/);
  }
});

test("yq keeps merge keys, and writes out an alias whose anchor is not in the output", async () => {
  const workspaceFiles = { "f.yaml": "a: &a\n  x: 1\nb:\n  <<: *a # shared\n  y: 2\nc: *a\n" };
  const edited = await stdoutOf("yq '.b.x = 5' f.yaml", { workspaceFiles });
  assert.equal(edited, "a: &a\n  x: 1\nb:\n  <<: *a # shared\n  x: 5\n  y: 2\nc: *a\n");
  assert.equal(await stdoutOf("yq 'del(.a)' f.yaml", { workspaceFiles }), "b:\n  x: 1\n  y: 2\nc:\n  x: 1\n");
});

test("yq takes jq's language with the flags of the Python yq", async () => {
  const workspaceFiles = { "f.yaml": "items:\n  - {n: a, v: 1}\n  - {n: b, v: 0x10}\n" };
  assert.equal(await stdoutOf("yq -c '.items[] | .n, .v' f.yaml", { workspaceFiles }), '"a"\n1\n"b"\n16\n');
  const script = "yq -y --arg n b '.items[] | select(.n == $n) | {v, kind: (.v | type)}' f.yaml";
  assert.equal(await stdoutOf(script, { workspaceFiles }), "v: 16\nkind: number\n");
});

test("yq names a format that it lacks", async () => {
  const { exitCode, stderr } = await run("yq . f.toml", { workspaceFiles: { "f.toml": "a = 1\n" } });
  assert.equal(exitCode, 1);
  assert.match(stderr, /format 'toml' is not supported/);
});
