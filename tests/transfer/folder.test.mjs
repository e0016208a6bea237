// The import of a folder of the host.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { open, sandboxError, scratchFolder } from "../support.mjs";
import {
  AWKWARD_TREE,
  describeHost,
  describeSandbox,
  hostFolder,
  inSandbox,
  NEEDS_GNU,
  namesIn,
  onHost,
  openFile,
} from "./support.mjs";

test("a folder keeps its modes, times, links, names and holes", NEEDS_GNU, async (t) => {
  const [folder, { home, session }] = [scratchFolder(), await open(t)];
  onHost(folder, `${AWKWARD_TREE} touch -d '2022-01-01 00:00:00.123456789' big src`);
  await home.importFolder(folder);
  assert.equal(await describeSandbox(session), describeHost(folder));
  assert.ok((await home.volume.usage()).usedBytes < 2 << 20);
});

test("symlinks are not followed, and a named pipe is not opened", NEEDS_GNU, async (t) => {
  const [folder, { home, session }] = [hostFolder({ "outside/private": "private", "in/a": "" }), await open(t)];
  onHost(folder, 'ln -s ../outside in/up; ln -s "$PWD/outside/private" in/absolute; ln -s . in/loop; mkfifo in/pipe');
  const { skipped, bytes } = await home.importFolder(join(folder, "in"));
  assert.deepEqual([await namesIn(home), bytes, skipped[0].path], [["a", "absolute", "loop", "up"], 0, "pipe"]);
  assert.equal(await inSandbox(session, "readlink up; test -e absolute || echo broken"), "../outside\nbroken\n");
});

test("exclude takes the lines of a .gitignore", async (t) => {
  const names = ["a.js", "a.log", "keep.log", "build/x", "lib/build/y", "lib/node_modules/m/i.js", ".git/HEAD"];
  const [folder, { home }] = [hostFolder(Object.fromEntries(names.map((name) => [name, ""]))), await open(t)];
  await home.importFolder(folder, { exclude: ["node_modules", ".git/", "/build", "*.log", "!keep.log"] });
  assert.deepEqual(await namesIn(home), ["a.js", "keep.log", "lib", "lib/build", "lib/build/y"]);
});

test("no tenant's volume is imported with the folder that holds it", async (t) => {
  const project = hostFolder({ "data/notes": "", "src/tenants/plain.db": "" });
  const dataDir = join(project, "data");
  await (await open(t, { dataDir, tenantId: "other" })).home.close();
  const { home } = await open(t, { dataDir });
  const { skipped } = await home.importFolder(project, { exclude: ["/data/parcels"] });
  const kept = ["data", "data/notes", "src", "src/tenants", "src/tenants/plain.db"];
  assert.deepEqual([await namesIn(home), skipped.length], [kept, 1]);
  await assert.rejects(home.importFolder(join(dataDir, "tenants")), sandboxError("INVALID_ARGUMENT", /volumes/));
  await home.close();
  const stranger = await open(t);
  await assert.rejects(
    stranger.home.importFolder(join(dataDir, "tenants")),
    sandboxError("INVALID_ARGUMENT", /volumes/),
  );

  const beside = hostFolder({ a: "" });
  const single = await openFile(t, join(beside, "volume.db"));
  await single.home.importFolder(beside);
  assert.deepEqual(await namesIn(single.home), ["a"]);
});
