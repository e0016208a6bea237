// The cache of compiled guests. It is tried with JavaScript, which compiles in a tenth of the time that Python does.
import assert from "node:assert/strict";
import { chmodSync, cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { runNode, scratchFolder } from "../support.mjs";

const isWindows = process.platform === "win32";
const warm = join(scratchFolder(), "cache");
const entriesOf = (folder) => readdirSync(folder).filter((name) => !name.endsWith(".lock"));
let firstRuns;

/** Runs a guest in a new process, and says whether that had to compile it. */
async function compiles(folder) {
  const source = `import { run } from "./tests/support.mjs";
    console.log((await run("js-exec -c 'console.log(1 + 2)'", { sandbox: { javascript: true } })).stdout.trim());`;
  const env = { TENANTBOX_CACHE_DIR: folder, TENANTBOX_LOG: "info" };
  const { stdout, stderr } = await runNode(source, { env, timeout: 300_000 });
  assert.equal(stdout, "3\n", stderr);
  return stderr.includes("compiling");
}

function copyOfWarm() {
  const folder = scratchFolder();
  cpSync(warm, folder, { recursive: true });
  return { folder, entry: join(folder, entriesOf(folder)[0]) };
}

before(async () => {
  firstRuns = await Promise.all([compiles(warm), compiles(warm), compiles(warm)]);
});

test("of processes that start together one compiles, and no later one does", async () => {
  assert.deepEqual(firstRuns.toSorted(), [false, false, true]);
  assert.equal(await compiles(warm), false);
  assert.equal(entriesOf(warm).length, 1);
});

test("only its owner can reach it", { skip: isWindows && "Windows has no modes" }, () => {
  const modes = [warm, join(warm, entriesOf(warm)[0])].map((path) => statSync(path).mode & 0o777);
  assert.deepEqual(modes, [0o700, 0o600]);
});

const DAMAGE = {
  truncated: (bytes) => bytes.subarray(0, bytes.length >> 1),
  altered: (bytes) => bytes.with(bytes.length >> 1, bytes[bytes.length >> 1] ^ 1),
};

for (const [name, damage] of Object.entries(DAMAGE)) {
  test(`an entry that is ${name} is replaced`, async () => {
    const { folder, entry } = copyOfWarm();
    writeFileSync(entry, damage(readFileSync(entry)));
    assert.deepEqual([await compiles(folder), await compiles(folder)], [true, false]);
  });
}

test("a read-only folder serves, and one that others can write does not", {
  skip: isWindows && "no modes",
}, async () => {
  const { folder } = copyOfWarm();
  chmodSync(folder, 0o500);
  assert.equal(await compiles(folder), false);
  chmodSync(folder, 0o777);
  assert.equal(await compiles(folder), true);
});

test("a guest runs where no folder can be made", async () => {
  assert.equal(await compiles(join(warm, entriesOf(warm)[0], "under-a-file")), true);
});
