// The contract on each cloud's stand-in. No live service is reached.
import { after } from "node:test";
import { CLOUDS, startCloud } from "../clouds/index.mjs";
import { onEachCloud, sandboxOn } from "./cloud-support.mjs";
import { providerContract } from "./contract.mjs";

const clouds = await Promise.all(CLOUDS.map((name) => startCloud(name)));
after(() => Promise.all(clouds.map((cloud) => cloud.close())));

/** Nothing ends a session of Together's, so one counts as ended once the workspace has been taken out of it. */
async function unwiped(cloud) {
  const ids = [];
  for (const sandbox of cloud.sandboxes()) {
    if (sandbox.running && (await sandbox.run("test -d ~/workspace")).exitCode === 0) ids.push(sandbox.id);
  }
  return ids;
}

onEachCloud((name) => {
  const cloud = clouds[CLOUDS.indexOf(name)];
  const { provider, ...sandbox } = sandboxOn(cloud);
  providerContract({
    provider,
    sandbox,
    machines: cloud.machines,
    kill: cloud.kill,
    runsAsRoot: ["northflank", "opensandbox", "agentbay"].includes(name),
    ...(name === "together" && { machines: () => unwiped(cloud), agentFolder: "~/.agent" }),
  });
});
