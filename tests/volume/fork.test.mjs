import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { defineCommand } from "tenantbox";
import { createTenantHome, NAMES_A_PATH } from "../place.mjs";
import { open, sandboxError, scratchFolder } from "../support.mjs";
import { describeTree, sh } from "./support.mjs";

async function fork(t, home, ...args) {
  const forked = await home.fork(...args);
  t.after(() => forked.close());
  return { home: forked, session: await forked.openSession("main") };
}

for (const place of ["on disk", "in memory"]) {
  test(`a fork ${place} has the files and options, and nothing else`, async (t) => {
    const whoami = defineCommand("tenant", (_, ctx) => ({ stdout: `${ctx.tenantId} hunter2\n` }));
    const origin = await open(t, {
      dataDir: place === "on disk" ? scratchFolder() : undefined,
      workspaceFiles: { seed: "deleted below" },
      sandbox: { secrets: ["hunter2"], customCommands: [whoami] },
    });
    await sh(
      origin.session,
      "rm seed; mkdir -p d/e; seq 50000 > d/big; cp d/big copy; ln copy hard; ln -s d s; export N=1",
    );
    await origin.home.snapshot();
    await origin.home.attachments.add("a.txt", "attached");
    const tree = await describeTree(origin.session);

    const { home, session } = await fork(t, origin.home, "Copy|1");
    assert.deepEqual([home.tenantId, await home.audit.list(), await home.listSnapshots()], ["Copy|1", [], []]);
    assert.deepEqual(await home.attachments.list(), []);
    assert.equal(await describeTree(session), tree);
    assert.deepEqual(await home.volume.usage(), await origin.home.volume.usage());
    assert.equal(await sh(session, "tenant; echo ${N-unset}"), "Copy|1 ***REDACTED***\nunset\n");
    await sh(session, "rm -r d; echo own >> hard");
    assert.equal(await describeTree(origin.session), tree);
    await origin.home.close();
    assert.equal(await sh(session, "wc -l < copy"), "50001\n");
  });
}

test("a fork is a tenant like any other, and never replaces one", async (t) => {
  const dataDir = scratchFolder();
  const { home } = await open(t, { dataDir, workspaceFiles: { f: "origin" } });
  const copy = await home.fork("copy");
  await copy.volume.writeFile("f", "copy");
  await assert.rejects(home.fork("copy"), sandboxError("INVALID_ARGUMENT", /exists/));
  await copy.close();
  await assert.rejects(home.fork("copy"), sandboxError("INVALID_ARGUMENT", /exists/));
  for (const id of ["test", "", 7]) await assert.rejects(home.fork(id), sandboxError("INVALID_ARGUMENT", /tenantId/));
  await assert.rejects(home.fork("x", { sandbox: false }), sandboxError("INVALID_ARGUMENT", /sandbox/));
  await home.close();
  assert.deepEqual(readdirSync(join(dataDir, "tenants")).sort(), ["copy.db", "test.db"]);
  assert.equal(await (await open(t, { dataDir, tenantId: "copy" })).session.readFile("f"), "copy");
});

test("the fork of a volumePath goes beside it, or where it is told", NAMES_A_PATH, async (t) => {
  const [folder, dataDir] = [scratchFolder(), scratchFolder()];
  const home = await createTenantHome({ tenantId: "a", volumePath: join(folder, "x.db"), workspaceFiles: { f: "1" } });
  t.after(() => home.close());
  await fork(t, home, "../b");
  assert.ok(readdirSync(folder).some((name) => name.startsWith("____b.")));
  const inMemory = await fork(t, home, "c", { volumePath: ":memory:" });
  const onDisk = await fork(t, inMemory.home, "d", { dataDir });
  assert.ok(existsSync(join(dataDir, "tenants", "d.db")));
  assert.equal(await onDisk.session.readFile("f"), "1");
});
