// Servers for the network's tests. All are on 127.0.0.1, and no test names a host that would need DNS.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { hasRealBash, runOnRealBash } from "../gnu/real-bash.mjs";
import { run } from "../support.mjs";

/** A server that closes after the test `t`. `requests` lists what it was sent. With `tls` it speaks HTTPS. */
export async function serve(t, respond = (_, response) => response.end("ok\n"), tls = undefined) {
  const requests = [];
  const listener = async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: Buffer.concat(await request.toArray()).toString() });
    respond(request, response);
  };
  const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  t.after(close);
  const { port } = server.address();
  return { port, host: `127.0.0.1:${port}`, url: `${tls ? "https" : "http"}://127.0.0.1:${port}`, requests, close };
}

/** Runs each script, with the site's URL in `$U`, in the sandbox and on the real `program` of this `version`. */
export function compareWithReal(program, version, scripts) {
  const isThere = hasRealBash() && runOnRealBash(`${program} --version`).stdout.includes(version);
  test(`${program} acts as the real one`, { skip: !isThere && `needs ${program} ${version}` }, async (t) => {
    const site = new Worker(new URL("site.mjs", import.meta.url));
    t.after(() => site.terminate());
    const [port] = await once(site, "message");
    const sandbox = { allowedHosts: [`127.0.0.1:${port}`], allowedMethods: ["GET", "HEAD", "POST", "PUT", "DELETE"] };
    for (const [name, text] of Object.entries(scripts)) {
      await t.test(name, async () => {
        const script = `U=http://127.0.0.1:${port}; ${text}`;
        assert.deepEqual(withoutTimes(await run(script, { sandbox })), withoutTimes(runOnRealBash(script)));
      });
    }
  });
}

function withoutTimes({ stdout, stderr, exitCode }) {
  const mask = (text) => text.replace(/\d{4}-\d\d-\d\d [\d:]{8}|after \d+|\([\d.]+ [KMG]?B\/s\)/g, "TIME");
  return { stdout: mask(stdout), stderr: mask(stderr), exitCode };
}
