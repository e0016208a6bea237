// Fails if fewer conformance cases pass than floors.json says. Raise a floor when its score rises.
//   node .ci/conformance.mjs YARDSTICK_FOLDER
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../scripts/run.mjs";

const floors = JSON.parse(readFileSync(new URL("floors.json", import.meta.url), "utf8"));
const yardstick = process.argv[2];

for (const [suite, floor] of Object.entries(floors)) {
  const args = ["--engine", "product", "--product", ".", join(yardstick, "cases", `${suite}.jsonl`)];
  const [score] = run(process.execPath, [join(yardstick, "conformance.mjs"), ...args], "pipe").split("\n");
  const holds = Number(score.match(/ (\d+)\//)?.[1]) >= floor;
  console.log(`${score}: ${holds ? "holds" : "BELOW"} its floor of ${floor}`);
  if (!holds) process.exitCode = 1;
}
