import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import { test } from "node:test";
import { startCloud } from "../clouds/index.mjs";
import { standIn, strays } from "./support.mjs";

/** A server of the test's own that is not allowed. */
async function stranger(t) {
  const cloud = await startCloud("together");
  t.after(cloud.close);
  return cloud;
}

const CLIENTS = {
  fetch: ({ href }) => fetch(href),
  http: ({ href }) => once(http.get(href), "response"),
  https: ({ host }) => once(https.get(`https://${host}`), "response"),
  http2: ({ href }) => once(http2.connect(href), "connect"),
  net: ({ port, hostname }) => once(net.connect(port, hostname), "connect"),
};

test("a test's stand-in can be reached", async (t) => {
  assert.equal((await fetch(`${(await standIn(t, "together")).url}/v1/tci/sessions`)).status, 401);
});

for (const [name, connect] of Object.entries(CLIENTS)) {
  test(`a connection by ${name} to any other server is stopped before it is made, and noted`, async (t) => {
    const other = await stranger(t);
    const url = new URL(other.url);
    await assert.rejects(async () => connect(url));
    assert.deepEqual([strays.splice(0), other.requests], [[url.host], []]);
  });
}

test("a test fails for such a connection even if the SDK hides the error, and it sees no key", async (t) => {
  const other = await stranger(t);
  const program = `
    import { describe, test } from "node:test";
    import ${JSON.stringify(import.meta.resolve("./support.mjs"))};
    console.log("key:", process.env.E2B_API_KEY);
    describe("an SDK", () => test("strays", () => fetch(${JSON.stringify(other.url)}).catch(() => {})));`;
  const options = { env: { PATH: process.env.PATH, E2B_API_KEY: "made-up" }, encoding: "utf8", timeout: 60_000 };
  const { status, stdout } = spawnSync(
    process.execPath,
    ["--test-reporter=tap", "--input-type=module", "-e", program],
    options,
  );
  assert.equal(status, 1);
  assert.match(stdout, /not ok 1 - strays/);
  assert.match(stdout, /key: undefined/);
});
