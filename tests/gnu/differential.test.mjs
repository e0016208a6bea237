import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { run } from "../support.mjs";
import { compared, expected, readCases, readRecording, topics } from "./cases.mjs";

for (const topic of topics()) {
  describe(topic, () => {
    const recording = readRecording(topic);
    for (const testCase of readCases(topic)) {
      test(testCase.name, async () => {
        assert.deepEqual(compared(testCase, await run(testCase.script)), expected(testCase, recording));
      });
    }
  });
}
