// Every route of the OpenAPI description, which the router is made from, with each token that must not pass.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { after, test } from "node:test";
import { serverFor, startServer } from "../service/server.mjs";
import { until } from "../support.mjs";
import { exec, logOf, mint, send, TENANT, verdict } from "./support.mjs";

const FOR_ANY_TOKEN = ["/v1/token", "/openapi.json"];

const server = await startServer();
after(() => server.stop());

const { paths } = (await send(server, "GET", "/openapi.json")).body;
const routes = Object.entries(paths).flatMap(([template, operations]) =>
  Object.entries(operations).map(([method, { parameters }]) => {
    const example = (_, name) => {
      const { schema } = parameters.find((parameter) => parameter.name === name);
      return (schema.examples ?? schema.enum)[0];
    };
    return { method: method.toUpperCase(), path: template.replace(/{(\w+)}/g, example) };
  }),
);
const guarded = routes.filter(({ path }) => path !== "/healthz");

async function assertRefused(someRoutes, token, status, message) {
  assert.ok(someRoutes.length > 40, "the description has the routes");
  for (const { method, path } of someRoutes) {
    const answer = await send(server, method, path, { token, body: method === "POST" ? {} : undefined });
    assert.deepEqual(verdict(answer), [status, "UNAUTHORIZED"], `${method} ${path}`);
    assert.match(answer.body.message, message);
    assert.equal(answer.headers["www-authenticate"], status === 401 ? "Bearer" : undefined);
  }
  assert.deepEqual(readdirSync(server.dataDir), ["parcels"], "no tenant was created");
}

test("with no token, only /healthz answers", async () => {
  await assertRefused([...guarded, { method: "GET", path: "/unknown" }], null, 401, /No token/);
  await assertRefused(
    routes.map(({ path }) => ({ method: "PATCH", path })).filter(({ path }) => path !== "/healthz"),
    null,
    401,
    /No token/,
  );
  assert.deepEqual((await send(server, "GET", "/healthz", { token: null })).body, { ok: true });
});

test("every route refuses a wrong token", async (t) => {
  const [prefix, , signature] = (await mint(server, "other")).token.split(".");
  const [, claims] = (await mint(server, "acme")).token.split(".");
  const stranger = await serverFor(t, { env: { TENANTBOX_TOKEN: "another-made-up-service-token" } });
  const foreign = await mint({ ...stranger, token: "another-made-up-service-token" }, "acme");
  for (const token of [server.token.slice(0, -1), `${prefix}.${claims}.${signature}`, foreign.token]) {
    await assertRefused(guarded, token, 401, /does not know/);
  }
});

test("every route refuses an expired token", async () => {
  const { token, expiresAt } = await mint(server, "acme", 1);
  await until(() => Date.now() > expiresAt);
  await assertRefused(guarded, token, 401, /expired/);
});

test("another tenant's token learns only what it is itself, and the description", async () => {
  const closed = guarded.filter(({ path }) => !FOR_ANY_TOKEN.includes(path));
  for (const tenantId of ["other", "ACME", "acme/", "acme "]) {
    const { token, ...scope } = await mint(server, tenantId);
    await assertRefused(closed, token, 403, /another tenant|own token/);
    assert.deepEqual((await send(server, "GET", "/v1/token", { token })).body, scope);
  }
});

test("a tenant's token passes on its own routes, but cannot delete the tenant", async () => {
  const { token } = await mint(server, "acme");
  const refused = [];
  for (const { method, path } of guarded) {
    const { status, body } = await send(server, method, path, { token });
    assert.ok(status < 500, `${method} ${path}`);
    if (body?.code === "UNAUTHORIZED") refused.push(`${method} ${path}`);
  }
  assert.deepEqual(refused.sort(), [`DELETE ${TENANT}`, "GET /metrics", "POST /v1/tokens"]);
});

test("a tenant's token reaches no other through a body, a lease or a parcel", async () => {
  const { token } = await mint(server, "acme");
  const options = { tenantId: "other" };
  for (const route of ["homes", "fork"]) {
    const answer = await send(server, "POST", `${TENANT}/${route}`, { token, body: { options } });
    assert.deepEqual(verdict(answer), [403, "UNAUTHORIZED"]);
  }
  const { home } = (await send(server, "POST", "/v1/tenants/other/homes")).body;
  assert.deepEqual(verdict(await exec(server, "ls", { token, headers: { "tenantbox-home": home } })), [410, "CLOSED"]);
  const { parcel } = (await send(server, "POST", "/v1/tenants/other/parcels", { body: "private" })).body;
  assert.deepEqual(verdict(await send(server, "GET", `${TENANT}/parcels/${parcel}`, { token })), [404, "NOT_FOUND"]);
  assert.equal((await send(server, "GET", `/v1/tenants/other/parcels/${parcel}`)).body, "private");
});

test("a token's life is bounded, outlasts a restart, and is never logged", async () => {
  for (const ttlSeconds of [0, 1.5, "60", 31 * 24 * 3600]) {
    assert.equal((await mint(server, "acme", ttlSeconds)).code, "INVALID_ARGUMENT");
  }
  const { token } = await mint(server, "logged");
  await until(() => logOf(server).some(({ message, tenant }) => message === "token minted" && tenant === "logged"));
  assert.ok(!server.log().includes("tbx1.") && !server.log().includes(server.token.slice(0, -1)));
  await server.restart();
  assert.equal((await send(server, "GET", "/v1/token", { token })).body.tenantId, "logged");
});
