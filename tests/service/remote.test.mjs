// What a remote home has beside the API's own tests: its options, and the service's caps as its client meets them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { backupTenant, createTenantHome, createTenantToken, openAudit } from "tenantbox";
import { sandboxError, scratchFolder, until } from "../support.mjs";
import { serverFor } from "./server.mjs";

async function openOn(t, server, { remote, ...options } = {}) {
  const home = await createTenantHome({ tenantId: "acme", ...options, remote: { ...server.remote, ...remote } });
  t.after(() => home.close());
  return { home, session: await home.openSession("chat") };
}

test("a bad remote option is named, and not quoted", async () => {
  const good = { url: "http://127.0.0.1:1", token: "made-up" };
  const cases = [
    ["http://127.0.0.1:1", /remote must be an object/],
    [{ ...good, uri: "" }, /Unknown option uri/],
    [{ ...good, url: "ftp://127.0.0.1" }, /^remote\.url must be an http/],
    [
      { ...good, url: "http://me:hunter2@127.0.0.1:1" },
      /^remote\.url must have no user, password, query or fragment\.$/,
    ],
    [{ ...good, ca: "/etc/ca.pem" }, /^remote\.ca .*not a path/],
    [{ ...good, profile: 7 }, /^remote\.profile/],
  ];
  for (const [remote, message] of cases) {
    await assert.rejects(createTenantHome({ tenantId: "acme", remote }), sandboxError("INVALID_ARGUMENT", message));
  }
  for (const token of [undefined, "two\nlines", () => Promise.reject(new Error("no vault"))]) {
    await assert.rejects(
      createTenantHome({ tenantId: "acme", remote: { ...good, token } }),
      sandboxError("UNAUTHORIZED"),
    );
  }
});

test("a server of another kind is not taken for a service", async (t) => {
  for (const answer of ["<html>", "{}"]) {
    const other = createServer((_, response) => response.end(answer));
    await once(other.listen(0, "127.0.0.1"), "listening");
    t.after(() => other.close().closeAllConnections());
    const options = { tenantId: "acme", remote: { url: `http://127.0.0.1:${other.address().port}`, token: "made-up" } };
    for (const create of [createTenantHome, createTenantToken]) {
      await assert.rejects(create(options), sandboxError("PROVIDER_UNREACHABLE", /not tenantbox serve/));
    }
  }
});

test("a profile is chosen by name, and an id of any shape stays itself in a URL", async (t) => {
  const server = await serverFor(t, { config: { profiles: { named: { env: { WHO: "named" } } } } });
  const { home } = await openOn(t, server, { remote: { profile: "named" } });
  const ids = [".", "..", "a/b", "%2F", "a\0", "é ?#"];
  for (const id of ids) assert.equal((await (await home.openSession(id)).bash("echo $WHO")).stdout, "named\n");
  assert.deepEqual(
    (await home.audit.list()).map(({ sessionId }) => sessionId),
    ids,
  );
  await assert.rejects(openOn(t, server, { remote: { profile: "other" } }), sandboxError("INVALID_ARGUMENT", /named/));
});

test("a tenant's audit and backup need no home", async (t) => {
  const server = await serverFor(t);
  const [tenant, volumePath] = [{ tenantId: "acme", remote: server.remote }, join(scratchFolder(), "copy.db")];
  await assert.rejects(openAudit(tenant), sandboxError("NOT_FOUND"));
  await (await openOn(t, server)).session.bash("echo kept > f");
  assert.equal((await (await openAudit(tenant)).list())[0].subject, "echo kept > f");
  await backupTenant(tenant, volumePath);
  const copy = await createTenantHome({ tenantId: "acme", volumePath });
  t.after(() => copy.close());
  assert.equal(await copy.volume.readFile("f"), "kept\n");
});

test("a call past the tenant's cap waits for its turn, as long as retryMs allows", async (t) => {
  const server = await serverFor(t, { config: { caps: { calls: 1 } } });
  const [holder, patient, hasty] = [
    await openOn(t, server),
    await openOn(t, server, { remote: { retryMs: 120_000 } }),
    await openOn(t, server, { remote: { retryMs: 0 } }),
  ];
  const [second, third] = [await patient.home.openSession("second"), await hasty.home.openSession("third")];
  const stop = new AbortController();
  let hasStarted = false;
  const held = holder.session.bash("echo; sleep 25", { signal: stop.signal, onOutput: () => (hasStarted = true) });
  await until(() => hasStarted);
  const waiting = second.bash("echo once >> f; cat f");
  await assert.rejects(third.bash("echo never >> f"), sandboxError("RESOURCE_LIMIT"));
  stop.abort();
  assert.deepEqual([(await held).exitCode, (await waiting).stdout], [130, "once\n"]);
});

test("a body past the cap is refused, and the session goes on", async (t) => {
  const { session } = await openOn(t, await serverFor(t, { config: { caps: { bodyBytes: 1 << 20 } } }));
  const large = Buffer.alloc(4 << 20);
  async function* pieces() {
    yield large;
  }
  const refusal = sandboxError("TOO_LARGE", /caps\.bodyBytes/);
  await assert.rejects(session.writeFile("large", large), refusal);
  for (const stdin of [large, pieces()]) await assert.rejects(session.bash("read && touch fed", { stdin }), refusal);
  assert.deepEqual(await session.listFiles(), []);
});

test("onAudit hears each record once across a restart, and a call can be aborted meanwhile", async (t) => {
  const [server, heard] = [await serverFor(t), []];
  const { home, session } = await openOn(t, server, { onAudit: (record) => heard.push(record) });
  await session.bash("echo before");
  await server.stop();
  assert.equal((await session.bash("touch never", { signal: AbortSignal.timeout(200) })).exitCode, 130);
  await server.restart();
  assert.equal((await session.bash("ls")).stdout, "");
  assert.deepEqual([heard.length, heard], [2, await home.audit.list()]);
});
