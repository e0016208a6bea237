import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { createTenantHome } from "tenantbox";
import { ROOT, scratchFolder } from "../support.mjs";
import { sh } from "./support.mjs";

const TENANTS = 4;
const KILLS_EACH = 25;

// Two sessions write until they are killed, and print the name of each call that has returned.
const WRITER = `import { writeSync } from "node:fs";
  import { createTenantHome } from "tenantbox";
  const [options, round] = JSON.parse(process.argv[1]);
  writeSync(1, "\\n");
  const home = await createTenantHome(options);
  for (const id of ["a", "b"]) {
    home.openSession(id).then(async (session) => {
      for (let count = 0; ; count++) {
        const name = [round, id, count].join("-");
        await session.bash(\`: \${name}; yes \${name} | head -c \${(count % 5) * 70000 + 100} > \${id}.new
          mv \${id}.new \${name}; echo \${name} >> log\`);
        writeSync(1, name + "\\n");
        if (count % 3 === 1) await home.snapshot();
      }
    });
  }`;

/** Gives the calls that had returned. With no `calls` to wait for, the kill may come while the volume opens. */
async function runAndKill(options, round, calls) {
  const args = ["--input-type=module", "-e", WRITER, JSON.stringify([options, round])];
  const child = spawn(process.execPath, args, { cwd: ROOT, stdio: ["ignore", "pipe", "inherit"] });
  let output = "";
  child.stdout.on("data", (data) => {
    output += data;
    if (output.split("\n").length > calls + 1) setTimeout(() => child.kill("SIGKILL"), Math.random() * 10);
  });
  assert.deepEqual(await once(child, "close"), [null, "SIGKILL"]);
  return output.split("\n").filter(Boolean);
}

async function check(options, returned, earlierHead) {
  const home = await createTenantHome(options);
  try {
    const { ok, head } = await home.audit.verify({ includes: earlierHead });
    assert.ok(ok);
    const audited = (await home.audit.list({ limit: 1e6 })).map(({ subject }) => subject.split(/[ ;]/)[1]);
    const stored = await sh(await home.openSession("check"), "touch log; cat log");
    for (const name of returned) {
      assert.ok(audited.includes(name) && stored.split("\n").includes(name), name);
      const size = (Number(name.split("-")[2]) % 5) * 70000 + 100;
      assert.ok((await home.volume.readFile(name)) === "".padEnd(size, `${name}\n`), name);
    }
    return head;
  } finally {
    await home.close();
  }
}

test("after each of 100 kills, every call that had returned is there and the audit verifies", async () => {
  const dataDir = scratchFolder();
  const lanes = Array.from({ length: TENANTS }, async (_, lane) => {
    const options = { tenantId: `t${lane}`, dataDir, durability: lane === 0 ? "full" : "normal" };
    const all = [];
    let head;
    for (let round = 0; round < KILLS_EACH; round++) {
      const returned = await runAndKill(options, round, round % 5);
      all.push(...returned);
      head = await check(options, returned, head);
    }
    assert.ok(all.length >= 2 * KILLS_EACH);
    await check(options, all, head);
  });
  await Promise.all(lanes);
});
