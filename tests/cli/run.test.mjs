import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { newCli, printed } from "./support.mjs";

test("run gives the script's streams and exit code, though its stdin never ends", async () => {
  const result = await newCli()("run", "echo out; echo err >&2; exit 7");
  assert.deepEqual(result, { stdout: "out\n", stderr: "err\n", exitCode: 7 });
});

test("files last, each tenant has its own, and flags go anywhere", async () => {
  const cli = newCli();
  await cli("--tenant", "a", "run", "echo kept > f", "--data-dir=elsewhere");
  assert.ok(existsSync(join(cli.cwd, "elsewhere/tenants/a.db")));
  assert.deepEqual(await cli("run", "-t", "a", "--data-dir", "elsewhere", "cat f"), printed("kept\n"));
  assert.deepEqual(await cli("run", "-t", "b", "--data-dir", "elsewhere", "ls"), printed(""));
});

test("only a named session carries its directory to the next run", async () => {
  const cli = newCli();
  await cli("run", "mkdir d; cd d");
  assert.deepEqual(await cli("run", "--session", "s", "pwd; cd d"), printed("/workspace\n"));
  assert.deepEqual(await cli("run", "--session", "s", "pwd"), printed("/workspace/d\n"));
});

test("several arguments are one command, and a script may come from a file", async () => {
  const cli = newCli();
  assert.deepEqual(
    await cli("run", "--", "printf", "[%s]", "it's", "$HOME;", "", "-n"),
    printed("[it's][$HOME;][][-n]"),
  );
  writeFileSync(join(cli.cwd, "script"), "pwd; cat");
  assert.deepEqual(await cli.withInput("in", "run", "--file", "script", "--cwd", "/tmp"), printed("/tmp\nin"));
  assert.deepEqual(await cli.withInput("echo piped", "run", "--file", "-"), printed("piped\n"));
});

test("bytes pass through stdin and stdout unchanged, and beyond a model's limit", async () => {
  const [program, bytes] = [newCli().start("run", "cat"), randomBytes(3 << 20)];
  program.child.stdin.end(bytes);
  assert.equal((await program.ended).exitCode, 0);
  assert.ok(Buffer.concat(program.bytes).equals(bytes));
});

test("input and output stream while the script runs", async () => {
  const program = newCli().start("run", 'echo ready; read -r name; echo "hello $name"');
  await program.prints(/ready\n/);
  program.child.stdin.write("Ada\n");
  assert.deepEqual(await program.ended, printed("ready\nhello Ada\n"));
});

test("--json prints the result", async () => {
  const { durationMs, ...result } = await newCli().json("run", "echo hi | tee f; false");
  const changes = [{ path: "/workspace/f", kind: "created" }];
  assert.deepEqual(result, { stdout: "hi\n", stderr: "", exitCode: 1, truncated: false, timedOut: false, changes });
});

test("a timeout, a block and a signal have their exit codes", async () => {
  const cli = newCli();
  assert.equal((await cli("run", "--timeout", "50ms", "sleep 60")).exitCode, 124);
  assert.equal((await cli("run", "--block-command", "ls", "ls")).exitCode, 126);
  for (const [signal, exitCode] of [
    ["SIGINT", 130],
    ["SIGTERM", 143],
  ]) {
    const program = cli.start("run", `echo > ${signal}; echo started; sleep 600`, "--timeout", "10m");
    await program.prints(/started/);
    program.child.kill(signal);
    assert.equal((await program.ended).exitCode, exitCode);
  }
  assert.deepEqual(await cli("run", "ls"), printed("SIGINT\nSIGTERM\n"));
});

test("a reader that leaves ends the script quietly", async () => {
  const program = newCli().start("run", "while :; do echo y; sleep 0.01; done", "--timeout", "10m");
  await program.prints(/y/);
  program.child.stdout.destroy();
  const { stderr, exitCode } = await program.ended;
  assert.deepEqual({ stderr, exitCode }, { stderr: "", exitCode: 141 });
});

test("the host's variables are hidden unless they are passed on, and can be redacted", async () => {
  const cli = newCli();
  assert.deepEqual(await cli("run", "-e", "A=b=c", "-e", "E=", 'echo "$A ${E-unset} $TOKEN"'), printed("b=c  \n"));
  assert.deepEqual(
    await cli("run", "-e", "TOKEN", "--secret-env", "TOKEN", "echo $TOKEN"),
    printed("***REDACTED***\n"),
  );
});

test("flags add JavaScript and Python", async () => {
  const result = await newCli()("run", "--javascript", "--python", "command -v node python3");
  assert.deepEqual(result, printed("/usr/bin/node\n/usr/bin/python3\n"));
});

test("flags add the network", async (t) => {
  const server = createServer((request, response) => response.end(request.method));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close());
  const [cli, host] = [newCli(), `127.0.0.1:${server.address().port}`];
  assert.equal((await cli("run", "command -v curl node python3")).stdout, "");
  const flags = ["--allow-host", host, "--allow-private", "--allow-method", "PUT"];
  assert.deepEqual(await cli("run", ...flags, `curl -sS -X PUT http://${host}/`), printed("PUT"));
});
