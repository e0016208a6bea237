// Runs the cases in the sandbox, and prints how they differ from the recordings.
//   node tests/gnu/compare.mjs [--name TEXT] [TOPIC...]
import { parseArgs } from "node:util";
import { run } from "../support.mjs";
import { compared, expected, readCases, readRecording, topics } from "./cases.mjs";

const MOST_LINES = 12;

/** The lines of both, without those at the start and the end that they share. */
function showDifference(part, real, ours) {
  const [left, right] = [String(real).split(/(?<=\n)/), String(ours).split(/(?<=\n)/)];
  let line = 1;
  for (; left[0] === right[0]; line++) for (const lines of [left, right]) lines.shift();
  while (left.length > 0 && left.at(-1) === right.at(-1)) for (const lines of [left, right]) lines.pop();
  const show = (label, lines, others) =>
    lines
      .filter((text, index) => text !== others[index])
      .slice(0, MOST_LINES)
      .map((text) => `    ${label} ${JSON.stringify(text.slice(0, 300))}`);
  return [`  ${part}, from line ${line}:`, ...show("gnu ", left, right), ...show("ours", right, left)].join("\n");
}

async function differences(testCase, recording) {
  const real = expected(testCase, recording);
  const ours = compared(testCase, await run(testCase.script));
  const parts = Object.keys(real).filter((part) => real[part] !== ours[part]);
  return parts.map((part) => showDifference(part, real[part], ours[part]));
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { name: { type: "string", default: "" } },
});

for (const topic of topics(positionals)) {
  const recording = readRecording(topic);
  const cases = readCases(topic).filter(({ name }) => name.includes(values.name));
  let passed = 0;
  for (const testCase of cases) {
    const found = await differences(testCase, recording).catch((error) => [`  ${error.message}`]);
    if (found.length === 0) passed++;
    else console.log([`${topic}: ${testCase.name}`, ...found].join("\n"));
  }
  console.log(`${topic} ${passed}/${cases.length}`);
  if (passed < cases.length) process.exitCode = 1;
}
