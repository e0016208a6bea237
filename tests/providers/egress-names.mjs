// Started by egress-programs.test.mjs, with a network of its own that has only a loopback. Its argument is its /etc/hosts.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { after, test } from "node:test";
import { issueCertificate } from "../certificate.mjs";
import { open } from "../support.mjs";
import { connections } from "./egress-support.mjs";

const KEY = "made-up-key-0123456789";
const SECRET = "made-up-secret-77e1c0d4";
const { ca, tls } = issueCertificate("DNS:api.site.test");
const resolveTo = (address) =>
  writeFileSync(process.argv[2], `${address} api.site.test site.test ${SECRET}.site.test\n`);

const respond = ({ socket, headers }, response) => response.end(`${socket.localPort} ${headers["x-key"] === KEY}\n`);
const plain = (port) => http.createServer(respond).listen(port);
for (const server of [plain(80), plain(81), https.createServer(tls, respond).listen(443)]) {
  if (!server.listening) await once(server, "listening");
  after(() => server.close().closeAllConnections());
}

async function openWith(t, sandbox) {
  const { home, session } = await open(t, { workspaceFiles: { ca }, sandbox: { provider: "local", ...sandbox } });
  const curl = async (options) => {
    const { stdout, stderr } = await session.bash(`curl -sS --cacert ca ${options}`);
    return stdout + stderr;
  };
  return { home, curl };
}

test("a name's address is checked at every connection", async (t) => {
  const { home, curl } = await openWith(t, { allowedHosts: ["*.site.test", "127.0.0.1"] });
  resolveTo("127.0.0.1");
  assert.equal(await curl("http://api.site.test https://api.site.test"), "80 false\n443 false\n");
  assert.match(await curl("http://site.test"), /not an allowed host/);
  assert.match(await curl("http://api.site.test:81"), /not an allowed host/);
  resolveTo("127.0.0.2");
  assert.match(await curl("http://api.site.test"), /resolves to a private or special address/);
  assert.match(await curl("https://api.site.test"), /403/);
  assert.equal((await connections(home)).at(-1), "refused CONNECT api.site.test:443");
});

test("a tunnel needs a port, and a name that holds no secret", async (t) => {
  resolveTo("127.0.0.1");
  const { home, curl } = await openWith(t, { allowedHosts: ["*.site.test", "127.0.0.1"], secrets: [SECRET] });
  assert.match(await curl("-X CONNECT --request-target api.site.test http://api.site.test"), /a host and a port/);
  assert.match(await curl(`-v https://${SECRET}.site.test`), /403 The host's name holds a secret/);
  assert.deepEqual(await connections(home), ["refused CONNECT ***REDACTED***.site.test:443"]);
});

test("a tunnel to port 80 is held to the methods", async (t) => {
  resolveTo("127.0.0.1");
  const { curl } = await openWith(t, { allowedHosts: ["site.test"], allowPrivateAddresses: true });
  assert.equal(await curl("--proxytunnel http://site.test"), "80 false\n");
  assert.match(await curl("--proxytunnel -X DELETE http://site.test"), /The method DELETE is not allowed/);
});

test("an http: request that gets a credential goes on over TLS, which is verified", async (t) => {
  resolveTo("127.0.0.1");
  const credentials = { "api.site.test": { "X-Key": KEY } };
  const sandbox = { allowedHosts: ["api.site.test"], allowPrivateAddresses: true, credentials };
  const { home, curl } = await openWith(t, { ...sandbox, trustedCertificates: [ca] });
  assert.equal(await curl("http://api.site.test https://api.site.test"), "443 true\n443 false\n");
  assert.deepEqual(await connections(home), [
    "allowed GET https://api.site.test/",
    "allowed CONNECT api.site.test:443",
  ]);
  assert.match(await (await openWith(t, sandbox)).curl("http://api.site.test"), /UnknownIssuer/);
});
