// What every import promises: it stays inside /workspace and the quota, and happens wholly or not at all.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { OWNS_THE_VOLUME } from "../place.mjs";
import { open, runNode, sandboxError, scratchFolder } from "../support.mjs";
import { archiveOf, describeSandbox, hostFile, hostFolder, inSandbox, member, namesIn } from "./support.mjs";

const MIB = 1 << 20;
const REPLACEMENT = { name: "mine", content: "replaced" };
const after = (...members) => archiveOf(REPLACEMENT, ...members);
const pax = (...records) => ({
  name: "pax",
  type: "x",
  content: records.map((record) => `${record.length + 4} ${record}\n`).join(""),
});
const flipped = (bytes, index) => bytes.with(index, bytes.at(index) ^ 1);

const BAD_ARCHIVES = {
  "a name that leads up": [after({ name: "../tmp/x" }), /not a path inside/],
  "a name that leads up further in": [after({ name: "a/../../x" }), /not a path inside/],
  "a pax name that leads up": [after(pax("path=../escaped"), { name: "x" }), /not a path inside/],
  "a file under a symlink": [after({ name: "l", type: "2", link: "/tmp" }, { name: "l/x" }), /no folder/],
  "a file under a relative symlink": [after({ name: "l", type: "2", link: ".." }, { name: "l/d/x" }), /no folder/],
  "a file under the volume's own symlink": [after({ name: "out/x" }), /is a folder in the source/],
  "a file in a folder's place": [after({ name: "folder" }), /is a folder in the volume/],
  "a hard link that leads up": [after({ name: "h", type: "1", link: "../mine" }), /not a path inside/],
  "a hard link to a file of the volume": [after({ name: "h", type: "1", link: "folder/file" }), /not among/],
  "a hard link through a symlink": [
    after({ name: "l", type: "2", link: "/workspace" }, { name: "h", type: "1", link: "l/mine" }),
    /not among/,
  ],
  "a name that is too long": [after({ name: "n", type: "L", content: "n".repeat(300) }, { name: "n" }), /too long/],
  "a long name of gigabytes": [after({ name: "n", type: "L", size: 2 ** 32 }), /too large/],
  "a malformed pax header": [after({ name: "x", type: "x", content: "99 path=x\n" }, { name: "x" }), /malformed/],
  "a map that is not the content's": [after(pax("GNU.sparse.size=9", "GNU.sparse.map=8,5"), { name: "s" }), /map/],
  "a cut in a file": [after({ name: "x", content: "x".repeat(5000) }).subarray(0, 3000), /cut short/],
  "a cut between members": [member(REPLACEMENT), /cut short/],
  "a damaged header": [flipped(after({ name: "x" }), 1024), /damaged/],
  "a cut in gzip": [gzipSync(after()).subarray(0, -4), /cut short/],
  "a wrong checksum in gzip": [flipped(gzipSync(after()), -6), /checksum/],
  "no content": ["", /not a tar archive/],
  text: ["not an archive\n".repeat(100), /not a tar archive/],
  "gzipped text": [gzipSync("not an archive\n".repeat(100)), /something else/],
};

for (const [fault, [archive, message]] of Object.entries(BAD_ARCHIVES)) {
  test(`an archive with ${fault} is refused, and changes nothing`, async (t) => {
    const { home, session } = await open(t, { workspaceFiles: { mine: "mine", "folder/file": "" } });
    await inSandbox(session, "ln -s /tmp out");
    const before = [await describeSandbox(session), await home.volume.usage()];
    await assert.rejects(home.importTar(hostFile(archive)), sandboxError("INVALID_ARGUMENT", message));
    assert.deepEqual([await describeSandbox(session), await home.volume.usage()], before);
    const [record] = await home.audit.list({ kind: "import" });
    assert.match(record.reason, message);
    assert.deepEqual(record.changes, []);
  });
}

test("an absolute name is made relative, and a symlink is replaced and not written through", async (t) => {
  const { home, session } = await open(t, { workspaceFiles: { target: "kept" } });
  await inSandbox(session, "ln -s target link");
  await home.importTar(hostFile(archiveOf({ name: "/etc/passwd", content: "x" }, { name: "link", content: "new" })));
  assert.equal(await inSandbox(session, "cat etc/passwd link target"), "xnewkept");
});

test("into must stay in /workspace, through symlinks too", async (t) => {
  const [folder, { home, session }] = [hostFolder({ a: "a" }), await open(t)];
  await inSandbox(session, "mkdir real; ln -s real in; ln -s /tmp out");
  for (const into of ["..", "/tmp", "/workspace2", "out/x"]) {
    await assert.rejects(home.importFolder(folder, { into }), sandboxError("INVALID_ARGUMENT", /under \/workspace/));
  }
  await home.importFolder(folder, { into: "in/new" });
  assert.equal(await home.volume.readFile("real/new/a"), "a");
});

test("an import cannot pass the quota, and what it replaces does not count", async (t) => {
  const { home } = await open(t, { sandbox: { limits: { volumeBytes: MIB } } });
  const file = (name, letter) => ({ name, content: letter.repeat(700_000) });
  await home.importTar(hostFile(archiveOf(file("a", "1"))));
  await home.importTar(hostFile(archiveOf(file("a", "2"))));
  const names = Array.from({ length: 9000 }, (_, number) => ({ name: `empty${number}` }));
  const tooMuch = [[file("b", "3")], [file("a", "3"), file("b", "3")], [{ name: "a", size: 2 ** 32 }], names];
  for (const members of tooMuch) {
    await assert.rejects(home.importTar(hostFile(gzipSync(archiveOf(...members)))), sandboxError("QUOTA_EXCEEDED"));
  }
  assert.deepEqual([await namesIn(home), (await home.volume.readFile("a"))[0]], [["a"], "2"]);
});

test("an import merges folders, is in the audit, and can be undone", async (t) => {
  const workspaceFiles = { "src/old": "old", "src/both": "before" };
  const [folder, { home, session }] = [
    hostFolder({ "src/both": "after", "new/a": "a" }),
    await open(t, { workspaceFiles }),
  ];
  const before = await describeSandbox(session);
  assert.deepEqual(await home.importFolder(folder), { entries: 4, bytes: 6, skipped: [] });
  assert.equal(await inSandbox(session, "cat src/old src/both new/a"), "oldaftera");

  const [record] = await home.audit.list({ kind: "import" });
  assert.equal(record.subject, folder);
  assert.deepEqual(record.changes, [
    { path: "/workspace/new/a", kind: "created" },
    { path: "/workspace/src/both", kind: "modified" },
  ]);
  await home.undo(record);
  const withoutFolders = (description) => description.replace(/^\.\/src \d.*\n/m, "");
  assert.equal(withoutFolders(await describeSandbox(session)), withoutFolders(before));
  assert.equal((await home.audit.verify()).ok, true);
});

/** Long enough that an event is heard before its end. */
const largeFolder = () => hostFolder(Object.fromEntries(Array.from({ length: 48 }, (_, n) => [n, randomBytes(MIB)])));

test("an abort rejects with its reason, and takes back what had been read", async (t) => {
  const [folder, { home }, controller] = [largeFolder(), await open(t), new AbortController()];
  const options = { signal: controller.signal, onProgress: () => controller.abort(new Error("enough")) };
  await assert.rejects(home.importFolder(folder, options), /enough/);
  await assert.rejects(home.importFolder(folder, options), /enough/);
  assert.deepEqual([await namesIn(home), (await home.volume.usage()).usedBytes], [[], 0]);
});

test(
  "what a killed import left is unreadable, is not exported, and goes with the next import",
  OWNS_THE_VOLUME,
  async (t) => {
    const dataDir = scratchFolder();
    const { signal } = await runNode(`
    import { createTenantHome } from "tenantbox";
    const home = await createTenantHome({ tenantId: "test", dataDir: ${JSON.stringify(dataDir)} });
    home.importFolder(${JSON.stringify(largeFolder())});
    while ((await home.volume.usage()).usedBytes < ${2 * MIB});
    await home.volume.writeFile("saved", "");
    process.kill(process.pid, "SIGKILL");
  `);
    assert.equal(signal, "SIGKILL");
    const { home, session } = await open(t, { dataDir });
    assert.equal((await session.bash("cat .tenantbox-import-*/0")).exitCode, 126);
    assert.equal((await home.exportTar(join(dataDir, "out.tar"))).entries, 1);
    await home.importFolder(hostFolder({ a: "" }));
    assert.deepEqual(await namesIn(home), ["a", "saved"]);
  },
);

test("progress ends at the total", async (t) => {
  const [archive, { home }, reports] = [archiveOf({ name: "a", content: "a".repeat(MIB) }), await open(t), []];
  await home.importTar(hostFile(archive), { onProgress: (progress) => reports.push(progress) });
  assert.ok(reports[0].bytes < archive.length);
  assert.deepEqual(reports.at(-1), { entries: 1, bytes: archive.length, totalBytes: archive.length });
});

test("a source or an option that is wrong is named", async (t) => {
  const [folder, { home }] = [hostFolder({ "a.xz": Buffer.from("fd377a585a0000", "hex") }), await open(t)];
  for (const method of ["importTar", "importFolder", "importAgentFs"]) {
    await assert.rejects(home[method](join(folder, "none")), sandboxError("NOT_FOUND", /none/));
    await assert.rejects(home[method](), sandboxError("INVALID_ARGUMENT", /hostPath/));
    await assert.rejects(home[method](folder, { to: "x" }), sandboxError("INVALID_ARGUMENT", /Unknown option to/));
  }
  await assert.rejects(home.importTar(folder), sandboxError("INVALID_ARGUMENT", /importFolder/));
  await assert.rejects(home.importTar(join(folder, "a.xz")), sandboxError("UNSUPPORTED", /xz/));
  await assert.rejects(home.importAgentFs(join(folder, "a.xz")), sandboxError("INVALID_ARGUMENT", /no SQLite/));
  await assert.rejects(home.importFolder(folder, { exclude: ["[a"] }), sandboxError("INVALID_ARGUMENT", /exclude/));
  await assert.rejects(home.importFolder(folder, { signal: {} }), sandboxError("INVALID_ARGUMENT", /signal/));
  await home.close();
  await assert.rejects(home.importFolder(folder), sandboxError("CLOSED"));
});
