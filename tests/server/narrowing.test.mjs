// A client can ask for less than the service's config gives, and never for more.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { createTenantHome } from "tenantbox";
import { serverFor } from "../service/server.mjs";
import { sandboxError, scratchFolder } from "../support.mjs";
import { exec, mint, send, TENANT, verdict } from "./support.mjs";

/** A site on loopback, which notes the headers of each request. */
async function site(t) {
  const requests = [];
  const server = createServer(({ headers }, response) => response.end(`${requests.push(headers)}`));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, requests };
}

async function open(t, server, options, remote) {
  const home = await createTenantHome({ tenantId: "acme", remote: { ...server.remote, ...remote }, ...options });
  t.after(() => home.close());
  return home;
}

async function run(t, server, sandbox, script, options) {
  return (await (await open(t, server, { sandbox })).openSession("chat")).bash(script, options);
}

async function assertRefused(server, options, message) {
  const answer = await send(server, "POST", `${TENANT}/homes`, { body: { options } });
  assert.deepEqual(verdict(answer), [403, "PERMISSION_DENIED"], JSON.stringify(options));
  assert.match(answer.body.message, message);
}

test("a client cannot name a path on the server, or learn one", async (t) => {
  const [server, folder] = [await serverFor(t), scratchFolder()];
  for (const place of [{ dataDir: folder }, { volumePath: join(folder, "x.db") }]) {
    await assertRefused(server, place, /path on the server/);
    const fork = await send(server, "POST", `${TENANT}/fork`, { body: { options: { tenantId: "copy" }, place } });
    assert.deepEqual(verdict(fork), [403, "PERMISSION_DENIED"]);
  }
  const transfer = (method, body) => send(server, "POST", `${TENANT}/transfers/${method}`, { body });
  for (const method of ["exportTar", "backup"]) {
    assert.equal((await transfer(method, { hostPath: join(folder, "out.tar") })).status, 200);
  }
  for (const method of ["importFolder", "importAgentFs"]) {
    assert.equal((await transfer(method, { hostPath: folder })).status, 404);
  }
  assert.equal((await transfer("importTar", { hostPath: "a.tar", parcel: "../tenants/acme.db" })).status, 404);
  assert.equal((await send(server, "GET", `${TENANT}/parcels/..%2Ftenants%2Facme.db`)).status, 404);
  await exec(server, "true", { session: "/v1/tenants/..%2F..%2Fout/sessions/chat" });
  assert.deepEqual([readdirSync(folder), readdirSync(server.dataDir)], [[], ["parcels", "tenants"]]);

  const { parcel } = (await send(server, "POST", `${TENANT}/parcels`, { body: "no archive" })).body;
  assert.match((await transfer("importTar", { hostPath: "a.tar", parcel })).body.message, /^a\.tar is not a tar/);
  assert.match((await send(server, "POST", "/v1/tenants/new/audit/list")).body.message, /^<data>.tenants.new\.db: /);
});

test("a client cannot choose the provider, or give its address or key", async (t) => {
  const [own, decoy] = [await site(t), await site(t)];
  const cloud = { name: "opensandbox", serverUrl: own.url, apiKey: "made-up-key", image: "small", cpu: 2 };
  const config = { profiles: { cloud: { provider: cloud } }, onRequest: { images: ["large"] } };
  const server = await serverFor(t, { config, env: { DOCKER_HOST: `tcp://${decoy.host}` } });
  for (const provider of ["local", { name: "local" }]) await assertRefused(server, { sandbox: { provider } }, /local/);
  await assertRefused(server, { sandbox: { provider: "docker" } }, /change the provider, which is virtual/);

  const openCloud = (provider) => open(t, server, { sandbox: { provider } }, { profile: "cloud" });
  for (const [provider, message] of [
    [{ serverUrl: decoy.url }, /address, key/],
    [{ apiKey: "another-made-up-key" }, /address, key/],
    [{ name: "local" }, /local provider/],
    [{ name: "virtual" }, /change the provider/],
    [{ image: "other" }, /provider\.image asks for more/],
    [{ cpu: 3 }, /provider\.cpu asks for more/],
    [{ user: "root" }, /provider\.user asks for more/],
  ]) {
    await assert.rejects(openCloud(provider), sandboxError("PERMISSION_DENIED", message));
  }
  await assert.rejects(openCloud({ onProgress() {} }), sandboxError("UNSUPPORTED", /onProgress/));
  await openCloud({ name: "opensandbox", image: "large", cpu: 1 });
  await assert.rejects(open(t, server, {}, { profile: "none" }), sandboxError("INVALID_ARGUMENT", /one of: cloud/));
  assert.deepEqual(decoy.requests, []);
});

test("what would widen the config is refused by name", async (t) => {
  const sandbox = {
    allowedHosts: ["*.a.test", "b.test:8443"],
    credentials: { "api.a.test": { authorization: "made-up-key" } },
    python: false,
    limits: { timeoutMs: 5000, maxTimeoutMs: 20_000 },
  };
  const server = await serverFor(t, { config: { sandbox } });
  const wider = [
    ...["c.test", "a.test", "xa.test", "*.test", "x.a.test:22", "b.test"].map((host) => ({ allowedHosts: [host] })),
    { allowedMethods: ["POST"] },
    { network: "open" },
    { allowPrivateAddresses: true },
    { trustedCertificates: ["any"] },
    { credentials: { "*.a.test": { "x-mine": "1" } } },
    { unprotectedPaths: [".env"] },
    { python: true },
    { limits: { timeoutMs: 5001 } },
    { limits: { volumeBytes: 2 ** 31 } },
  ];
  for (const asked of wider)
    await assertRefused(server, { sandbox: asked }, new RegExp(`^sandbox.${Object.keys(asked)}`));
  await assertRefused(server, { audit: { keepRecords: 1 } }, /^audit asks for more/);
  await assert.rejects(run(t, server, {}, "true", { timeoutMs: 20_001 }), sandboxError("PERMISSION_DENIED", /20000/));
  const narrower = { allowedHosts: ["x.a.test", "*.y.a.test"], allowedMethods: ["GET"], limits: { timeoutMs: 10 } };
  assert.equal((await run(t, server, narrower, "true", { timeoutMs: 20_000 })).exitCode, 0);

  const { token } = await mint(server, "acme");
  await assert.rejects(open(t, server, { volumePath: ":memory:" }, { token }), sandboxError("UNAUTHORIZED", /memory/));
});

test("a grant of any host gives names, and addresses only with the grant of private ones", async (t) => {
  const { host } = await site(t);
  const addresses = [host, host.replace("127.0.0.1", "localhost"), host.replace("127.0.0.1", "[::ffff:7f00:1]")];
  const names = await serverFor(t, { config: { onRequest: { allowedHosts: true } } });
  await open(t, names, { sandbox: { allowedHosts: ["a.test", "*.b.test:22"] } });
  for (const address of addresses) await assertRefused(names, { sandbox: { allowedHosts: [address] } }, /allowedHosts/);
  const all = await serverFor(t, { config: { onRequest: { allowedHosts: true, allowPrivateAddresses: true } } });
  assert.equal((await run(t, all, { allowedHosts: addresses }, `curl -s ${host}`)).stdout, "1");
});

test("the config's guardrails, secrets and limits hold under a client's own", async (t) => {
  const sandbox = {
    env: { KEY: "made-up-secret" },
    secrets: ["made-up-secret"],
    blockedCommands: ["sort"],
    blockedPatterns: [{ $regexp: ["drop\\s+table", "i"] }],
    limits: { volumeBytes: 100_000 },
  };
  const server = await serverFor(t, { config: { sandbox } });
  const own = { secrets: [], blockedCommands: ["uniq"], blockedPatterns: [], limits: { volumeBytes: undefined } };
  assert.equal((await run(t, server, own, "echo $KEY")).stdout, "***REDACTED***\n");
  for (const script of ["sort", "uniq", "echo DROP table"])
    assert.equal((await run(t, server, own, script)).exitCode, 126);
  for (const asked of [own, false]) {
    assert.equal((await (await open(t, server, { sandbox: asked })).volume.usage()).totalBytes, 100_000);
  }
});

test("a script reaches the hosts that the config gives or grants, as its client has narrowed them", async (t) => {
  const [given, granted] = [await site(t), await site(t)];
  const sandbox = { allowedHosts: [given.host], credentials: { [given.host]: { "x-key": "made-up-key" } } };
  const server = await serverFor(t, { config: { sandbox, onRequest: { allowedHosts: [granted.host] } } });
  const reaches = async (asked, { url }) => (await run(t, server, asked, `curl -s ${url}`)).exitCode === 0;
  assert.deepEqual([await reaches({}, given), await reaches({}, granted)], [true, false]);
  const moved = { allowedHosts: [granted.host] };
  assert.deepEqual([await reaches(moved, given), await reaches(moved, granted)], [false, true]);
  assert.equal(await reaches({ allowedHosts: [] }, given), false);
  const keysAt = ({ requests }) => requests.map((headers) => headers["x-key"]);
  assert.deepEqual([keysAt(given), keysAt(granted)], [["made-up-key"], [undefined]]);
});
