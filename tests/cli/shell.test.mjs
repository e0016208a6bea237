import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { MAIN, newCli, Program, printed } from "./support.mjs";

const hasScript = spawnSync("script", ["--version"], { encoding: "utf8" }).stdout?.includes("util-linux");
const NEEDS_PTY = { skip: !hasScript && "it needs util-linux's script, for a terminal" };
const [UP, CTRL_C, CTRL_D] = ["\x1b[A", "\x03", "\x04"];

/** The program on a real terminal. `type` sends keys, and waits until what they cause matches. */
function onTerminal(t, cli, line) {
  const options = { cwd: cli.cwd, env: { ...cli.env, TERM: "xterm", NODE: process.execPath, MAIN } };
  const program = new Program("script", ["-qec", `stty cols 100; exec "$NODE" "$MAIN" ${line}`, "/dev/null"], options);
  t.after(() => program.child.kill());
  program.type = (keys, expected) => {
    program.child.stdin.write(keys);
    return program.prints(expected, program.stdout.length);
  };
  return program;
}

test("piped commands share their state, and may take many lines", async () => {
  const script = String.raw`
mkdir d; cd d
# a comment's quote
greet() {
  echo "hello $1"
}
for name in a b
do greet $name
done |
  tr a-z A-Z
cat <<EOF; cat <<-'END'
in $PWD, it's
exit
EOF
	$literal EOF
	END
echo one \
  two "three
four"
false
echo $?
printf end`;
  const expected = "HELLO A\nHELLO B\nin /workspace/d, it's\nexit\n$literal EOF\none two three\nfour\n1\nend";
  const cli = newCli();
  assert.deepEqual(await cli.withInput(script, "shell"), printed(expected));
  assert.equal((await cli.json("audit")).length, 8);
});

test("the exit code is that of exit, or of the last command", async () => {
  const cli = newCli();
  assert.deepEqual(await cli.withInput("echo exit\necho a; exit 3\necho b\n", "shell"), printed("exit\na\n", 3));
  assert.deepEqual(await cli.withInput("(exit 4)\nexit\necho b\n", "shell"), printed("", 4));
  assert.deepEqual(await cli.withInput("true || exit 1\necho a; false\n\n", "shell"), printed("a\n", 1));
  const unfinished = await cli.withInput("fi\nif true; then\n", "shell");
  assert.match(unfinished.stderr, /unexpected token `fi'.*unexpected end of file/s);
  assert.equal(unfinished.exitCode, 2);
});

test("with --json, a program gets each command's result as a line", async () => {
  const program = newCli().start("shell", "--json");
  program.child.stdin.write("x=5\n");
  await program.prints(/\n/);
  program.child.stdin.write("echo $x\nexit\n");
  const results = (await program.ended).stdout.trim().split("\n").map(JSON.parse);
  assert.deepEqual(
    results.map(({ stdout }) => stdout),
    ["", "5\n", ""],
  );
});

test("on a terminal: the prompt, continued lines, completion and unfinished output", NEEDS_PTY, async (t) => {
  const shell = onTerminal(t, newCli(), "shell");
  await shell.prints(/acme:\/workspace\$ /);
  await shell.type("mkdir 'my docs'\r", /acme:\/workspace\$ /);
  await shell.type("cd my", /my/);
  await shell.type("\t", /docs\//);
  await shell.type("\r", /acme:\/workspace\/my docs\$ /);
  await shell.type("if true; then\r", /> /);
  await shell.type("tr a-z A-Z <<EOF\r\tpasted\rEOF\rfi\r", /\tPASTED\r\n.*\$ /s);
  await shell.type("printf %s $((6 * 7))\r", /42\r\n.*\$ /s);
  await shell.type("mkdir $'\\e[31m'; cd $'\\e[31m'\r", /\/\\u001b\[31m\$ /);
  shell.child.stdin.write("exit 5\r");
  assert.equal((await shell.ended).exitCode, 5);
});

test("on a terminal: Ctrl-C ends the call or the line, and never the shell", NEEDS_PTY, async (t) => {
  const shell = onTerminal(t, newCli(), "shell --timeout 10m");
  await shell.prints(/\$ /);
  await shell.type("kept=$((6 * 7))\r", /workspace\$ /);
  await shell.type("echo $kept; sleep 600\r", /42/);
  await shell.type(CTRL_C, /aborted.*workspace\$ /s);
  await shell.type("echo $? $kept\r", /130 42.*\$ /s);
  await shell.type("while touch ran; do\r", /> /);
  await shell.type(`touch ran${CTRL_C}`, /\^C.*workspace\$ /s);
  await shell.type("echo files: $(ls | wc -l)\r", /files: 0.*\$ /s);
  shell.child.stdin.write(CTRL_D);
  assert.equal((await shell.ended).exitCode, 0);
});

test("on a terminal: the history reaches back to an earlier shell", NEEDS_PTY, async (t) => {
  const cli = newCli();
  await cli("run", "--session", "shell", "echo $((6 * 7))");
  const shell = onTerminal(t, cli, "shell");
  await shell.prints(/\$ /);
  await shell.type(`${UP}\r`, /42.*\$ /s);
  await shell.type("echo $((7 * 7))\r", /49.*\$ /s);
  await shell.type(`${UP}\r`, /49/);
});

test("on a terminal: a diff cannot drive it, and delete asks first", NEEDS_PTY, async (t) => {
  const cli = newCli();
  await cli("run", "printf '\\e]0;title\\a\\n' > f");
  const { stdout } = await onTerminal(t, cli, "undo 1 --dry-run").ended;
  assert.ok(stdout.includes("+\\u001b]0;title\\u0007"), stdout);

  for (const [answer, outcome] of [
    ["\r", /Nothing was deleted/],
    ["y\r", /Deleted acme/],
  ]) {
    const program = onTerminal(t, cli, "delete --tenant acme");
    await program.prints(/\[y\/N\]/);
    await program.type(answer, outcome);
    await program.ended;
  }
  assert.equal((await cli("audit")).exitCode, 1);
});
