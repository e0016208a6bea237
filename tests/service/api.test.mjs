// Runs the public API's tests again, on a service. For one file: TENANTBOX_TEST_REMOTE=1 node --test FILE
import { readdirSync } from "node:fs";
import { after, describe } from "node:test";

process.env.TENANTBOX_TEST_REMOTE = "1";
const { stopServers } = await import("../place.mjs");

function testsIn(folder) {
  const names = readdirSync(new URL(`../${folder}`, import.meta.url));
  return names.filter((name) => name.endsWith(".test.mjs")).map((name) => `${folder}/${name}`);
}

const HISTORY = ["diff", "fork", "snapshots", "undo"].map((name) => `volume/${name}.test.mjs`);

for (const file of [...testsIn("api"), ...testsIn("agent"), ...HISTORY, ...testsIn("transfer")]) {
  describe(`on a service: ${file}`, async () => {
    after(stopServers);
    await import(`../${file}`);
  });
}
