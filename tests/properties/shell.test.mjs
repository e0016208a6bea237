// Random words and expressions, on which the shell must agree with real bash. TENANTBOX_SEED picks others.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hasRealBash, runOnRealBash } from "../gnu/real-bash.mjs";
import { run } from "../support.mjs";
import { seeded } from "./random.mjs";

const SEED = Number(process.env.TENANTBOX_SEED ?? 1);
const needsBash = { skip: !hasRealBash() && "needs GNU bash 5.2, which .ci/run has" };

/** Each line prints one line, so that a difference names the line that made it. */
async function assertAgreement(prologue, lines) {
  const script = `${prologue}\nexec 2>/dev/null\n${lines.map((line) => `${line}\necho " $?"\n`).join("")}`;
  const ours = (await run(script)).stdout.split("\n");
  const theirs = runOnRealBash(script).stdout.split("\n");
  assert.equal(theirs.length, lines.length + 1);
  const differences = lines.map((line, index) => ({ line, ours: ours[index], bash: theirs[index] }));
  assert.deepEqual(differences.filter(({ ours, bash }) => ours !== bash).slice(0, 8), []);
}

function byteStrings(count) {
  const { below, pick, several } = seeded(SEED);
  const piece = () =>
    below(4) ? Buffer.from(pick([..."ab \t\n'\"\\$`*?[]{}~#=:!&;|<>(),é日"])) : Buffer.of(1 + below(255));
  return Array.from({ length: count }, () => Buffer.concat(several(6, piece)));
}

const ansiC = (bytes) => `$'${[...bytes].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("")}'`;

test("every way of quoting reads back as the same bytes", async () => {
  const strings = byteStrings(400);
  const check = `
    hex() { printf %s "$1" | od -An -v -tx1 | tr -d ' \\n'; echo; }
    check() {
      local v=$1 a=("$1") back
      eval "back=$(printf %q "$v")"; eval "back=\${back@Q}"; eval "$(declare -p back)"
      a=("$back"); eval "$(declare -p a)"; hex "\${a[0]}"
    }`;
  const { stdout } = await run(`${check}\n${strings.map((bytes) => `check ${ansiC(bytes)}`).join("\n")}`);
  assert.deepEqual(stdout.split("\n"), [...strings.map((bytes) => bytes.toString("hex")), ""]);
});

test("values are quoted as bash quotes them", needsBash, async () => {
  const lines = byteStrings(400).map(
    (bytes) => `v=${ansiC(bytes)}; printf '%q %s %s' "$v" "\${v@Q}" "$(declare -p v)"`,
  );
  await assertAgreement("", lines);
});

test("words expand to the same fields", needsBash, async () => {
  const { below, pick, several } = seeded(SEED);
  const name = () => pick(["empty", "unset", "spaced", "colons", "wild", "path", "wide"]);
  const pattern = () =>
    several(3, () => pick(["a", "b", "*", "?", "[ab]", "[!a]", "\\*", "' '", ":", "é", "$wild", '"$wild"'])).join("");
  const expansion = (depth) =>
    pick([
      () => `\${${name()}}`,
      () => `\${#${name()}}`,
      () => `\${${name()}${pick(["#", "##", "%", "%%"])}${pattern()}}`,
      () =>
        `\${${name()}${pick(["/", "//", "/#", "/%"])}${pick(["a", "b", "?", "[ab]"])}${pattern()}/${pick(["", "X", "<&>", "$spaced"])}}`,
      () => `\${${name()}: ${below(9) - 3}${pick(["", ":1", ":3"])}}`,
      () => `\${${name()}${pick(["^", "^^", ",,"])}}`,
      () => `\${${name()}${pick([":-", "-", ":+", "+"])}${depth ? piece(depth - 1) : "x y"}}`,
      () => pick(["$@", "$*", "${list[@]}", "${list[*]}", "${none[@]}", "${list[@]:1}", "${#list[@]}"]),
      () => `$(printf %s "$${name()}")`,
    ])();
  const piece = (depth) =>
    pick([
      () => pick(["a", "b", "*", ":", "\\ ", '""', '"c d"']),
      () => expansion(depth),
      () => `"${expansion(depth)}"`,
    ])();
  const word = () => piece(1) + several(2, () => piece(1)).join("");
  const prologue = `touch a ab b 'a b'; set -- 'p q' r; list=('s t' u:v)
    empty= spaced=' a  b ' colons=':a::b:' wild='a*' path=/ab/ba.b wide=éaÉb
    show() { printf '<%s>' "$@"; }`;
  const lines = Array.from(
    { length: 1500 },
    () => `IFS=${pick(["$' \\t\\n'", "$' \\t\\n'", ":", "' :'", "''"])}; show ${word()}`,
  );
  await assertAgreement(prologue, lines);
});

test("arithmetic gives the same values and side effects", needsBash, async () => {
  const { below, pick } = seeded(SEED);
  const binary = "+ - * / % << >> < <= > >= == != & ^ | && || ,".split(" ");
  const target = () => pick(["x", "y", "a[1]", "a[x&1]"]);
  const leaf = () =>
    pick([`${below(20)}`, "0x1f", "017", "2#101", "9223372036854775807", target(), "$x", "$n", "sum", "$sum"]);
  const expression = (depth) => {
    const inner = () => expression(depth - 1);
    if (depth === 0) return leaf();
    return pick([
      () => `${inner()} ${pick(binary)} ${inner()}`,
      () => `(${inner()}) ${pick(binary)} ${inner()}`,
      () => `${pick(["-", "!", "~", "+"])} (${inner()})`,
      () => `(${inner()} ? ${inner()} : ${inner()})`,
      () => `(${target()} ${pick(["=", "+=", "-=", "*=", "^=", "<<="])} ${inner()})`,
      () => pick([`${target()}++`, `(--${target()})`, `(${leaf()} ** ${below(5)})`]),
    ])();
  };
  const line = () => `x=3 y=-7 n=-2 sum='x + 1' a=(5 6); echo -n $((${expression(1 + below(3))})) $x $y \${a[@]}`;
  await assertAgreement("", Array.from({ length: 1500 }, line));
});
