// A warm call of each guest, against just-bash's and against spawning the real interpreter.
//   npm ci --prefix bench --ignore-scripts && node bench/guests.mjs [--peers DIR]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { createTenantHome } from "../dist/index.js";
import { figure, median, printTable, scratchFolder, timeRepeatedly } from "./support.mjs";

const GUESTS = { javascript: true, python: true };
/** With no variables, since one such as NODE_EXTRA_CA_CERTS would make the real interpreter slow to start. */
const spawn = (program, ...args) => execFileSync(program, args, { encoding: "utf8", env: {} });
// `python3` may be a version manager's script, which would make the real one look slower than it is.
const realPython = execFileSync("python3", ["-c", "import sys; print(sys.executable)"]).toString().trim();
const LANGUAGES = [
  { command: "js-exec", code: "console.log(1 + 2)", real: [process.execPath, "-e"] },
  { command: "python3", code: "print(1 + 2)", real: [realPython, "-c"] },
];

async function warmMedianMs(call) {
  const checked = async () => assert.equal(await call(), "3\n");
  await timeRepeatedly(checked, { forMs: 200 });
  return median(await timeRepeatedly(checked, { forMs: 2000, least: 5 }));
}

// First, while this process is small and so quick to fork.
const spawnedMs = [];
for (const { code, real } of LANGUAGES) spawnedMs.push(await warmMedianMs(() => spawn(...real, code)));

const { peers } = parseArgs({ options: { peers: { type: "string" } } }).values;
const commonJs = createRequire(peers ? resolve(peers, "package.json") : import.meta.url).resolve("just-bash");
// Its CommonJS bundle cannot start Python, so this is the ES module beside that.
const { Bash } = await import(new URL("index.js", pathToFileURL(commonJs)));
const peer = new Bash(GUESTS);
const home = await createTenantHome({ tenantId: "bench", dataDir: scratchFolder(), sandbox: GUESTS });
const session = await home.openSession("bench");

const rows = [];
for (const [index, { command, code }] of LANGUAGES.entries()) {
  const script = `${command} -c "${code}"`;
  const own = await warmMedianMs(async () => (await session.bash(script)).stdout);
  const others = [await warmMedianMs(async () => (await peer.exec(script)).stdout), spawnedMs[index]];
  rows.push([`\`${script}\``, figure(own), ...others.map((ms) => `${figure(ms)} (${figure(ms / own)}×)`)]);
}
printTable(["Median, in ms", "tenantbox", "just-bash", "Spawning the real one"], rows);

await home.close();
// just-bash may leave a worker running.
process.exit();
