import assert from "node:assert/strict";
import { test } from "node:test";
import { open, run } from "../support.mjs";

const ENDLESS = [
  "yes > /dev/null",
  "seq inf > /dev/null",
  "seq -f %g 1 1e-30 2 > /dev/null",
  "touch log; tail -f log",
  "tail -c 5 /dev/zero",
  "wc /dev/zero",
  "tr -d '\\0' < /dev/zero",
  "tr '[a*99999999999999]' b < /dev/null",
  "shuf -r -e a > /dev/null",
  "fold /dev/zero > /dev/null",
  "strings /dev/zero",
  "printf '\\t\\t\\t\\t' | expand -t 4000000000 > /dev/null",
  "echo a | pr -l 2000000000 -o 2000000000 > /dev/null",
  "factor 170141183460469230726339751698713544131",
];

for (const script of ENDLESS) {
  test(`stops at the timeout: ${script}`, async () => {
    assert.equal((await run(script, { timeoutMs: 100 })).exitCode, 124);
  });
}

const GREEDY = [
  "seq -f %0100g inf | sort",
  "yes | tac",
  "yes | shuf",
  "yes | column -t",
  "tail /dev/zero",
  "head -n -1 /dev/zero",
  "cut -f1 /dev/zero",
  "dos2unix < /dev/zero",
  "shuf -i 1-99999999999999",
  "seq -f %.999999999f 1",
  "numfmt --padding=999999999999 1",
  "echo a | nl -w 2000000000",
];

for (const script of GREEDY) {
  test(`stops at the memory limit: ${script}`, async (t) => {
    const { session } = await open(t, { sandbox: { limits: { memoryBytes: 16 << 20 } } });
    assert.equal((await session.bash(script)).exitCode, 137);
  });
}

test("a sort that is stopped leaves its output file alone", async () => {
  const { stdout } = await run("seq 400000 > f; timeout 0.005 sort -R -o f f; echo $?; tail -n 1 f");
  assert.equal(stdout, "124\n400000\n");
});

test("unix2dos keeps the file when there is no room for the result", async (t) => {
  const { session } = await open(t, { sandbox: { limits: { volumeBytes: 1 << 20 } } });
  const { stdout } = await session.bash("yes '' | head -c 700000 > f; unix2dos f; echo $?; ls; wc -c < f");
  assert.equal(stdout, "1\nf\n700000\n");
});

test("factor refuses what it cannot hold", async () => {
  const { stderr, exitCode } = await run("factor 340282366920938463463374607431768211456");
  assert.match(stderr, /is too large/);
  assert.equal(exitCode, 1);
});

const SMALL_MEMORY = { sandbox: { limits: { memoryBytes: 16 << 20 } } };

for (const options of ["", "-r", "-u", "-n -k2", "-s -k1,1", "-ru -k1,1", "-k1,1f -k2nr"]) {
  test(`sort ${options} gives the same in batches as in one piece`, async () => {
    const script = `seq 70000 | awk '{ print ($1 % 3 ? "k" : "K") $1 * 7919 % 101, $1 * 31 % 9973 }' | sort ${options} | md5sum`;
    const [batched, whole] = [await run(script, SMALL_MEMORY), await run(script)];
    assert.deepEqual([batched.stdout, batched.stderr], [whole.stdout, ""]);
  });
}

test("sort takes an input of three quarters of the call's memory", async () => {
  const { stdout } = await run("seq 1700000 > f; wc -c < f; sort -rn -o f f; sed -n '1p;$p' f", SMALL_MEMORY);
  assert.equal(stdout, "12488896\n1700000\n1\n");
});

for (const command of [
  "tac f",
  "cut -d 1 -f 2 f",
  "uniq -c f",
  "nl f",
  "tr 1 2 < f",
  "head -n -1 f",
  "cat f | tail -n 2",
  "paste f f",
  "sed s/1/2/ f",
  "grep -v 111 f",
  "cp f g; diff f g",
]) {
  test(`it streams a file larger than the call's memory: ${command}`, async () => {
    const script = `seq -s , 1000 1099 > row; seq -f "%g $(< row)" 40000 > f; { ${command}; } > /dev/null`;
    const { exitCode, stderr } = await run(script, SMALL_MEMORY);
    assert.equal(exitCode, 0, stderr);
  });
}
