// What many tenants, many calls, a large volume and spinning neighbours cost. Each runs in a process of its own.
//   node bench/scale.mjs [tenants] [calls] [volume] [neighbours]
import { inChild } from "./support.mjs";

const ALL = ["tenants", "calls", "volume", "neighbours"];
const names = process.argv.length > 2 ? process.argv.slice(2) : ALL;

for (const name of names) {
  if (!ALL.includes(name)) throw new Error(`Name any of ${ALL.join(", ")}.`);
  const report = await inChild(new URL("scale-measures.mjs", import.meta.url).href, name, null, { timeout: 900_000 });
  if (!report) throw new Error(`The measurement of ${name} failed.`);
  console.log(report);
}
