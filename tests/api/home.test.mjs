import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openSession, SandboxError } from "tenantbox";
import { createTenantHome, IS_REMOTE, NAMES_A_PATH, OWNS_THE_VOLUME } from "../place.mjs";
import { open, runNode, sandboxError, scratchFolder } from "../support.mjs";

test("a plain id is stored under its own name", async (t) => {
  const dataDir = scratchFolder();
  const { home } = await open(t, { dataDir, tenantId: "acme_1-x" });
  assert.equal(home.tenantId, "acme_1-x");
  assert.ok(existsSync(join(dataDir, "tenants", "acme_1-x.db")));
});

test("distinct ids never share a volume or leave dataDir", async () => {
  const dataDir = scratchFolder();
  const ids = ["a", "A", "auth0|7", "auth0_7", "../x", "..", "/", "a.db", "é", "e\u0301", "a\0", "É".repeat(100)];
  for (const tenantId of ids) {
    const home = await createTenantHome({ tenantId, dataDir, workspaceFiles: { owner: tenantId } });
    assert.equal(await home.volume.readFile("owner"), tenantId);
    await home.close();
  }
  assert.deepEqual(readdirSync(dataDir), IS_REMOTE ? ["parcels", "tenants"] : ["tenants"]);
  const volumes = readdirSync(join(dataDir, "tenants")).filter((name) => name.endsWith(".db"));
  assert.equal(new Set(volumes.map((name) => name.toLowerCase())).size, ids.length);
});

test("a bad option is an error that names it", async () => {
  const cases = [
    [{ tenantId: undefined }, /tenantId/],
    [{ tenantId: "" }, /tenantId/],
    [{ tenantId: "x".repeat(201) }, /tenantId/],
    [{ tenantId: "\ud800" }, /tenantId/],
    [{ tenantID: "x" }, /Unknown option tenantID/],
    [{ workspaceFiles: new Map([["a", "b"]]) }, /workspaceFiles must be an object/],
    [{ workspaceFiles: { "../up": "" } }, /\.\.\/up/],
    [{ workspaceFiles: { "/etc/x": "" } }, /\/etc\/x/],
    [{ workspaceFiles: { ["x".repeat(256)]: "" } }, /workspaceFiles/],
    [{ workspaceFiles: { a: "", "a/b": "" } }, /workspaceFiles has \/workspace\/a as/],
    [{ workspaceFiles: { a: 1 } }, /workspaceFiles\.a /],
    [{ workspaceFiles: { a: new Float64Array(1) } }, /workspaceFiles\.a /],
    [{ sandbox: "yes" }, /sandbox/],
    [{ sandbox: { secret: [] } }, /Unknown option sandbox\.secret\b/],
    [{ sandbox: { secrets: [1] } }, /sandbox\.secrets\[0\]/],
    [{ sandbox: { env: { A: 1 } } }, /sandbox\.env\.A/],
    [{ sandbox: { env: { "A=B": "" } } }, /sandbox\.env\.A=B/],
    [{ sandbox: { limits: { timeoutMs: 0 } } }, /sandbox\.limits\.timeoutMs/],
    [{ sandbox: { limits: { memoryBytes: Number.NaN } } }, /sandbox\.limits\.memoryBytes/],
    [{ sandbox: { limits: { timeout: 5 } } }, /Unknown option sandbox\.limits\.timeout\b/],
    [{ sandbox: { customCommands: [() => {}] } }, /sandbox\.customCommands\[0\]/],
  ];
  for (const [options, message] of cases) {
    const opening = createTenantHome({ tenantId: "t", volumePath: ":memory:", ...options });
    await assert.rejects(opening, sandboxError("INVALID_ARGUMENT", message));
  }
  await assert.rejects(createTenantHome(), (error) => error instanceof SandboxError && /tenantId/.test(error.message));
  // A service refuses these two whatever their value.
  const [code, ofProvider] = IS_REMOTE ? ["PERMISSION_DENIED", /sandbox\.provider/] : ["INVALID_ARGUMENT", /"x"/];
  await assert.rejects(createTenantHome({ tenantId: "t", dataDir: 7 }), sandboxError(code, /dataDir/));
  await assert.rejects(createTenantHome({ tenantId: "t", sandbox: { provider: "x" } }), sandboxError(code, ofProvider));
});

test("an error never quotes a misplaced secret", async () => {
  const opening = createTenantHome({ tenantId: "t", sandbox: { secrets: "hunter2" } });
  await assert.rejects(opening, (error) => !error.message.includes("hunter2"));
});

test("options that refer to themselves, or throw, only reject", async () => {
  const sandbox = {};
  sandbox.env = sandbox;
  await assert.rejects(createTenantHome({ tenantId: "t", sandbox }), sandboxError("INVALID_ARGUMENT", /env/));
  const workspaceFiles = {
    get a() {
      throw new Error("from a getter");
    },
  };
  await assert.rejects(createTenantHome({ tenantId: "t", workspaceFiles }), /from a getter/);
});

test("workspaceFiles seeds text and bytes, and never overwrites", async (t) => {
  const dataDir = scratchFolder();
  const bytes = new Uint8Array([9, 0, 255, 9]).subarray(1, 3);
  const first = await open(t, { dataDir, workspaceFiles: { "a/b.txt": "one", bin: bytes, empty: new Uint8Array() } });
  assert.deepEqual([...(await first.session.readFileBytes("bin"))], [0, 255]);
  assert.equal(await first.session.readFile("empty"), "");
  await first.home.close();
  const { session } = await open(t, { dataDir, workspaceFiles: { "a/b.txt": "two", c: "new" } });
  assert.deepEqual([await session.readFile("a/b.txt"), await session.readFile("c")], ["one", "new"]);
});

test("what a script leaves in a seed's way does not keep the home from opening", async (t) => {
  const options = { dataDir: scratchFolder(), workspaceFiles: { "a/f": "", "b/f": "", "c/f": "" } };
  const { session } = await open(t, options);
  assert.equal((await session.bash("rm -r a b c/f; ln -s nowhere a; touch b; chmod 500 c")).exitCode, 0);
  await open(t, options);
});

test("a seed over the quota is an error", async (t) => {
  const opening = open(t, {
    workspaceFiles: { f: "x".repeat(200_000) },
    sandbox: { limits: { volumeBytes: 100_000 } },
  });
  await assert.rejects(opening, sandboxError("QUOTA_EXCEEDED"));
});

test("handles on a tenant share its volume, keep their own options and close on their own", async (t) => {
  const dataDir = scratchFolder();
  const first = await open(t, { dataDir, sandbox: { env: { WHO: "first" } } });
  const second = await open(t, { dataDir: join(dataDir, "x", ".."), sandbox: { env: { WHO: "second" } } });
  await first.session.bash("echo $WHO >> log");
  await second.session.bash("echo $WHO >> log");
  await first.home.close();
  await assert.rejects(first.session.bash("true"), sandboxError("CLOSED"));
  assert.equal(await second.session.readFile("log"), "first\nsecond\n");
});

test("a tenant can be opened and closed from many places at once", async () => {
  const dataDir = scratchFolder();
  const visit = async (_, index) => {
    for (let round = 0; round < 5; round++) {
      const home = await createTenantHome({ tenantId: "t", dataDir });
      await home.volume.writeFile(`f${index}`, `${round}`);
      await home.close();
    }
  };
  await Promise.all(Array.from({ length: 4 }, visit));
});

test("volumes in memory are private", async (t) => {
  await open(t, { workspaceFiles: { a: "" } });
  assert.deepEqual(await (await open(t)).session.listFiles(), []);
});

test("two tenants cannot have one volumePath open", NAMES_A_PATH, async (t) => {
  const volumePath = join(scratchFolder(), "new", "folder", "v.db");
  await open(t, { volumePath });
  await assert.rejects(createTenantHome({ tenantId: "b", volumePath }), sandboxError("INVALID_ARGUMENT", /tenantId/));
});

test("a second process gets VOLUME_LOCKED until the first closes", OWNS_THE_VOLUME, async (t) => {
  const dataDir = scratchFolder();
  const { home } = await open(t, { dataDir });
  const source = `import { createTenantHome } from "tenantbox";
    const opening = createTenantHome({ tenantId: "test", dataDir: ${JSON.stringify(dataDir)} });
    console.log(await opening.then(() => "opened", (error) => error.code));`;
  assert.equal((await runNode(source)).stdout, "VOLUME_LOCKED\n");
  await home.close();
  assert.equal((await runNode(source)).stdout, "opened\n");
});

test("a file that is not a volume is refused and left alone", NAMES_A_PATH, async () => {
  const volumePath = join(scratchFolder(), "notes.txt");
  const content = "not a database\n".repeat(100);
  writeFileSync(volumePath, content);
  await assert.rejects(createTenantHome({ tenantId: "t", volumePath }), sandboxError("VOLUME_CORRUPT", /notes\.txt/));
  assert.equal(readFileSync(volumePath, "utf8"), content);
  const opening = createTenantHome({ tenantId: "t", dataDir: volumePath });
  await assert.rejects(opening, sandboxError("INVALID_ARGUMENT", /dataDir/));
});

test("a call that has returned survives kill -9", OWNS_THE_VOLUME, async (t) => {
  const dataDir = scratchFolder();
  await runNode(`import { createTenantHome } from "tenantbox";
    const home = await createTenantHome({ tenantId: "test", dataDir: ${JSON.stringify(dataDir)} });
    await (await home.openSession("main")).bash("mkdir d; cd d; echo kept > f; export N=1");
    process.kill(process.pid, "SIGKILL");`);
  const { home, session } = await open(t, { dataDir });
  assert.equal((await session.bash("cat f; echo $N")).stdout, "kept\n1\n");
  assert.equal((await home.audit.verify()).records, 2);
});

test("close lets a short call finish, aborts a long one, and can be repeated", async (t) => {
  const { home, session } = await open(t);
  const [short, long] = [session.bash("echo done"), session.bash("sleep 20")];
  await Promise.all([home.close(), home[Symbol.asyncDispose]()]);
  assert.deepEqual([(await short).stdout, (await long).exitCode], ["done\n", 130]);
  for (const call of [() => home.openSession("s"), home.audit.list, home.volume.usage, () => session.readFile("a")]) {
    await assert.rejects(call, sandboxError("CLOSED"));
  }
});

test("sandbox: false gives no shell and no tools", async (t) => {
  const { home, session } = await open(t, { sandbox: false, workspaceFiles: { a: "kept" } });
  assert.deepEqual(session.tools, {});
  await assert.rejects(session.bash("true"), sandboxError("UNSUPPORTED", /sandbox/));
  assert.equal(await home.volume.readFile("a"), "kept");
});

test("openSession checks its arguments", async (t) => {
  const { home } = await open(t);
  assert.equal((await openSession(home, "chat")).id, "chat");
  await assert.rejects(openSession({}, "chat"), sandboxError("INVALID_ARGUMENT", /home/));
  await assert.rejects(home.openSession(""), sandboxError("INVALID_ARGUMENT", /id/));
  await assert.rejects(openSession(home, "chat", { tools: [] }), sandboxError("INVALID_ARGUMENT", /tools/));
});

test("home.volume is not bound by the modes that scripts set", async (t) => {
  const { home, session } = await open(t, { workspaceFiles: { "d/f": "kept" } });
  await session.bash("chmod 000 d/f d");
  assert.equal(await home.volume.readFile("d/f"), "kept");
  for (const path of ["d/f", "d/e/new"]) await home.volume.writeFile(path, "written");
  const listed = await home.volume.listFiles("d", { depth: Infinity });
  assert.deepEqual(
    listed.map(({ name, mode }) => [name, mode]),
    [
      ["e", 0o755],
      ["new", 0o644],
      ["f", 0],
    ],
  );
  await home.volume.remove("d");
});

test("home.volume is neither guarded, redacted nor audited", async (t) => {
  const { home } = await open(t, { sandbox: { secrets: ["hunter2"], limits: { volumeBytes: 1 << 20 } } });
  const { volume } = home;
  await volume.writeFile("app/.env", "KEY=hunter2");
  assert.equal(await volume.readFile("/workspace/app/.env"), "KEY=hunter2");
  assert.deepEqual(await volume.readFileBytes("app/.env"), Buffer.from("KEY=hunter2"));
  const { usedBytes, totalBytes } = await volume.usage();
  assert.ok(usedBytes >= 11 && totalBytes === 1 << 20);
  assert.equal((await volume.listFiles(".", { depth: Infinity })).length, 2);
  await volume.remove("app");
  assert.deepEqual(await volume.listFiles(), []);
  await assert.rejects(volume.remove("app"), sandboxError("NOT_FOUND"));
  await assert.rejects(volume.remove("."), sandboxError("INVALID_ARGUMENT"));
  await assert.rejects(volume.writeFile("/tmp/x", ""), sandboxError("INVALID_ARGUMENT", /workspace/));
  assert.deepEqual(await home.audit.list(), []);
});
