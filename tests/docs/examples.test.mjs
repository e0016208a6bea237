import assert from "node:assert/strict";
import { test } from "node:test";
import { runNode } from "../support.mjs";

test("examples/turn.mjs follows its skill, and calls its own tool", async () => {
  const { stdout, stderr } = await runNode('import "./examples/turn.mjs";');
  assert.match(stdout, /^Notified: .*\nnorth 150\nsouth 80\n.*\ntool: notify /s, stderr);
});
