// Homes on the clouds' stand-ins. Each has a `serverUrl` on loopback, and no variable of the developer's can lead elsewhere.
import { describe } from "node:test";
import { createTenantHome } from "tenantbox";
import { CLOUDS, skip, startCloud } from "../clouds/index.mjs";
import { runNode, scratchFolder, stdoutOf as stdoutWithin } from "../support.mjs";

const CLOUD_VARIABLE = /^(TENANTBOX_PROVIDER|(E2B|DAYTONA|VERCEL|NORTHFLANK|TOGETHER|OPEN_SANDBOX|AGENTBAY)_.*)$/;
for (const name of Object.keys(process.env)) if (CLOUD_VARIABLE.test(name)) delete process.env[name];

/** They have no egress rules, so a host has to ask for an open network. */
export const ALWAYS_OPEN = ["northflank", "together", "agentbay"];

/** These tests mostly wait. */
export const CONCURRENCY = 3;

/** Declares a suite for each cloud, whose tests run in order. */
export function onEachCloud(declare) {
  describe("on each stand-in", { skip, concurrency: CONCURRENCY }, () => {
    for (const name of CLOUDS) describe(name, { concurrency: 1 }, () => declare(name));
  });
}

/** The least `sandbox` option that leads to the stand-in, with no help from the environment. */
export function sandboxOn({ provider, env }) {
  const scope = { teamId: env.VERCEL_TEAM_ID, projectId: env.VERCEL_PROJECT_ID ?? env.NORTHFLANK_PROJECT_ID };
  const given = Object.entries(scope).filter(([, value]) => value);
  const network = ALWAYS_OPEN.includes(provider.name) ? "open" : undefined;
  return { provider: { ...provider, ...Object.fromEntries(given) }, network };
}

/** A stand-in that closes after the test `t`, once the homes on it have. */
export async function rig(t, name, standInOptions) {
  const [cloud, homes] = [await startCloud(name, standInOptions), []];
  t.after(async () => {
    cloud.heal();
    await Promise.all(homes.map((home) => home.close()));
    await cloud.close();
  });
  const [base, dataDir] = [sandboxOn(cloud), scratchFolder()];
  const optionsOf = ({ provider, ...sandbox } = {}, options = {}) => ({
    tenantId: "test",
    dataDir,
    ...options,
    sandbox: { ...base, ...sandbox, provider: { ...base.provider, ...provider } },
  });
  return {
    cloud,
    optionsOf,
    requests: (operation) => cloud.requests.filter((request) => request.operation === operation),
    async open(...args) {
      const home = await createTenantHome(optionsOf(...args));
      homes.push(home);
      return { home, session: await home.openSession("main") };
    },
  };
}

/** Runs `source` in another process, with `home` and `session` open. */
export function runHost(options, source, env) {
  const opening = `import { createTenantHome } from "tenantbox";
    const home = await createTenantHome(${JSON.stringify(options)});
    const session = await home.openSession("main");`;
  return runNode(`${opening}\n${source}`, { env, timeout: 240_000 });
}

export const stdoutOf = (session, script, options) => stdoutWithin(session, script, { timeoutMs: 180_000, ...options });
