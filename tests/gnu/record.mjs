// Records what real bash gives for the cases that are new or changed.
//   node tests/gnu/record.mjs [--all] [TOPIC...]
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { compared, readCases, readRecording, recordingUrl, topics } from "./cases.mjs";
import { runOnRealBash } from "./real-bash.mjs";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { all: { type: "boolean" } } });

for (const topic of topics(positionals)) {
  const earlier = readRecording(topic);
  let recorded = 0;
  const entries = readCases(topic).map((testCase) => {
    const { name, script, scriptHash, ignoresStderr } = testCase;
    const kept = earlier.get(name);
    const isCurrent = !values.all && kept?.scriptHash === scriptHash && (ignoresStderr || "stderr" in kept);
    if (!isCurrent) recorded++;
    const result = compared(testCase, isCurrent ? kept : runOnRealBash(script));
    // One line a case keeps the files short and their diffs readable.
    return `  ${JSON.stringify(name)}: ${JSON.stringify({ scriptHash, ...result })}`;
  });
  writeFileSync(recordingUrl(topic), `{\n${entries.join(",\n")}\n}\n`);
  console.log(`${topic}: recorded ${recorded} of ${entries.length}`);
}
