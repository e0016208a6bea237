// Export and import of archives, against GNU tar.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { open, sandboxError, scratchFolder } from "../support.mjs";
import {
  AWKWARD_TREE,
  archiveOf,
  describeHost,
  describeSandbox,
  hostFile,
  inSandbox,
  NEEDS_GNU,
  namesIn,
  onHost,
} from "./support.mjs";

const FORMATS = [
  "--format=gnu",
  "--format=gnu --sparse --gzip",
  "--format=oldgnu --sparse",
  "--format=pax --sparse-version=0.0",
  "--format=pax --sparse-version=0.1",
  "--format=pax --sparse-version=1.0",
  "--format=gnu --label=volume --listed-incremental=../state",
];

for (const format of FORMATS) {
  test(`imports what tar ${format} writes`, NEEDS_GNU, async (t) => {
    const folder = scratchFolder();
    onHost(folder, `mkdir tree; cd tree; ${AWKWARD_TREE} tar ${format} -cf ../archive .`);
    const { home, session } = await open(t);
    await home.importTar(join(folder, "archive"));
    assert.equal(await describeSandbox(session), describeHost(join(folder, "tree")));
    assert.equal((await home.volume.usage()).usedBytes < 2 << 20, format.includes("sparse"));
  });
}

test("imports the ustar and v7 formats", NEEDS_GNU, async (t) => {
  const folder = scratchFolder();
  const deep = `${"d".repeat(90)}/${"f".repeat(90)}`;
  onHost(folder, `mkdir old ${"d".repeat(90)}; echo 1 > ${deep}; echo 2 > old/file`);
  onHost(folder, `tar --format=ustar -cf ustar ${deep}; tar --format=v7 -cf v7 old`);
  const { home } = await open(t);
  await home.importTar(join(folder, "ustar"));
  await home.importTar(join(folder, "v7"));
  assert.deepEqual([await home.volume.readFile(deep), await home.volume.readFile("old/file")], ["1\n", "2\n"]);
});

for (const name of ["out.tar", "out.tar.gz"]) {
  test(`GNU tar unpacks ${name} to the same tree, and so does an import`, NEEDS_GNU, async (t) => {
    const [folder, { home, session }, other] = [scratchFolder(), await open(t), await open(t)];
    await inSandbox(session, `${AWKWARD_TREE} touch -d '2022-01-01 00:00:00.123456789' big src`);
    await home.exportTar(join(folder, name));
    assert.equal(onHost(folder, `mkdir tree; tar --warning=no-timestamp -xpf ${name} -C tree 2>&1`), "");
    await other.home.importTar(join(folder, name));

    const expected = await describeSandbox(session);
    assert.equal(describeHost(join(folder, "tree")), expected);
    assert.equal(await describeSandbox(other.session), expected);
    assert.equal(readFileSync(join(folder, name))[0] === 0x1f, name.endsWith(".gz"));
  });
}

test("a file of a terabyte of holes moves as a few blocks", async (t) => {
  const [path, { home, session }, other] = [join(scratchFolder(), "out.tar"), await open(t), await open(t)];
  await inSandbox(session, "truncate -s 1T huge; echo end >> huge");
  await home.exportTar(path);
  assert.ok(statSync(path).size < 10_000);
  await other.home.importTar(path);
  assert.equal(await inSandbox(other.session, "stat -c %s huge; tail -c 4 huge"), `${2 ** 40 + 4}\nend\n`);
});

test("an empty volume exports an archive that imports", async (t) => {
  const [path, { home }] = [join(scratchFolder(), "out.tar"), await open(t)];
  assert.deepEqual(await home.exportTar(path), { entries: 0, bytes: 0, skipped: [] });
  assert.equal((await home.importTar(path)).entries, 0);
  assert.deepEqual(await namesIn(home), []);
});

test("from, exclude and into choose what moves, and where to", async (t) => {
  const workspaceFiles = { "app/a.js": "a", "app/b.log": "b", "app/lib/c.js": "c", "app/deps/d.js": "d", apple: "e" };
  const [path, { home }, other] = [join(scratchFolder(), "out"), await open(t, { workspaceFiles }), await open(t)];
  await home.exportTar(path, { from: "app", exclude: ["*.log", "deps/"], gzip: true });
  await other.home.importTar(path, { into: "x/y" });
  assert.deepEqual(await namesIn(other.home), ["x", "x/y", "x/y/a.js", "x/y/lib", "x/y/lib/c.js"]);

  await other.home.volume.remove("x");
  await home.exportTar(path);
  await other.home.importTar(path, { from: "./app/", exclude: ["./lib", "*.js", "!a.js"] });
  assert.deepEqual(await namesIn(other.home), ["a.js", "b.log", "deps"]);
  await assert.rejects(other.home.importTar(path, { from: "apple" }), sandboxError("NOT_FOUND", /no folder "apple"/));
  await assert.rejects(home.exportTar(path, { from: "/etc" }), sandboxError("INVALID_ARGUMENT", /under \/workspace/));
  await assert.rejects(home.exportTar(`${path}.zip`), sandboxError("INVALID_ARGUMENT", /another format/));
});

test("the later of two members wins, and special files are listed as skipped", async (t) => {
  const { home } = await open(t);
  const archive = archiveOf(
    { name: "a", content: "first" },
    { name: "kept", type: "1", link: "a" },
    { name: "a", content: "second" },
    { name: "a", type: "1", link: "a" },
    { name: "dev/null", type: "3" },
    { name: "pipe", type: "6" },
  );
  const { skipped } = await home.importTar(hostFile(archive));
  assert.deepEqual([await home.volume.readFile("a"), await home.volume.readFile("kept")], ["second", "first"]);
  assert.deepEqual(
    skipped.map(({ path }) => path),
    ["dev/null", "pipe"],
  );
});

test("gzip may come in several members, with zeros after the last", async (t) => {
  const [archive, { home }] = [archiveOf({ name: "a", content: "text" }), await open(t)];
  const pieces = [gzipSync(archive.subarray(0, 514)), gzipSync(archive.subarray(514)), Buffer.alloc(100)];
  await home.importTar(hostFile(Buffer.concat(pieces)));
  assert.equal(await home.volume.readFile("a"), "text");
});
