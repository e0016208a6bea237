// Runs each script in node/*.sh in the sandbox and on the machine's own Node.js, and compares all that they print.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { test } from "node:test";
import { compared, readCases } from "../gnu/cases.mjs";
import { hasRealBash, runOnRealBash } from "../gnu/real-bash.mjs";
import { run } from "../support.mjs";

const onRealNode = (script) => runOnRealBash(`PATH="${dirname(process.execPath)}:$PATH"; ${script}`);
// Other versions print some values differently.
const hasRealNode = hasRealBash() && /^v20\.(19|[2-9]\d)\./.test(onRealNode("node -v").stdout);
const skip = !hasRealNode && "needs bash 5.2, and Node.js 20.19 or a later 20";

for (const file of readdirSync(new URL("node", import.meta.url))) {
  const topic = basename(file, ".sh");
  test(`node acts as the real one: ${topic}`, { skip }, async (t) => {
    for (const testCase of readCases(`../../guests/node/${topic}`)) {
      await t.test(testCase.name, async () => {
        const ours = await run(testCase.script, { sandbox: { javascript: true } });
        assert.deepEqual(compared(testCase, ours), compared(testCase, onRealNode(testCase.script)));
      });
    }
  });
}
