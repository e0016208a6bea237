// A full quota, a limit on the size of files, and a disk that is really full.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createTenantHome } from "tenantbox";
import { open, sandboxError, scratchFolder } from "../support.mjs";
import { lastRecord, pausable, sh } from "./support.mjs";

const MIB = 1 << 20;
const NO_SPACE = /No space left on device/;

const mount = (folder) => spawnSync("mount", ["-t", "tmpfs", "-o", "size=16m", "tmpfs", folder]).status === 0;
const unmount = (folder) => execFileSync("umount", ["-l", folder]);
const probe = scratchFolder();
const onDisk = { skip: mount(probe) ? void unmount(probe) : "needs the right to mount a tmpfs" };

/** Runs `work` on a home that is alone on a disk of 16 MiB. */
async function withSmallDisk(options, work) {
  const dataDir = scratchFolder();
  assert.ok(mount(dataDir));
  try {
    const home = await createTenantHome({ tenantId: "test", dataDir, ...options });
    await work({ home, session: await home.openSession("main"), dataDir }).finally(() => home.close());
  } finally {
    unmount(dataDir);
  }
}

function fillDisk(folder) {
  assert.throws(() => writeFileSync(join(folder, "filler"), Buffer.alloc(17 * MIB)), { code: "ENOSPC" });
}

async function assertRefused(session, script) {
  const { exitCode, stderr } = await session.bash(script);
  assert.match(stderr, NO_SPACE);
  assert.equal(exitCode, 1);
}

/** The volume must have room for more than 2 MiB and less than 30. */
async function fillAndRecover(home, session) {
  const earlier = randomBytes(MIB);
  await session.writeFile("earlier", earlier);
  for (let round = 0; round < 3; round++) {
    await assertRefused(session, "head -c 30M /dev/urandom > big");
    await assert.rejects(session.writeFile("earlier", randomBytes(8 * MIB)), sandboxError("QUOTA_EXCEEDED", NO_SPACE));
    assert.ok(earlier.equals(await home.volume.readFileBytes("earlier")));
    assert.equal(await sh(session, "rm big; head -c 1M /dev/urandom > after; wc -c < after"), `${MIB}\n`);
  }
  assert.equal((await home.audit.verify()).ok, true);
}

test("a full quota fails the write, and deleting makes room", async (t) => {
  const { home, session } = await open(t, { dataDir: scratchFolder(), sandbox: { limits: { volumeBytes: 4 * MIB } } });
  await fillAndRecover(home, session);
});

test("so does a disk that the tenant fills", onDisk, () =>
  withSmallDisk({}, ({ home, session }) => fillAndRecover(home, session)),
);

test("so does a limit on the size of files", {
  skip: spawnSync("prlimit").status !== 0 && "needs prlimit",
}, async (t) => {
  const limit = (soft) => execFileSync("prlimit", [`--pid=${process.pid}`, `--fsize=${soft}:`]);
  const { home, session } = await open(t, { dataDir: scratchFolder() });
  limit(6 * MIB);
  await fillAndRecover(home, session).finally(() => limit("unlimited"));
});

test("many small files fill a disk no worse than a large one", onDisk, () =>
  withSmallDisk({}, async ({ session, dataDir }) => {
    writeFileSync(join(dataDir, "filler"), Buffer.alloc(13 * MIB));
    await assertRefused(session, "mkdir d; for ((n = 0; ; n++)); do printf '%800d' $n > d/$n || exit; done");
    assert.equal(await sh(session, "tr -d ' ' < d/100; rm -r d; echo > f; ls"), "100f\n");
  }),
);

test("on a disk that something else has filled, calls run and files can be deleted", onDisk, () =>
  withSmallDisk(
    { workspaceFiles: { kept: "whole", big: randomBytes(3 * MIB) } },
    async ({ home, session, dataDir }) => {
      fillDisk(dataDir);
      assert.equal(await sh(session, "cat kept"), "whole");
      await assertRefused(session, "head -c 8M /dev/urandom > new");
      await sh(session, "rm -f big new");
      assert.equal(await sh(session, "head -c 1M /dev/urandom > after; cat kept"), "whole");
      assert.equal((await home.audit.verify()).records, 4);
    },
  ),
);

test("if the disk fills between a write and its commit, the call fails and is recorded", onDisk, () => {
  const { command, start } = pausable();
  const options = { workspaceFiles: { kept: "whole" }, sandbox: { customCommands: [command] } };
  return withSmallDisk(options, async ({ home, session, dataDir }) => {
    const usage = await home.volume.usage();
    // The command's own record would store the files, so it runs beside the writing.
    const finish = await start(session, "pause & sleep 0.05; head -c 3M /dev/urandom > kept; cp kept new; wait");
    while ((await home.volume.listFiles()).length < 2) await new Promise((resolve) => setTimeout(resolve, 5));
    fillDisk(dataDir);
    await assert.rejects(finish(), sandboxError("QUOTA_EXCEEDED", NO_SPACE));
    const { kind, reason, changes } = await lastRecord(home);
    assert.deepEqual([kind, reason, changes], ["bash", "No space left on device", []]);
    assert.deepEqual([await sh(session, "ls; cat kept"), await home.volume.usage()], ["kept\nwhole", usage]);
    rmSync(join(dataDir, "filler"));
    await sh(session, "head -c 3M /dev/urandom > new");
  });
});
