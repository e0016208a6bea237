// The import of databases that the real agentfs-sdk writes.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { AgentFS } from "agentfs-sdk";
import { open, sandboxError, scratchFolder } from "../support.mjs";
import { inSandbox, namesIn } from "../transfer/support.mjs";
import { newCli, printed } from "./support.mjs";

/** `fill` gets the SDK's filesystem, and its database. */
async function database(fill) {
  const path = join(scratchFolder(), "an agent? 100%.db");
  const agent = await AgentFS.open({ path });
  await agent.kv.set("left", "behind");
  await fill(agent.fs, agent.getDatabase());
  await agent.close();
  return path;
}

function everythingBeside(path) {
  const files = readdirSync(dirname(path)).map((name) => join(dirname(path), name));
  return files.map((file) => [file, statSync(file).mtimeMs, readFileSync(file)]);
}

for (const place of ["log", "main file"]) {
  test(`files that are in the ${place} arrive, and the source is untouched`, async (t) => {
    const bytes = randomBytes(200_001);
    const path = await database(async (fs, db) => {
      await fs.writeFile("/notes/ünï.md", "# notes\n");
      await fs.writeFile("/random", bytes);
      await fs.writeFile("/empty", "");
      await fs.writeFile("/gone", "x");
      await fs.unlink("/gone");
      await fs.mkdir("/folder");
      await fs.symlink("notes/ünï.md", "/link");
      await fs.writeFile("/grown", "start");
      await (await fs.open("/grown")).truncate(10_000);
      // The SDK for Node.js has no chmod, utimes or link, which its other fronts do in this way.
      const { ino } = await fs.stat("/empty");
      await db.exec(
        `UPDATE fs_inode SET mode = ${0o100750}, mtime = 86400, mtime_nsec = 5, nlink = 2 WHERE ino = ${ino}`,
      );
      await db.exec(`INSERT INTO fs_dentry (name, parent_ino, ino) VALUES ('twin', 1, ${ino})`);
      if (place === "main file") await db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    });
    assert.equal(statSync(path).size < bytes.length, place === "log");
    if (place === "main file") rmSync(`${path}-wal`);

    const [before, { home, session }] = [everythingBeside(path), await open(t)];
    await home.importAgentFs(path);
    assert.deepEqual(everythingBeside(path), before);
    assert.deepEqual(await namesIn(home), [
      "empty",
      "folder",
      "grown",
      "link",
      "notes",
      "notes/ünï.md",
      "random",
      "twin",
    ]);
    assert.deepEqual(await home.volume.readFileBytes("random"), bytes);
    assert.equal(await home.volume.readFile("grown"), "start".padEnd(10_000, "\0"));
    const shown = await inSandbox(session, "cat link; stat -c '%a %h %.9Y' twin");
    assert.equal(shown, "# notes\n750 2 86400.000000005\n");
  });
}

test("what is under /workspace keeps its path, unless a name would be taken twice", async (t) => {
  const withFiles = (...names) =>
    database(async (fs) => {
      for (const name of names) await fs.writeFile(name, name);
    });
  const { home } = await open(t);
  await home.importAgentFs(await withFiles("/workspace/a", "/memory/b"));
  assert.deepEqual(await namesIn(home), ["a", "memory", "memory/b"]);

  const clashing = await withFiles("/workspace/c", "/c");
  await assert.rejects(home.importAgentFs(clashing), sandboxError("INVALID_ARGUMENT", /both in \/ and in \/workspace/));
  await home.importAgentFs(clashing, { from: "/", into: "all" });
  await home.importAgentFs(clashing, { from: "/workspace" });
  const contents = await Promise.all(["all/c", "all/workspace/c", "c"].map((path) => home.volume.readFile(path)));
  assert.deepEqual(contents, ["/c", "/workspace/c", "/workspace/c"]);
  await assert.rejects(home.importAgentFs(clashing, { from: "c" }), sandboxError("NOT_FOUND"));
});

test("a database that is malformed, or has lost its log, imports nothing", async (t) => {
  const { home } = await open(t);
  const withEntry = (values) =>
    database(async (fs, db) => {
      await fs.writeFile("/a/file", "x");
      await db.exec(`INSERT INTO fs_dentry (name, parent_ino, ino) VALUES (${values})`);
    });
  const faults = { "'loop', 2, 2": /another name/, "'..', 1, 3": /not a path/, "'lost', 1, 99": /cannot be read/ };
  for (const [values, message] of Object.entries(faults)) {
    await assert.rejects(home.importAgentFs(await withEntry(values)), sandboxError("INVALID_ARGUMENT", message));
  }
  const path = await database((fs) => fs.writeFile("/a", "x"));
  rmSync(`${path}-wal`);
  await assert.rejects(home.importAgentFs(path), sandboxError("INVALID_ARGUMENT", /-wal file/));
  assert.deepEqual([await namesIn(home), existsSync(`${path}-wal`)], [[], false]);
});

test("opening one as a volume says how to import it, and that works", async () => {
  const [cli, path] = [newCli(), await database((fs) => fs.writeFile("/a", "moved"))];
  assert.match((await cli("run", "--volume", path, "ls")).stderr, /AgentFS.*tenantbox import/);
  assert.equal((await cli.json("import", path)).entries, 1);
  assert.deepEqual(await cli("run", "cat a"), printed("moved"));
});
