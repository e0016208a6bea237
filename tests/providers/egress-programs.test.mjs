// Real programs behind the proxy. Every server is one of the test's own, on the host's loopback.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { issueCertificate } from "../certificate.mjs";
import { serve } from "../http/support.mjs";
import { open, ROOT, runNode, scratchFolder } from "../support.mjs";
import { busyboxImage, lacksBusybox, removeAll, sandboxes } from "./docker-engine.mjs";
import { imageWithPrograms, lacksPrograms } from "./egress-image.mjs";
import { serveGit, serveNpmRegistry, servePythonIndex } from "./egress-servers.mjs";
import { connections } from "./egress-support.mjs";
import { IS_ROOT, needs, stdoutOf } from "./local-support.mjs";
import { DOCKER, LOCAL } from "./support.mjs";

const SECRET = "made-up-secret-77e1c0d4";
const KEY = "made-up-key-0123456789";
const { ca, tls } = issueCertificate("IP:127.0.0.1,DNS:localhost") ?? {};
const lacking = (!ca && "needs OpenSSL 3") || needs("curl -V && git --version && python3 -m pip -V").skip;

function openOn(t, provider, sandbox) {
  const env = { CURL_CA_BUNDLE: "/workspace/ca", GIT_SSL_CAINFO: "/workspace/ca" };
  const limits = { timeoutMs: 120_000 };
  return open(t, { workspaceFiles: { ca }, sandbox: { provider, env, limits, ...sandbox } });
}

function programTests(provider) {
  const openWith = (t, sandbox) => openOn(t, provider, sandbox);
  const clone = ({ url, port }) => `git clone -q ${url}/.git ${port} && cat ${port}/file`;

  test("git clone reaches the named hosts only", async (t) => {
    const [allowed, other] = [await serveGit(t, tls), await serveGit(t, tls)];
    const { home, session } = await openWith(t, { allowedHosts: [allowed.host] });
    assert.equal(await stdoutOf(session, clone(allowed)), "cloned\n");
    assert.equal(await home.volume.readFile(`${allowed.port}/file`), "cloned\n");
    assert.match((await session.bash(clone(other))).stderr, /403/);
    assert.match((await session.bash(`no_proxy='*'; ${clone(other)}`)).stderr, /Failed to connect/);
    assert.deepEqual(other.requests, []);
    assert.deepEqual(await connections(home), [`allowed CONNECT ${allowed.host}`, `refused CONNECT ${other.host}`]);
  });

  test("over plain HTTP it needs POST, and can use a key that it does not have", async (t) => {
    const server = await serveGit(t);
    const sandbox = { allowedHosts: [server.host], credentials: { [server.host]: { Authorization: `Bearer ${KEY}` } } };
    const reading = await openWith(t, sandbox);
    assert.match((await reading.session.bash(clone(server))).stderr, /403/);
    assert.equal((await connections(reading.home)).at(-1), `refused POST ${server.url}/.git/git-upload-pack`);
    const { session } = await openWith(t, { ...sandbox, allowedMethods: ["GET", "POST"] });
    assert.equal(await stdoutOf(session, clone(server)), "cloned\n");
    assert.ok(server.requests.every(({ headers }) => headers.authorization === `Bearer ${KEY}`));
  });

  test("pip install reaches the named hosts only, wherever an index sends it", async (t) => {
    const other = await servePythonIndex(t, tls);
    const [index, linking] = [await servePythonIndex(t, tls), await servePythonIndex(t, undefined, other.url)];
    const { home, session } = await openWith(t, { allowedHosts: [index.host, linking.host] });
    const install = ({ url }) =>
      `python3 -m pip install -q --disable-pip-version-check --retries 0 --target /tmp/lib -i ${url} made-up`;
    assert.match((await session.bash(install(linking))).stderr, /not an allowed host/);
    assert.equal(await stdoutOf(session, `${install(index)} && PYTHONPATH=/tmp/lib python3 -m made_up`), "installed\n");
    assert.deepEqual(other.requests, []);
    assert.deepEqual(await connections(home), [
      `allowed GET ${linking.url}/made-up/`,
      `refused CONNECT ${other.host}`,
      `allowed CONNECT ${index.host}`,
    ]);
  });

  test("curl gets the verdicts and the records of the built-in curl", async (t) => {
    const other = await serve(t);
    const redirect = ({ url }, response) =>
      response.writeHead(url === "/away" ? 302 : 200, { Location: other.url }).end();
    const { host, url, port, requests } = await serve(t, redirect);
    const cases = [
      [`${url}/a?b`],
      [`-I ${url}`],
      [`-d x ${url}`],
      [`http://0x7f.1:${port}/`],
      [other.url, /not an allowed host/],
      [`http://localhost:${port}/`, /not an allowed host/],
      [`-L ${url}/away`, /not an allowed host/],
      [`-X DELETE ${url}`, /The method DELETE is not allowed/],
      [`-H 'X-HTTP-Method-Override: PUT' ${url}`, /The method PUT is not allowed/],
      [`-H 'Host: ${other.host.replace("127.0.0.1", "localhost")}' ${url}`, /The Host header names another host/],
      [`${url}/${SECRET}`, /carries a secret/],
      [`-u a:${SECRET} ${url}`, /carries a secret/],
      [`-d ${btoa(SECRET)} ${url}`, /carries a secret/],
    ];
    const sandbox = { allowedHosts: [host], allowedMethods: ["GET", "HEAD", "POST"], secrets: [SECRET] };
    const outcomeOn = async ({ home, session }) => {
      for (const [words, reason = /^(?!.*(allowed|secret))/s] of cases) {
        const { stdout, stderr } = await session.bash(`no_proxy= NO_PROXY= curl -sS ${words}`);
        assert.match(stdout + stderr, reason, words);
      }
      const records = await home.audit.list({ kind: ["network", "guardrail_block"] });
      return {
        records: records.map(({ kind, method, subject }) => (kind === "network" ? `${method} ${subject}` : kind)),
        received: requests.splice(0).map(({ method, url, body }) => [method, url, body]),
      };
    };
    const builtIn = await outcomeOn(await openOn(t, "virtual", sandbox));
    assert.deepEqual(await outcomeOn(await openWith(t, sandbox)), builtIn);
    assert.deepEqual([builtIn.records.length, builtIn.received.length, other.requests], [14, 5, []]);
  });

  test("inside TLS any method passes, but the handshake must name the host", async (t) => {
    const { host, url, port, requests } = await serve(t, undefined, tls);
    const { home, session } = await openWith(t, { allowedHosts: [host] });
    assert.equal(await stdoutOf(session, `curl -sS -X DELETE ${url}`), "ok\n");
    const otherName = await session.bash(`curl -sk --connect-to ::127.0.0.1: https://localhost.test:${port}`);
    assert.deepEqual([otherName.exitCode, requests.length], [35, 1]);
    const records = [`allowed CONNECT ${host}`, `allowed CONNECT ${host}`, `refused CONNECT ${host}`];
    assert.deepEqual(await connections(home), records);
  });

  test("a plain answer arrives as the server gave it", async (t) => {
    const answers = {
      "/part": (response) => response.setHeader("Proxy-Status", "forged").write("part\n", () => response.end()),
      "/cut": (response) => response.write("part\n", () => response.destroy()),
      "/packed": (response) => response.setHeader("Content-Encoding", "gzip").end(gzipSync("unpacked\n")),
      "/same": (response) => response.writeHead(304, { "Set-Cookie": ["a=1", "b=2"] }).end(),
      "/long": (response) => response.setHeader("Content-Length", 5).end("12345"),
    };
    const { host, url, requests } = await serve(t, ({ url }, response) => answers[url](response));
    const { session } = await openWith(t, { allowedHosts: [host], allowedMethods: ["GET", "HEAD", "PUT"] });
    const curl = (words) => stdoutOf(session, `curl -sS ${words}`);
    const twice = `-w '%{num_connects}%header{proxy-status}\\n' ${url}/part ${url}/part`;
    assert.equal(await curl(twice), "part\n1\npart\n0\n");
    assert.notEqual((await session.bash(`curl -sf ${url}/cut`)).exitCode, 0);
    assert.equal(await curl(`--compressed ${url}/packed`), "unpacked\n");
    assert.match(await curl(`-i ${url}/same`), /^HTTP\/1.1 304 .*Set-Cookie: a=1\r\nSet-Cookie: b=2\r\n/s);
    assert.match(await curl(`-I ${url}/long`), /Content-Length: 5\r\n/);
    assert.equal(await curl(`-T - ${url}/long < <(head -c 3000000 /dev/zero)`), "12345");
    assert.equal(requests.at(-1).body.length, 3_000_000);
  });

  test("a script's own server is reached without the proxy", async (t) => {
    const { home, session } = await openWith(t, { allowedHosts: [(await serve(t)).host] });
    const server = "echo own > file; setsid python3 -m http.server -b 127.0.0.1 8000 >/dev/null 2>&1 &";
    assert.equal(await stdoutOf(session, `${server} until curl -s localhost:8000/file; do sleep 0.1; done`), "own\n");
    assert.deepEqual(await connections(home), []);
  });
}

describe("real programs on local", { skip: LOCAL.skip || lacking }, () => {
  programTests(LOCAL.provider);

  test("npm install reaches the named hosts only", needs("command -v npm"), async (t) => {
    const [registry, other] = [await serveNpmRegistry(t, tls), await serveNpmRegistry(t, tls)];
    // Behind any proxy, npm checks a certificate only against a name.
    const { session } = await openOn(t, LOCAL.provider, { allowedHosts: [`localhost:${registry.port}`] });
    const quiet = "--no-audit --no-fund --no-update-notifier --fetch-retries 0 --loglevel error";
    const install = ({ port }) => `npm install ${quiet} --cafile ca --registry https://localhost:${port} made-up >&2`;
    assert.match((await session.bash(install(other))).stderr, /403/);
    assert.equal(await stdoutOf(session, `${install(registry)} && node -r made-up -e ''`), "installed\n");
    assert.deepEqual(other.requests, []);
  });

  test("names, and ports 80 and 443", { skip: !IS_ROOT && "needs root, to bind those ports" }, () => {
    const hosts = join(scratchFolder(), "hosts");
    writeFileSync(hosts, "");
    const isolation = ["--dev-bind", "/", "/", "--unshare-net", "--bind", hosts, "/etc/hosts", "--die-with-parent"];
    const command = [...isolation, process.execPath, "tests/providers/egress-names.mjs", hosts];
    const options = { cwd: ROOT, env: { PATH: process.env.PATH }, timeout: 240_000 };
    const { status, stdout, stderr } = spawnSync("bwrap", command, options);
    assert.equal(status, 0, `${stdout}${stderr}`);
  });
});

describe("real programs on docker", { skip: DOCKER.skip || lacking || lacksPrograms }, () => {
  const provider = { name: "docker" };
  before(async () => {
    provider.image = await imageWithPrograms();
  });
  after(removeAll);
  programTests(provider);

  test("an image with only BusyBox has the proxy, also after the host's restart", { skip: lacksBusybox }, async (t) => {
    const [earlier, later] = [await serve(t), await serve(t)];
    const busybox = { name: "docker", image: await busyboxImage("busybox") };
    const dataDir = scratchFolder();
    const optionsFor = ({ host }) => ({ tenantId: "a", dataDir, sandbox: { provider: busybox, allowedHosts: [host] } });
    const host = await runNode(
      `import { createTenantHome } from "tenantbox";
      const session = await (await createTenantHome(${JSON.stringify(optionsFor(earlier))})).openSession("main");
      await session.bash("wget -qO /tmp/fetched ${earlier.url}");
      process.kill(process.pid, "SIGKILL");`,
      { timeout: 240_000 },
    );
    assert.equal(host.signal, "SIGKILL", host.stderr);
    const { home, session } = await open(t, optionsFor(later));
    const { stdout, stderr } = await session.bash(`cat /tmp/fetched; wget -qO- ${later.url}; wget -q ${earlier.url}`);
    assert.deepEqual([stdout, earlier.requests.length], ["ok\nok\n", 1]);
    assert.match(stderr, /403/);
    await home.close();
    assert.deepEqual(await sandboxes(), []);
  });
});
