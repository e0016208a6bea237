// Whether a call costs more when the audit is long. Usage: node bench/audit-append.mjs [RECORDS]
import { createTenantHome } from "../dist/index.js";
import { median, scratchFolder, time } from "./support.mjs";

const records = Number(process.argv[2] ?? 1_000_000);
const dataDir = scratchFolder();
const homes = await Promise.all(["short", "long"].map((tenantId) => createTenantHome({ tenantId, dataDir })));
const [short, long] = await Promise.all(homes.map((home) => home.openSession("bench")));

for (let done = 0; done < records; done += 1000) await Promise.all(Array.from({ length: 1000 }, () => long.bash(":")));

// In turns, so that the machine's moods fall on both.
const times = [[], []];
for (let round = 0; round < 500; round++) {
  for (const [index, session] of [short, long].entries()) times[index].push(await time(() => session.bash(":")));
}
const [onShort, onLong] = times.map(median);
console.log(`A call on ${records} records takes ${(onLong / onShort).toFixed(2)} times as long as on a new log.`);

await Promise.all(homes.map((home) => home.close()));
