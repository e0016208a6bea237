// fetch and the http module in js-exec, against servers on 127.0.0.1.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { serve } from "../http/support.mjs";
import { open, run, runNode } from "../support.mjs";

function respond(request, response) {
  const [, route, rest] = request.url.split(/[/?]/);
  if (route === "hang") return;
  if (route === "redirect") response.writeHead(302, { location: decodeURIComponent(rest) }).end();
  else if (route === "missing") response.writeHead(404).end("no such page");
  else if (route === "gzip") response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("unpacked"));
  else if (route === "large") response.end("é".repeat(500_000));
  else {
    response.writeHead(200, { "content-type": "application/json", "set-cookie": ["a=1", "b=2"] });
    response.end(JSON.stringify({ method: request.method, url: request.url }));
  }
}

/** Runs a module in which `U` is the server's address. */
function fetching(server, code, { sandbox, ...options } = {}) {
  const workspaceFiles = { "main.mjs": `const U = "${server.url}"; ${code}` };
  const network = { allowedHosts: [server.host], allowedMethods: ["GET", "HEAD", "POST"] };
  return run("js-exec main.mjs", { workspaceFiles, sandbox: { javascript: true, ...network, ...sandbox }, ...options });
}

const SCRIPTS = {
  "JSON, a status and headers": `const response = await fetch(new URL("/data?q=a b", U));
    console.log(response.ok, response.statusText, response.headers.get("Content-Type"), response.headers.getSetCookie(), await response.json());
    const missing = await fetch(U + "/missing"); console.log(missing.ok, missing.status, await missing.text());
    console.log((await fetch(U, { method: "HEAD" })).body, await (await fetch(U + "/gzip")).text());`,
  redirects: `const moved = await fetch(U + "/redirect?%2Fend", { method: "POST", body: "x" });
    console.log(moved.redirected, moved.url.replace(U, ""), await moved.json(), (await fetch(U + "/redirect?x", { redirect: "manual" })).status);
    await fetch(U + "/redirect?x", { redirect: "error" }).catch((error) => console.log(error.message));`,
  "a body as a stream": `let bytes = 0; for await (const piece of (await fetch(U + "/large")).body) bytes += piece.length;
    const { Readable } = await import("node:stream");
    console.log(bytes, Buffer.concat(await Readable.fromWeb((await fetch(U + "/large")).body).toArray()).toString().length);`,
  "many at once": `const all = await Promise.all(Array.from({ length: 100 }, (_, n) => fetch(U + "/" + n).then((response) => response.json())));
    console.log(all.length, all[77]);`,
  "a timeout and an abort": `await fetch(U + "/hang", { signal: AbortSignal.timeout(30) }).catch((error) => console.log(error.name, error.message));
    const controller = new AbortController(); const slow = fetch(U + "/hang", controller).catch((error) => error.name);
    console.log((await fetch(U)).status); controller.abort(); console.log(await slow);
    await fetch("/relative").catch((error) => console.log(error.message));`,
  "the http module": `const http = await import("node:http");
    const collect = (done) => (response) => { let text = ""; response.on("data", (piece) => (text += piece)).on("end", () => done([response.statusCode, response.headers["content-type"], text])); };
    console.log(await new Promise((done) => http.get(U + "/a?b", collect(done))));
    console.log(await new Promise((done) => http.request({ hostname: "127.0.0.1", port: new URL(U).port, path: "/p", method: "POST" }, collect(done)).end("body")));`,
};
for (const [name, code] of Object.entries(SCRIPTS)) {
  test(`as in Node.js: ${name}`, async (t) => {
    const server = await serve(t, respond);
    const { stdout, stderr, exitCode } = await fetching(server, code);
    const real = await runNode(`const U = "${server.url}"; ${code}; process.exit()`);
    assert.deepEqual([stdout, stderr, exitCode], [real.stdout, "", 0]);
  });
}

test("the server gets the headers and the body", async (t) => {
  const server = await serve(t);
  await fetching(
    server,
    `await fetch(U, { method: "POST", headers: { "X-Id": 7 }, body: JSON.stringify({ é: 1 }) });
    const form = new FormData(); form.append("name", "Ada"); form.append("file", new Blob(["text"]), "a.txt");
    await fetch(U, { method: "POST", body: form });`,
  );
  const [first, second] = server.requests;
  assert.deepEqual([first.headers["x-id"], first.body], ["7", '{"é":1}']);
  const form = await new Response(second.body, { headers: second.headers }).formData();
  assert.deepEqual([form.get("name"), form.get("file").name, await form.get("file").text()], ["Ada", "a.txt", "text"]);
});

test("a refused connection is an error that a script can catch", async (t) => {
  const server = await serve(t);
  server.close();
  const { stdout } = await fetching(
    server,
    "await fetch(U).catch((error) => console.log(error.message, error.cause.code))",
  );
  assert.equal(stdout, "fetch failed ECONNREFUSED\n");
});

test("the egress policy holds, even if the script catches the error", async (t) => {
  const [server, other] = [await serve(t, respond), await serve(t)];
  for (const [code, category, sandbox] of [
    [`fetch("${other.url}")`, "network"],
    [`fetch(U + "/redirect?${encodeURIComponent(other.url)}")`, "network"],
    [`import("http").then((http) => new Promise((_, fail) => http.get("${other.url}").on("error", fail)))`, "network"],
    ['fetch(U, { method: "DELETE" })', "network"],
    ["fetch(U)", "network", { allowedHosts: undefined, allowedMethods: undefined }],
    ['fetch(U, { headers: { key: "hunter2hunter2" } })', "credential", { secrets: ["hunter2hunter2"] }],
  ]) {
    const { stdout, exitCode, blocked } = await fetching(server, `await ${code}.catch(() => console.log("caught"))`, {
      sandbox,
    });
    assert.deepEqual([stdout, exitCode, blocked?.category], ["", 126, category], code);
  }
  assert.deepEqual([server.requests.length, other.requests.length], [1, 0]);
});

test("credentials are added outside the script, and the request is audited", async (t) => {
  const server = await serve(t);
  const credentials = { [server.host]: { authorization: "Bearer made-up-key" } };
  const { home, session } = await open(t, { sandbox: { javascript: true, allowedHosts: [server.host], credentials } });
  await session.bash(`js-exec -c 'await fetch("${server.url}/a")'`);
  assert.equal(server.requests[0].headers.authorization, "Bearer made-up-key");
  assert.deepEqual(
    (await home.audit.list({ kind: "network" })).map(({ subject }) => subject),
    [`${server.url}/a`],
  );
});

test("a request that hangs ends at the deadline, or with the script", async (t) => {
  const server = await serve(t, respond);
  assert.equal((await fetching(server, 'await fetch(U + "/hang")', { timeoutMs: 300 })).exitCode, 124);
  assert.equal((await fetching(server, 'fetch(U + "/hang"); setTimeout(() => process.exit(3), 20)')).exitCode, 3);
});
