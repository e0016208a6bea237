// How a cloud is chosen and set up. Every home has a `serverUrl` on loopback.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { CLOUDS, skip } from "../clouds/index.mjs";
import { open, sandboxError } from "../support.mjs";
import { ALWAYS_OPEN, rig, stdoutOf } from "./cloud-support.mjs";

const KEY = "made-up-key-40c7be15";
/** In the order in which `auto` tries them. */
const VARIABLES = {
  e2b: ["E2B_API_KEY"],
  daytona: ["DAYTONA_API_KEY"],
  vercel: ["VERCEL_TOKEN", "VERCEL_TEAM_ID", "VERCEL_PROJECT_ID"],
  northflank: ["NORTHFLANK_API_TOKEN", "NORTHFLANK_PROJECT_ID"],
  together: ["TOGETHER_API_KEY"],
  opensandbox: ["OPEN_SANDBOX_API_KEY"],
  agentbay: ["AGENTBAY_API_KEY"],
};

function setVariables(t, variables) {
  Object.assign(process.env, variables);
  t.after(() => {
    for (const name of Object.keys(variables)) delete process.env[name];
  });
}

const madeUp = (...names) => Object.fromEntries(names.map((name) => [name, KEY]));

/** A home that has only the stand-in's address, so that all else has to come from the environment. */
async function runsOn(t, cloud, name, settings) {
  const provider = { name, serverUrl: cloud.url, ...settings };
  const { home, session } = await open(t, { sandbox: { provider, network: "open" } });
  await stdoutOf(session, "true");
  assert.equal(cloud.machines().length, 1);
  await home.close();
}

describe("auto", { skip }, () => {
  const auto = async (t) =>
    open(t, { sandbox: { provider: { name: "auto", serverUrl: (await rig(t, "e2b")).cloud.url } } });

  for (const [index, name] of Object.keys(VARIABLES).entries()) {
    test(`takes ${name} by its variables, before those that come after it`, async (t) => {
      const { cloud } = await rig(t, name);
      setVariables(t, { ...madeUp(...Object.values(VARIABLES).slice(index).flat()), ...cloud.env });
      await runsOn(t, cloud, "auto");
    });
  }

  test("takes TENANTBOX_PROVIDER first, which may be an alias", async (t) => {
    const { cloud } = await rig(t, "vercel");
    setVariables(t, { E2B_API_KEY: KEY, TENANTBOX_PROVIDER: "vercel_sandbox", ...cloud.env });
    await runsOn(t, cloud, "auto");
  });

  test("passes over one that is half configured, if another is whole", async (t) => {
    const { cloud } = await rig(t, "opensandbox");
    setVariables(t, { VERCEL_PROJECT_ID: "set-by-the-platform", ...cloud.env });
    await runsOn(t, cloud, "auto");
  });

  test("passes over it too when it is given a setting of the other's", async (t) => {
    const { cloud } = await rig(t, "northflank");
    setVariables(t, { VERCEL_PROJECT_ID: "set-by-the-platform", ...cloud.env });
    await runsOn(t, cloud, "auto", { plan: "nf-compute-50" });
  });

  test("does not pass over one whose key is malformed", async (t) => {
    setVariables(t, { E2B_API_KEY: "two words", DAYTONA_API_KEY: KEY });
    await assert.rejects(auto(t), sandboxError("INVALID_ARGUMENT", /E2B key/));
  });

  test("with none, lists every cloud's variables", async (t) => {
    const listed = new RegExp(["TENANTBOX_PROVIDER", ...Object.values(VARIABLES).flat()].join(".*"));
    await assert.rejects(auto(t), sandboxError("PROVIDER_NOT_CONFIGURED", listed));
  });

  test("with half of one, names what is missing", async (t) => {
    setVariables(t, madeUp("VERCEL_TOKEN", "VERCEL_TEAM_ID"));
    const missing =
      /^The vercel provider is not configured\. Set VERCEL_PROJECT_ID \(or sandbox.provider.projectId\)\.$/;
    await assert.rejects(auto(t), sandboxError("PROVIDER_NOT_CONFIGURED", missing));
  });

  test("refuses an unknown TENANTBOX_PROVIDER", async (t) => {
    setVariables(t, { TENANTBOX_PROVIDER: "e3b" });
    await assert.rejects(auto(t), sandboxError("PROVIDER_NOT_CONFIGURED", /TENANTBOX_PROVIDER.*"e3b".*e2b/));
  });
});

describe("the environment", { skip }, () => {
  test("alone never moves a tenant off the default provider", async (t) => {
    const { cloud } = await rig(t, "e2b");
    setVariables(t, { ...cloud.env, E2B_API_URL: cloud.url, TENANTBOX_PROVIDER: "e2b" });
    assert.equal(await stdoutOf((await open(t)).session, "echo here"), "here\n");
    assert.deepEqual(cloud.requests, []);
  });

  test("gives way to apiKey and serverUrl", async (t) => {
    const [given, other] = [await rig(t, "daytona"), await rig(t, "daytona")];
    setVariables(t, { DAYTONA_API_KEY: KEY, DAYTONA_API_URL: other.cloud.url });
    await stdoutOf((await given.open()).session, "true");
    assert.deepEqual([given.cloud.machines().length, other.cloud.requests], [1, []]);
  });

  test("may hold a Vercel OIDC token, which has the team and the project", async (t) => {
    const { cloud, requests } = await rig(t, "vercel");
    const claims = Buffer.from(JSON.stringify({ owner_id: "team_own", project_id: "prj_own" })).toString("base64url");
    setVariables(t, { VERCEL_OIDC_TOKEN: `e30.${claims}.made-up` });
    const { session } = await open(t, { sandbox: { provider: { name: "vercel", serverUrl: cloud.url } } });
    await assert.rejects(session.bash("true"), sandboxError("UNAUTHORIZED"));
    const [{ query, headers, body }] = requests("create");
    assert.deepEqual(
      [headers.authorization, new URLSearchParams(query).get("teamId"), JSON.parse(body).projectId],
      [`Bearer ${process.env.VERCEL_OIDC_TOKEN}`, "team_own", "prj_own"],
    );
  });
});

describe("is refused before any request", { skip }, () => {
  const refusals = [
    ...CLOUDS.filter((name) => name !== "opensandbox").map((name) => [
      name,
      { provider: { apiKey: undefined } },
      "PROVIDER_NOT_CONFIGURED",
      new RegExp(VARIABLES[name][0]),
    ]),
    ...ALWAYS_OPEN.flatMap((name) => [
      [name, { network: undefined }, "UNSUPPORTED", /no network.*sandbox\.network to "open"/],
      [name, { network: undefined, allowedHosts: ["example.com"] }, "UNSUPPORTED", /sandbox\.allowedHosts/],
    ]),
    ["e2b", { allowedHosts: ["example.com:8443"] }, "UNSUPPORTED", /not ports/],
    ["e2b", { allowedHosts: ["example.com"], allowedMethods: ["GET"] }, "UNSUPPORTED", /allowedMethods/],
    ["opensandbox", { allowedHosts: ["203.0.113.7"] }, "UNSUPPORTED", /not by address/],
    ["daytona", { allowedHosts: ["example.com", "203.0.113.7"] }, "UNSUPPORTED", /not both/],
    ["daytona", { allowedHosts: ["[2001:db8::7]"] }, "UNSUPPORTED", /IPv6/],
    ["e2b", { provider: { cpu: 2 } }, "UNSUPPORTED", /provider\.cpu/],
    ["vercel", { provider: { memory: "4g" } }, "UNSUPPORTED", /provider\.memory/],
    ["vercel", { provider: { cpu: 1.5 } }, "UNSUPPORTED", /whole cores/],
    ["daytona", { provider: { memory: "1500m" } }, "UNSUPPORTED", /whole GiB/],
    ["together", { provider: { image: "debian" } }, "UNSUPPORTED", /provider\.image/],
    ["together", { provider: { user: "root" } }, "UNSUPPORTED", /root/],
    ["e2b", { provider: { workerId: "a" } }, "UNSUPPORTED", /workerId/],
    ["e2b", { provider: { regoin: "eu" } }, "INVALID_ARGUMENT", /Unknown option sandbox\.provider\.regoin/],
    ["e2b", { provider: { apiKey: "two\nlines" } }, "INVALID_ARGUMENT", /^The E2B key has a space/],
    ["e2b", { provider: { serverUrl: "ftp://127.0.0.1" } }, "INVALID_ARGUMENT", /http or https/],
    ["agentbay", { provider: { region: "a/b" } }, "INVALID_ARGUMENT", /region/],
    ["daytona", { provider: { image: "debian\nRUN true" } }, "INVALID_ARGUMENT", /no space/],
    ["daytona", { provider: { snapshot: "mine", cpu: 2 } }, "INVALID_ARGUMENT", /snapshot/],
  ];
  for (const [name, sandbox, code, message] of refusals) {
    test(`${name} with ${JSON.stringify(sandbox, (_, value) => value ?? null)}`, async (t) => {
      const { cloud, open } = await rig(t, name);
      await assert.rejects(open(sandbox), sandboxError(code, message));
      assert.deepEqual(cloud.requests, []);
    });
  }
});
