import assert from "node:assert/strict";
import { createHash } from "node:crypto";

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
export const summary = ({ changes }) => changes.map(({ kind, path }) => `${kind} ${path.slice("/workspace/".length)}`);

/** Runs a script that must succeed, and leave the sync with nothing to say. */
export async function ok(session, script, options) {
  const result = await session.bash(script, options);
  assert.deepEqual([result.exitCode, result.stderr], [0, ""]);
  return result;
}

export async function tree(home) {
  return (await home.volume.listFiles(".", { depth: 100 })).map(({ path }) => path.slice("/workspace/".length));
}

/** Has the machine's own side of the sync misbehave from the next call on, as any script can. */
export function tamper(session, code) {
  return ok(session, "cat >> /tmp/.tenantbox/library", { stdin: `${code}\n` });
}
