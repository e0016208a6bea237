// Runs each script of python-scripts.sh in the sandbox and on the machine's own Python. They print nothing that differs
// between Python 3.11 and 3.14.
import assert from "node:assert/strict";
import { test } from "node:test";
import { readCases } from "../gnu/cases.mjs";
import { hasRealBash, runOnRealBash } from "../gnu/real-bash.mjs";
import { run } from "../support.mjs";

const hasRealPython = hasRealBash() && /^Python 3\.1[1-4]\./.test(runOnRealBash("python3 -V").stdout);
const skip = !hasRealPython && "needs bash 5.2, and Python 3.11 to 3.14";

test("python3 acts as the real one", { skip }, async (t) => {
  for (const { name, script } of readCases("../../guests/python-scripts")) {
    await t.test(name, async () => {
      const { stdout, stderr, exitCode } = await run(script, { sandbox: { python: true } });
      assert.deepEqual({ stdout, stderr, exitCode }, runOnRealBash(script));
    });
  }
});
