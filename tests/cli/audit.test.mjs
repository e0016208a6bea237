// Each of these reads the audit while this process has the volume open, as a server would.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open } from "../support.mjs";
import { newCli, printed } from "./support.mjs";

async function serving(t, ...scripts) {
  const cli = newCli();
  const { home, session } = await open(t, { dataDir: cli.dataDir, tenantId: "acme" });
  for (const script of scripts) await session.bash(script);
  return { cli, home, session };
}

const parseLines = (text) => text.trim().split("\n").map(JSON.parse);

test("list shows a line for each record, and filters them", async (t) => {
  const { cli, home } = await serving(t, "echo a > a", "rm -rf /", "false");
  await (await home.openSession("other")).bash("true");
  const { stdout } = await cli("audit");
  assert.match(
    stdout,
    /^ +1 {2}\d{4}-\S+Z {2}main +bash +exit 0 +1 changed +echo a > a\n +2 .* guardrail_block .*rm -rf \/ \(/,
  );
  assert.deepEqual(await cli.json("audit", "list"), await home.audit.list());

  const seqs = async (line) => (await cli.json("audit", ...line.split(" "))).map(({ seq }) => seq);
  assert.deepEqual(await seqs("--kind bash --session main --tail 2"), [3, 4]);
  assert.deepEqual(await seqs("--after 1 --limit 2 --since 1h"), [2, 3]);
  assert.deepEqual(await seqs("--before 2 list"), [1]);
  assert.deepEqual(await seqs("--until 2001-01-01"), []);
});

test("a long log comes whole, and a reader may leave early", async (t) => {
  const { cli, home } = await serving(t, ...Array(1100).fill(`: ${"x".repeat(1000)}`));
  const records = await home.audit.list({ limit: 2000 });
  assert.deepEqual(await cli.json("audit"), records);
  assert.deepEqual(parseLines((await cli("audit", "export")).stdout), records);

  const program = cli.start("audit");
  program.child.stdout.once("data", () => program.child.stdout.destroy());
  const { stderr, exitCode } = await program.ended;
  assert.deepEqual({ stderr, exitCode }, { stderr: "", exitCode: 141 });
});

test("export writes a new file, and replaces none", async (t) => {
  const { cli, home } = await serving(t, "true", "false");
  assert.deepEqual(await cli("audit", "export", "log.jsonl"), printed("Wrote log.jsonl: 2 records.\n"));
  assert.equal((await cli("audit", "export", "log.jsonl", "--limit", "1")).exitCode, 2);
  assert.deepEqual(parseLines(readFileSync(join(cli.cwd, "log.jsonl"), "utf8")), await home.audit.list());
});

test("follow prints each new record once, until it is interrupted", async (t) => {
  const { cli, session } = await serving(t, "echo 1", "echo 2");
  const program = cli.start("audit", "follow", "--json", "--tail", "1", "--kind", "bash");
  await program.prints(/echo 2/);
  await session.writeFile("a", "");
  for (const script of ["echo 3", "echo 4"]) {
    await session.bash(script);
    await program.prints(new RegExp(script));
  }
  program.child.kill("SIGINT");
  const { stdout, stderr } = await program.ended;
  assert.deepEqual([parseLines(stdout).map(({ subject }) => subject), stderr], [["echo 2", "echo 3", "echo 4"], ""]);
});

test("verify exits with 1 once a record has been edited", async (t) => {
  const { cli, home } = await serving(t, "echo original", "true");
  const { head } = await home.audit.verify();
  assert.deepEqual(await cli("audit", "verify", "--includes", head), printed(`OK: 2 records, head ${head}\n`));
  assert.equal((await cli("audit", "verify", "--includes", "f".repeat(64))).exitCode, 1);

  await home.close();
  const volume = join(cli.dataDir, "tenants/acme.db");
  writeFileSync(volume, readFileSync(volume, "latin1").replaceAll("echo original", "echo tampered"), "latin1");
  const { stdout, exitCode } = await cli("audit", "verify", "--json");
  assert.deepEqual([JSON.parse(stdout).ok, exitCode], [false, 1]);
});

test("no control character of a record is printed raw", async (t) => {
  const script = ": '\x1b[2J \x9b31m \x07 \x7f \r \u202e \u{e0041}\nforged line'";
  const { cli, home } = await serving(t);
  await (await home.openSession("\x1b[1m")).bash(script);
  for (const line of ["list", "list --json", "export"]) {
    const { stdout } = await cli("audit", ...line.split(" "));
    assert.match(stdout, /^[ -~\n]+$/);
    assert.doesNotMatch(stdout, /^forged/m);
  }
  assert.equal((await cli.json("audit"))[0].subject, script);
});
