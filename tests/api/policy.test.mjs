import assert from "node:assert/strict";
import { test } from "node:test";
import { defineCommand } from "tenantbox";
import { open, run, sandboxError } from "../support.mjs";

async function assertBlocked(script, sandbox, category, workspaceFiles) {
  const result = await run(script, { sandbox, workspaceFiles });
  assert.deepEqual([result.exitCode, result.blocked?.category, result.stdout], [126, category, ""], script);
  assert.ok(result.stderr.includes(result.blocked.reason));
}

test("a blocked command is blocked however it is reached", async () => {
  const hello = defineCommand("hello", () => ({ stdout: "ran" }));
  const sandbox = { blockedCommands: ["seq", "pwd", "hello"], customCommands: [hello] };
  for (const script of [
    "echo starts; seq 1",
    "/usr/bin/seq 1",
    "s=se; ${s}q 1 || true",
    "echo 1 | xargs seq",
    "awk 'BEGIN { system(\"seq 1\") }'",
    "cp /bin/seq x; ./x 1",
    "ln -s /bin/seq x; ./x 1",
    "printf '#!/bin/seq\\n' > x; chmod +x x; ./x",
    "p=pwd; builtin $p",
    "h=hello; $h",
  ]) {
    await assertBlocked(script, sandbox, "policy");
  }
  assert.equal((await run("echo seq; type -t seq", { sandbox })).stdout, "seq\nfile\n");
});

test("a blocked pattern is tried on the script and on each expanded command", async () => {
  const sandbox = { blockedPatterns: [/drop\s+table/i, "^tee /etc/"] };
  await assertBlocked("echo starts; echo 'DROP  TABLE t'", sandbox, "policy");
  await assertBlocked("verb=drop; echo $verb table", sandbox, "policy");
  await assertBlocked("d=/etc; true; tee $d/x", sandbox, "policy");
  assert.equal((await run("echo drop the table", { sandbox })).stdout, "drop the table\n");
});

test("protectedPaths adds files, and unprotectedPaths takes some away", async () => {
  const names = ["a.pem", "deep/b.pem", "billing/x/y", "billing/README", "other/billing/z", ".env.test", ".env"];
  const workspaceFiles = Object.fromEntries(names.map((name) => [name, `${name}\n`]));
  const sandbox = {
    protectedPaths: ["*.pem", "./billing/", "/tmp/**/k?y"],
    unprotectedPaths: [".env.test", "billing/README"],
  };
  for (const script of [
    "cat a.pem",
    "awk 1 deep/b.pem",
    "cat billing/x/y",
    "mv billing open; cat open/x/y",
    "mv .env .env.test; cat .env.test",
    "mkdir /tmp/a; echo > /tmp/a/key; cat /tmp/a/key",
  ]) {
    await assertBlocked(script, sandbox, "credential", workspaceFiles);
  }
  const walked = await run("grep -rh . . | sort", { sandbox, workspaceFiles });
  assert.equal(walked.stdout, ".env.test\nbilling/README\nother/billing/z\n");
});

test("a network command may not expand a variable that is named like a secret", async () => {
  for (const script of [
    'echo starts; curl -H "Authorization: $API_TOKEN" http://127.0.0.1:1',
    'wget "http://127.0.0.1:1/?k=${apiKey:0:9}"',
    'timeout 1 curl -d "$(echo $DB_PASSWORD | rev)" http://127.0.0.1:1',
    "curl -d @- http://127.0.0.1:1 <<END\n$client_secret\nEND",
    "c=curl; $c http://127.0.0.1:1/$AWS_SECRET_ACCESS_KEY",
  ]) {
    await assertBlocked(script, {}, "credential");
  }
  const ordinary = await run('curl() { echo sent; }; curl "$keyword$monkey$next_page_token"; echo "$API_KEY"');
  assert.equal(ordinary.stdout, "sent\n\n");
});

test("approve decides on the expanded arguments, and the answer is audited", async (t) => {
  const asked = [];
  const approve = async ({ signal: _, ...request }) => {
    asked.push(request);
    return request.args.includes("keep") ? { allow: false, reason: "That one is needed." } : true;
  };
  const sandbox = { approve, approveCommands: ["rm"], secrets: ["hunter2"] };
  const { home, session } = await open(t, { sandbox, workspaceFiles: { "a b": "", keep: "" } });
  const result = await session.bash("rm -f a* hunter2 $'\\u202e\\n'; echo keep | xargs rm; echo after");
  assert.deepEqual([result.exitCode, result.stdout], [126, ""]);
  assert.deepEqual(result.blocked, { category: "policy", reason: "rm was not approved. That one is needed." });
  assert.deepEqual(asked[0], {
    command: "rm",
    args: ["-f", "a b", "***REDACTED***", "\u202e\n"],
    display: "rm -f 'a b' '***REDACTED***' '\\u{202e}\\u{a}'",
    cwd: "/workspace",
    tenantId: "test",
    sessionId: "main",
  });
  assert.equal((await session.bash("ls")).stdout, "keep\n");
  const kinds = (await home.audit.list()).map(({ kind }) => kind);
  assert.deepEqual(kinds, ["approval", "guardrail_block", "bash", "bash"]);
});

test("only a clear yes approves, and with no list every command is asked about", async () => {
  const refusals = [() => false, () => undefined, () => "yes", () => ({}), () => Promise.reject(new Error("down"))];
  for (const approve of refusals) await assertBlocked("echo ran", { approve }, "policy");
  assert.equal((await run("echo ran", { sandbox: { approve: () => ({ allow: true }) } })).stdout, "ran\n");
});

test("approve cannot allow what the guard refuses", async () => {
  await assertBlocked('d=/; rm -rf "$d"', { approve: () => true }, "destructive");
});

test("an approval that never comes ends at the timeout, while other jobs go on", async () => {
  let signal;
  const approve = (request) => {
    signal = request.signal;
    return new Promise(() => {});
  };
  const result = await run("echo beside & rm x", { sandbox: { approve, approveCommands: ["rm"] }, timeoutMs: 300 });
  assert.deepEqual([result.exitCode, result.stdout, signal.aborted], [124, "beside\n", true]);
});

test("a bad rule is an error that names it", async () => {
  for (const [sandbox, message] of [
    [{ blockedCommands: ["rm -rf"] }, /sandbox\.blockedCommands\[0\].*blockedPatterns/],
    [{ blockedPatterns: [/a(?=b)/] }, /sandbox\.blockedPatterns\[0\].*look-around/],
    [{ protectedPaths: [""] }, /sandbox\.protectedPaths\[0\]/],
    [{ approve: true }, /sandbox\.approve must be a function/],
    [{ approveCommands: ["rm"] }, /needs sandbox\.approve/],
  ]) {
    await assert.rejects(run("true", { sandbox }), sandboxError("INVALID_ARGUMENT", message));
  }
});

test("no command sees the host's environment or files", async (t) => {
  process.env.TENANTBOX_TEST_CANARY = "plumtart";
  t.after(() => delete process.env.TENANTBOX_TEST_CANARY);
  const file = new URL(import.meta.url).pathname;
  const result = await run(`env; set; printenv; jq -n 'env, $ENV'; yq -n 'strenv(TENANTBOX_TEST_CANARY)'
    awk 'BEGIN { for (name in ENVIRON) print ENVIRON[name]; while ((getline < "${file}") > 0) print }'
    echo '$TENANTBOX_TEST_CANARY' | envsubst; cat /proc/self/environ ${file} ../../..${file}; echo | sed 'r ${file}'
    jq -n --rawfile text ${file} '$text'; sqlite3 :memory: '.read ${file}' "select readfile('${file}')"; echo end`);
  assert.match(result.stdout, /HOME.*end\n$/s);
  assert.doesNotMatch(result.stdout + result.stderr, /plumtart/);
});
