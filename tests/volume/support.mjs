// What the tests of the volume share.
import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { defineCommand } from "tenantbox";

/** Runs a script that must succeed, and gives its output. */
export async function sh(session, script) {
  const { stdout, stderr, exitCode } = await session.bash(script);
  assert.deepEqual({ stderr, exitCode }, { stderr: "", exitCode: 0 }, script);
  return stdout;
}

/** All that can be told of the files from inside. */
export function describeTree(session, { folderTimes = true } = {}) {
  return sh(
    session,
    `cd /workspace
     find . -type d -printf '%p d %m %n ${folderTimes ? "%T@" : ""}\\n' | sort
     find . ! -type d -printf '%p %y %m %n %s %A@ %T@ %l\\n' | sort
     find . -type f -readable -exec sha256sum {} + | sort`,
  );
}

export async function lastRecord(home) {
  return (await home.audit.list({ order: "newest", limit: 1 }))[0];
}

/** Runs a script that must succeed, and gives its audit record. */
export async function recorded(home, session, script) {
  await sh(session, script);
  return (await home.audit.list({ sessionId: session.id, order: "newest", limit: 1 }))[0];
}

/** Starts a script that stops at `pause` until it is told to go on. The home needs `command` among its commands. */
export function pausable() {
  let arrive;
  let resume;
  const command = defineCommand("pause", () => {
    arrive();
    return new Promise((resolve) => {
      resume = resolve;
    });
  });
  const start = async (session, script) => {
    const arrived = new Promise((resolve) => {
      arrive = resolve;
    });
    const result = session.bash(script);
    await arrived;
    return () => {
      resume();
      return result;
    };
  };
  return { command, start };
}

/** Of all the files of the tenants in `dataDir`. */
export function bytesOnDisk(dataDir) {
  const folder = join(dataDir, "tenants");
  return readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
}
