// A warm call of each guest, against just-bash's and against spawning the real interpreter.
//   node bench/guests.mjs [--peers DIR] [--rounds N]      DIR is a folder where just-bash is installed
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { createTenantHome } from "tenantbox";

const WARM_UP_ROUNDS = 3;
const { values } = parseArgs({ options: { peers: { type: "string" }, rounds: { type: "string", default: "30" } } });
const spawn = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });

const LANGUAGES = [
  { command: "js-exec", code: "console.log(1 + 2)", real: [process.execPath, "-e"] },
  // `python3` may be a version manager's script, which would make the real one look slower than it is.
  {
    command: "python3",
    code: "print(1 + 2)",
    real: [spawn("python3", "-c", "import sys; print(sys.executable)").trim(), "-c"],
  },
];

async function medianMs(call) {
  const times = [];
  for (let round = -WARM_UP_ROUNDS; round < Number(values.rounds); round++) {
    const start = performance.now();
    const output = await call();
    if (round >= 0) times.push(performance.now() - start);
    assert.equal(output, "3\n");
  }
  return times.sort((a, b) => a - b)[times.length >> 1];
}

const dataDir = mkdtempSync(join(tmpdir(), "tenantbox-bench-"));
const guests = { javascript: true, python: true };
const home = await createTenantHome({ tenantId: "bench", dataDir, sandbox: guests });
const session = await home.openSession("bench");
const peer = values.peers && new (createRequire(resolve(values.peers, "package.json"))("just-bash").Bash)(guests);

for (const { command, code, real } of LANGUAGES) {
  const script = `${command} -c "${code}"`;
  const own = await medianMs(async () => (await session.bash(script)).stdout);
  console.log(`${script}\n  tenantbox: ${own.toFixed(2)} ms`);
  const others = {
    [`spawning ${real[0]}`]: () => spawn(...real, code),
    ...(peer && { "just-bash": async () => (await peer.exec(script)).stdout }),
  };
  for (const [name, call] of Object.entries(others)) {
    const time = await medianMs(call);
    console.log(`  ${name}: ${time.toFixed(2)} ms, ${(time / own).toFixed(1)} times as long`);
  }
}

await home.close();
rmSync(dataDir, { recursive: true });
// just-bash leaves a worker running.
process.exit();
