// Seeded random regexes and globs must match what they do in GNU's tools.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hasRealBash, runOnRealBash } from "../gnu/real-bash.mjs";
import { run } from "../support.mjs";

const SEED = Number(process.env.TENANTBOX_SEED ?? 1);
const PATTERNS = 120;
const SEPARATOR = "==\n";

let state = SEED;
function below(limit) {
  state = (state * 48271) % 2147483647;
  return state % limit;
}
const pick = (choices) => choices[below(choices.length)];
const some = (most, make, joint = "") => Array.from({ length: 1 + below(most) }, make).join(joint);
const word = () => some(9, () => pick(["a", "a", "b", "b", "c", "A", "é", " ", "1"]));

/** An extended regex. Only what cannot be empty is repeated, where GNU's two matchers agree with each other. */
function regex(repeats, depth = 0) {
  const atom = () =>
    depth < 2 && below(5) === 0
      ? `(${some(3, () => pick(["a", "b", "c"]) + regex(repeats, depth + 1), "|")})`
      : pick(["a", "b", "ab", "é", ".", "[ab]", "[^a]", "[[:alpha:]]", "\\w", " "]);
  const body = some(3, () => atom() + pick(["", "", "", ...repeats]));
  return depth > 0 ? body : pick(["", "", "", "^", "\\b"]) + body + pick(["", "", "", "$"]);
}

function glob(depth = 0) {
  const group = () => `${pick([..."?*+@"])}(${some(2, () => pick(["a", "b"]) + glob(depth + 1), "|")})`;
  const simple = ["a", "b", "é", "?", "[ab]", "[!a]", "[[:upper:]]", "[a-c]"];
  return some(3, () => (depth < 1 && below(4) === 0 ? `c${group()}` : pick(below(3) ? simple : ["*"])));
}

const POSIX_REPEATS = ["*", "+", "?", "{2}", "{1,2}"];
const extended = () => regex(POSIX_REPEATS);
const basic = () => extended().replace(/[(){}|+?]/g, "\\$&");

const COMMANDS = {
  "grep -E": () => `grep -nE${pick(["o", "", "i", "x"])} '${extended()}' short`,
  "grep, on enough text for the DFA": () => `grep -c${pick(["", "i", "v"])} '${basic()}' long`,
  "grep -P": () => `grep -noP '${regex([...POSIX_REPEATS, "*?", "+?", "*+"])}' short`,
  "grep -o, on enough text to skip by literals": () => `grep -noE '${extended()}' long | tail -n 60`,
  "grep -P with a lookbehind": () => `grep -noP '(?<=${pick(["a", "ab", "é", " a"])})${extended()}' long | tail -n 60`,
  "sed s///": () => `sed 's/${basic()}/<&>/' short`,
  globs: () =>
    `p='${glob()}'; for w in "\${words[@]}"; do
      [[ $w == $p ]]; echo "$?|\${w#$p}|\${w##$p}|\${w%$p}|\${w%%$p}|\${w/$p/-}"
    done`,
};

for (const [name, command] of Object.entries(COMMANDS)) {
  test(`${name} agrees with GNU (seed ${SEED})`, { skip: !hasRealBash() && "needs GNU bash 5.2" }, async () => {
    const commands = Array.from({ length: PATTERNS }, command);
    const setUp = `shopt -s extglob; words=(${Array.from({ length: 20 }, () => `'${word()}'`).join(" ")})
      printf '%s\\n' "\${words[@]}" > short; for _ in {1..100}; do printf '%s\\n' "\${words[@]}"; done > long\n`;
    const script = setUp + commands.map((line) => `${line} 2>&1; echo ==\n`).join("");
    const expected = runOnRealBash(script).stdout.split(SEPARATOR);
    const actual = (await run(script)).stdout.split(SEPARATOR);
    for (const [index, line] of commands.entries()) assert.equal(actual[index], expected[index], line);
  });
}
