// The commands that move files: snapshot, undo, import, export, backup and delete.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open } from "../support.mjs";
import { hostFile, hostFolder } from "../transfer/support.mjs";
import { newCli, printed } from "./support.mjs";

test("snapshots are made, listed, compared, restored and deleted", async () => {
  const cli = newCli();
  await cli("run", "echo one > f");
  const id = (await cli("snapshot", "create", "early")).stdout.trim();
  await cli("run", "echo two > f");
  const later = await cli.json("snapshot");
  assert.match((await cli("snapshot", "list")).stdout, new RegExp(`^${id} +\\S+Z +early$`, "m"));
  const { stdout: diff } = await cli("snapshot", "diff", "early");
  assert.match(diff, /^-one\n\+two\n/m);
  assert.deepEqual(await cli.json("snapshot", "diff", id, later.id), { diff });

  assert.deepEqual(await cli("snapshot", "restore", "early"), printed(`Restored ${id}.\n`));
  assert.deepEqual(await cli("run", "cat f"), printed("one\n"));
  await cli("snapshot", "delete", id);
  assert.deepEqual(await cli.json("snapshot", "list"), [later]);
  assert.equal((await cli.json("snapshot", "restore", id)).error.code, "NOT_FOUND");
});

test("undo takes back one call", async () => {
  const cli = newCli();
  await cli("run", "echo a > a");
  await cli("run", "echo b > b");
  assert.match((await cli("undo", "1", "--dry-run")).stdout, /^\+a$/m);
  assert.deepEqual(await cli("undo", "1"), printed("D /workspace/a\n"));
  assert.deepEqual(await cli("run", "ls"), printed("b\n"));
  assert.equal((await cli("undo", "99")).exitCode, 1);
});

test("import tells a folder from an archive by content, and both ends may be pipes", async () => {
  const [cli, folder] = [newCli(), hostFolder({ "a.txt": "a", "b.log": "b" })];
  const imported = await cli("import", folder, "--into", "site", "--exclude", "*.log", "--quiet");
  assert.deepEqual(imported, printed(`Imported ${folder}: 1 entry, 1 byte.\n`));
  assert.deepEqual(await cli.json("export", "misnamed.db", "--gzip"), { entries: 2, bytes: 1, skipped: [] });
  await cli("import", "misnamed.db", "-t", "copy");

  const exporting = cli.start("export", "-", "--from", "site");
  await exporting.ended;
  await cli.withInput(Buffer.concat(exporting.bytes), "import", "-", "-t", "copy");
  assert.deepEqual(await cli("run", "-t", "copy", "find . -type f | sort"), printed("./a.txt\n./site/a.txt\n"));
});

test("an import that fails says why in terms of flags", async () => {
  const cli = newCli();
  assert.equal((await cli.json("import", "missing.tar")).error.code, "NOT_FOUND");
  assert.deepEqual(readdirSync(cli.cwd), []);
  assert.match((await cli("import", hostFile("text ".repeat(200)))).stderr, /not a tar archive/);
  const { stderr, exitCode } = await cli("import", hostFolder({ big: "x".repeat(9000) }), "--quota", "8K");
  assert.match(stderr, /nothing was imported.*raise --quota/);
  assert.equal(exitCode, 1);
});

test("a backup is made while a server has the volume, and outlives its tenant", async (t) => {
  const cli = newCli();
  const { home } = await open(t, { dataDir: cli.dataDir, tenantId: "acme", workspaceFiles: { f: "kept\n" } });
  assert.match((await cli("backup", "copy.db")).stdout, /^Wrote copy\.db: /);
  await home.close();
  assert.deepEqual(await cli("delete", "--tenant", "acme", "--yes"), printed("Deleted acme.\n"));
  assert.deepEqual(readdirSync(join(cli.dataDir, "tenants")), []);
  assert.deepEqual(await cli("run", "--volume", "copy.db", "cat f"), printed("kept\n"));
  assert.match((await cli("import", "copy.db")).stderr, /is a tenantbox volume/);
});
