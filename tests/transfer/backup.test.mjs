// Backups, what they share with exports, and the deletion of a tenant.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { backupTenant, deleteTenant, IS_REMOTE, NAMES_A_PATH, OWNS_THE_VOLUME } from "../place.mjs";
import { open, runNode, sandboxError, scratchFolder } from "../support.mjs";
import { hostFile, inSandbox, namesIn, openFile } from "./support.mjs";

const METHODS = ["backup", "exportTar"];

async function openLarge(t) {
  const dataDir = scratchFolder();
  const opened = await open(t, { dataDir });
  await opened.home.volume.writeFile("large", randomBytes(48 << 20));
  return opened;
}

for (const place of ["on disk", "in memory"]) {
  test(`the backup of a volume ${place} opens, with its snapshots and audit`, async (t) => {
    const { home, session } = await open(t, place === "on disk" ? { dataDir: scratchFolder() } : {});
    await inSandbox(session, "echo first > a");
    const { id } = await home.snapshot("early");
    await inSandbox(session, "echo second > a; export KEPT=yes");
    const [folder, audit] = [scratchFolder(), await home.audit.verify()];
    await home.backup(join(folder, "new/copy.db"));
    assert.deepEqual(readdirSync(join(folder, "new")), ["copy.db"]);

    const copy = await openFile(t, join(folder, "new/copy.db"));
    assert.deepEqual(await copy.home.audit.verify(), audit);
    assert.equal(await inSandbox(copy.session, "cat a; echo $KEPT"), "second\nyes\n");
    await copy.home.restore(id);
    assert.deepEqual([await copy.home.volume.readFile("a"), await home.volume.readFile("a")], ["first\n", "second\n"]);
    assert.equal((await home.audit.list({ order: "newest" }))[0].kind, "backup");
  });
}

for (const method of METHODS) {
  test(`${method} takes one moment's state, while calls go on`, async (t) => {
    const [{ home, session }, path] = [await openLarge(t), join(scratchFolder(), "copy")];
    await inSandbox(session, "mkdir a; echo token > a/token");
    const { promise: started, resolve: onProgress } = withResolvers();
    let [isDone, calls] = [false, 0];
    const copied = home[method](path, { onProgress }).finally(() => (isDone = true));
    await started;
    // The token is in the folder that is read first, and then in the one that is read last.
    await inSandbox(session, "mv a z");
    for (; !isDone; calls++) await inSandbox(session, "echo more >> z/token");
    await copied;
    assert.ok(calls > 0);

    const copy = await (method === "backup" ? openFile(t, path) : open(t));
    if (method === "exportTar") await copy.home.importTar(path);
    assert.deepEqual(await namesIn(copy.home), ["a", "a/token", "large"]);
    assert.equal(await inSandbox(copy.session, "cksum large a/token"), await expectedSums(session));
  });

  test(`an aborted ${method} leaves the earlier file, and nothing beside it`, async (t) => {
    const [{ home }, path, controller] = [await openLarge(t), hostFile("earlier"), new AbortController()];
    const options = { signal: controller.signal, onProgress: () => controller.abort() };
    await assert.rejects(home[method](path, options), { name: "AbortError" });
    assert.deepEqual([readFileSync(path, "utf8"), readdirSync(join(path, ".."))], ["earlier", ["file"]]);
    await home[method](path);
    assert.ok(readFileSync(path).length > 48 << 20);
  });

  test(`${method} never replaces a volume, or a file that belongs to one`, async (t) => {
    const dataDir = scratchFolder();
    await (await open(t, { dataDir, tenantId: "closed" })).home.close();
    await openFile(t, join(dataDir, "elsewhere.db"));
    const { home, session } = await open(t, { dataDir, workspaceFiles: { a: "whole" } });
    symlinkSync(join(dataDir, "tenants/test.db"), join(dataDir, "alias"));
    writeFileSync(join(dataDir, "crashed.db-wal"), "frames");
    const own = ["", "-wal", "-shm", "-lock"].map((ending) => `tenants/test.db${ending}`);
    for (const name of [...own, "alias", "tenants/closed.db", "elsewhere.db", "crashed.db", "tenants", "folder/"]) {
      await assert.rejects(home[method](`${dataDir}/${name}`), sandboxError("INVALID_ARGUMENT"), name);
    }
    assert.equal(await inSandbox(session, "cat a"), "whole");
  });
}

async function expectedSums(session) {
  return inSandbox(session, "cksum large; echo $(echo token | cksum) a/token");
}

function withResolvers() {
  const made = {};
  made.promise = new Promise((resolve) => Object.assign(made, { resolve }));
  return made;
}

test(
  "backupTenant takes one moment's state from another process, and never replaces the volume",
  NAMES_A_PATH,
  async (t) => {
    const [tenant, path] = [{ tenantId: "test", volumePath: join(scratchFolder(), "live.db") }, hostFile("")];
    await assert.rejects(backupTenant(tenant, path), sandboxError("NOT_FOUND"));
    const { home, session } = await open(t, { ...tenant, workspaceFiles: { large: randomBytes(16 << 20) } });
    await inSandbox(session, "echo >> count");
    let result;
    const source = `import { backupTenant } from "tenantbox"; await backupTenant(...${JSON.stringify([tenant, path])});`;
    runNode(source).then((ended) => (result = ended));
    while (!result) await inSandbox(session, "echo >> count");
    assert.equal(result.stderr, "");

    const copy = await open(t, { volumePath: path });
    const { ok, records } = await copy.home.audit.verify();
    assert.deepEqual([ok, records], [true, (await copy.home.volume.readFile("count")).length]);
    await home.close();
    await assert.rejects(backupTenant(tenant, tenant.volumePath), sandboxError("INVALID_ARGUMENT", /tenant's volume/));
  },
);

test("deleteTenant removes all of one tenant, and nothing of another", OWNS_THE_VOLUME, async (t) => {
  const dataDir = scratchFolder();
  await (await open(t, { dataDir, tenantId: "other" })).home.close();
  const killed = await runNode(`
    import { createTenantHome } from "tenantbox";
    await createTenantHome({ tenantId: "Auth|7", dataDir: ${JSON.stringify(dataDir)}, workspaceFiles: { a: "" } });
    process.kill(process.pid, "SIGKILL");
  `);
  assert.deepEqual([killed.signal, readdirSync(join(dataDir, "tenants")).length], ["SIGKILL", 5]);
  assert.equal(await deleteTenant({ tenantId: "Auth|7", dataDir }), true);
  assert.deepEqual(readdirSync(join(dataDir, "tenants")), ["other.db"]);
  assert.deepEqual(await namesIn((await open(t, { dataDir, tenantId: "Auth|7" })).home), []);
});

test("deleteTenant says when there was nothing, and creates nothing", async () => {
  const folder = scratchFolder();
  assert.equal(await deleteTenant({ tenantId: "none", dataDir: join(folder, "data") }), false);
  // A service makes its folders when it starts.
  const made = readdirSync(folder, { recursive: true }).filter(
    (name) => !(IS_REMOTE && /^data(.parcels|.tenants)?$/.test(name)),
  );
  assert.deepEqual(made, []);
});

test("deleteTenant refuses a tenant that is open, here or in another process", async (t) => {
  const tenant = { tenantId: "test", dataDir: scratchFolder() };
  const { home } = await open(t, { ...tenant, workspaceFiles: { a: "kept" } });
  await assert.rejects(deleteTenant(tenant), sandboxError("VOLUME_LOCKED", /Close/));
  const source = `import { deleteTenant } from "tenantbox"; await deleteTenant(${JSON.stringify(tenant)});`;
  assert.match((await runNode(source)).stderr, /VOLUME_LOCKED/);
  assert.equal(await home.volume.readFile("a"), "kept");
  await home.close();
  assert.equal(await deleteTenant(tenant), true);
});

test("deleteTenant leaves a file that is no volume, and checks its options", NAMES_A_PATH, async () => {
  const volumePath = hostFile("a letter");
  await assert.rejects(deleteTenant({ tenantId: "test", volumePath }), sandboxError("VOLUME_CORRUPT"));
  assert.equal(readFileSync(volumePath, "utf8"), "a letter");
  const dataDir = scratchFolder();
  for (const options of [
    undefined,
    { dataDir },
    { tenantId: "\ud800", dataDir },
    { tenantId: "a", dataDri: dataDir },
  ]) {
    await assert.rejects(deleteTenant(options), sandboxError("INVALID_ARGUMENT"));
  }
});
