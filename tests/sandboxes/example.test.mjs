import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { open, ROOT, scratchFolder } from "../support.mjs";
import { sizeOf, unlessInstalled } from "./support.mjs";

test("examples/form.mjs sends the form, and keeps a screenshot", { skip: unlessInstalled("chromium") }, async (t) => {
  const dataDir = scratchFolder();
  // There it finds playwright-core as it would an application's.
  const options = { cwd: join(ROOT, "tests/sandboxes"), timeout: 300_000 };
  const { stdout } = await promisify(execFile)(process.execPath, [join(ROOT, "examples/form.mjs"), dataDir], options);
  assert.match(stdout, /^The site received: email=me%40example.com&plan=Team\nYou are signed up/);
  const { session } = await open(t, { tenantId: "acme", dataDir });
  assert.deepEqual(sizeOf({ data: (await session.readFileBytes("signed-up.png")).toString("base64") }), [1280, 720]);
});
