// Every server is one of the test's own, on the host's loopback. The image has no curl, so bash speaks to the proxy.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { describe, test } from "node:test";
import { serve } from "../http/support.mjs";
import { open, scratchFolder, until } from "../support.mjs";
import { connections } from "./egress-support.mjs";
import { stdoutOf } from "./local-support.mjs";
import { DOCKER, LOCAL } from "./support.mjs";

const SECRET = "made-up-secret-77e1c0d4";
const KEY = "made-up-key-0123456789";
const CONNECT_TO_PROXY = "exec 3<>/dev/tcp/127.0.0.1/${http_proxy##*:}";

/** Sends bytes to the proxy, and gives all that it answers. */
const send = (session, stdin) => stdoutOf(session, `${CONNECT_TO_PROXY}; cat >&3; cat <&3`, { stdin });

const request = (line, headers = [], body = "") =>
  [`${line} HTTP/1.1`, "Connection: close", ...headers, "", body].join("\r\n");
const post = (url, body) => request(`POST ${url}`, [`Content-Length: ${body.length}`], body);
const tunnel = (host) => `CONNECT ${host} HTTP/1.1\r\n\r\n`;

async function serveBytes(t, onConnection) {
  const sockets = new Set();
  const server = net.createServer((socket) => {
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
    onConnection(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { host: `127.0.0.1:${server.address().port}`, sockets };
}

for (const { provider, skip } of [LOCAL, DOCKER]) {
  const openWith = (t, sandbox) => open(t, { sandbox: { provider, ...sandbox } });

  describe(`allowedHosts on ${provider.name}`, { skip }, () => {
    test("only the named host and port is reached, and each attempt is audited", async (t) => {
      const [allowed, other] = [await serve(t), await serve(t)];
      const { home, session } = await openWith(t, { allowedHosts: [allowed.host] });
      assert.match(await send(session, request(`GET ${allowed.url}/a?b`)), /^HTTP\/1.1 200 OK\r\n.*\r\n\r\nok\n$/s);
      const refusal = /^HTTP\/1.1 403 .* is not an allowed host.*Proxy-Status: tenantbox; error=http_request_denied/s;
      assert.match(await send(session, request(`GET ${other.url}/`)), refusal);
      assert.match(await send(session, request(`CONNECT ${other.host}`)), refusal);
      assert.match(await send(session, request(`CONNECT localhost:${allowed.port}`)), refusal);
      assert.deepEqual([allowed.requests.map(({ url }) => url), other.requests], [["/a?b"], []]);
      assert.deepEqual(await connections(home), [
        `allowed GET ${allowed.url}/a?b`,
        `refused GET ${other.url}/`,
        `refused CONNECT ${other.host}`,
        `refused CONNECT localhost:${allowed.port}`,
      ]);
      const [record] = await home.audit.list({ kind: "guardrail_block" });
      assert.deepEqual([record.sessionId, record.reason.includes(allowed.host)], ["main", true]);
      assert.ok((await home.audit.verify()).ok);
    });

    test("the machine has no other route", async (t) => {
      const { host, port, requests } = await serve(t);
      const [name, callers] = [`tenantbox-test-${process.pid}`, []];
      const abstract = net.createServer((socket) => callers.push(socket.destroy())).listen(`\0${name}`);
      t.after(() => abstract.close());
      const { session } = await openWith(t, { allowedHosts: [host] });
      assert.match((await session.bash(`: <>/dev/tcp/127.0.0.1/${port}`)).stderr, /refused/);
      const routes = "tail -n +2 /proc/net/route; grep -sv ' lo$' /proc/net/ipv6_route /proc/net/if_inet6";
      assert.equal(await stdoutOf(session, `${routes}; grep ${name} /proc/net/unix; true`), "");
      assert.ok(readFileSync("/proc/net/unix", "latin1").includes(name));
      assert.deepEqual([requests, callers], [[], []]);
    });

    test("plain HTTP is checked in a tunnel too, however it starts", async (t) => {
      const { host, url, requests } = await serve(t);
      const { home, session } = await openWith(t, { allowedHosts: [host], secrets: [SECRET] });
      const cases = [
        [request("GET /passes"), /200 OK.*\r\n\r\nok\n$/s],
        [request("DELETE /"), /403 The method DELETE/],
        [`\r\n${request(`DELETE ${url}/`)}`, /403 The method DELETE/],
        [request(`GET /?${SECRET}`), /403 The request carries a secret/],
      ];
      for (const [bytes, answer] of cases) assert.match(await send(session, tunnel(host) + bytes), answer);
      const inPieces = `${CONNECT_TO_PROXY}; cat >&3; read -r _ <&3; sleep 0.2; printf 'ETE / HTTP/1.0\\r\\n\\r\\n' >&3`;
      assert.match(await stdoutOf(session, `${inPieces}; cat <&3`, { stdin: `${tunnel(host)}DEL` }), /403 The method/);
      assert.deepEqual(
        requests.map(({ url }) => url),
        ["/passes"],
      );
      assert.deepEqual((await connections(home)).slice(0, 2), [`allowed CONNECT ${host}`, `allowed GET ${url}/passes`]);
    });

    test("another protocol is carried, even if it starts as HTTP might", async (t) => {
      const { host } = await serveBytes(t, (socket) => socket.pipe(socket));
      const { session } = await openWith(t, { allowedHosts: [host] });
      for (const bytes of ["ruok", "GET ", "GET key\r\n", "SSH-2.0-client\r\n", "\0\0\0\b", "x".repeat(1000)]) {
        const answer = `HTTP/1.1 200 OK\r\n\r\n${bytes}`;
        const script = `${CONNECT_TO_PROXY}; cat >&3; head -c ${answer.length} <&3`;
        assert.equal(await stdoutOf(session, script, { stdin: tunnel(host) + bytes }), answer);
      }
    });

    test("a connection between two calls is audited", async (t) => {
      const { host, url, requests } = await serve(t, (_, response) => response.end());
      const gate = await serveBytes(t, (socket) => socket.resume());
      const { home, session } = await openWith(t, { allowedHosts: [host, gate.host] });
      const connect = (bytes) => `${CONNECT_TO_PROXY}; printf "${bytes}" >&3; cat <&3`;
      const daemon = `${connect(tunnel(gate.host))}; ${connect(request(`GET ${url}/later`))}`;
      await stdoutOf(session, `setsid bash -c '${daemon}' >/dev/null 2>&1 &`);
      await until(() => gate.sockets.size === 1);
      for (const socket of gate.sockets) socket.end();
      await until(() => requests.length === 1);
      assert.deepEqual(await connections(home), [`allowed CONNECT ${gate.host}`, `allowed GET ${url}/later`]);
    });

    test("a plain request is held to the methods, its own Host, the secrets and the limits", async (t) => {
      const { host, url, requests } = await serve(t, ({ url }, response) =>
        response.end(url === "/big" ? "x".repeat(200) : ""),
      );
      const limits = { requestBytes: 100, responseBytes: 100 };
      const sandbox = { allowedHosts: [host], allowedMethods: ["GET", "POST"], secrets: [SECRET], limits };
      const { home, session } = await openWith(t, sandbox);
      const chunked = `65\r\n${"x".repeat(101)}\r\n0\r\n\r\n`;
      const cases = [
        [request(`DELETE ${url}/`), /403 The method DELETE/],
        [request(`GET ${url}/`, ["X-HTTP-Method-Override: PUT"]), /403 The method PUT/],
        [request(`GET ${url}/`, ["Host: other.test"]), /403 The Host header/],
        [request(`GET ${url}/?${SECRET}`), /403 The request carries a secret/],
        [post(`${url}/`, btoa(SECRET)), /403 The request carries a secret/],
        [post(`${url}/`, "x".repeat(101)), /413 .*limit of 100 bytes/],
        [request(`POST ${url}/`, ["Transfer-Encoding: chunked"], chunked), /413 .*limit of 100 bytes/],
        [request("GET /"), /400 .*whole URL/],
        ["no HTTP\r\n\r\n", /400 /],
        [request(`GET ${url}/big`), /502 .*limit of 100 bytes/],
        [post(`${url}/fits`, "x".repeat(100)), /200 OK/],
      ];
      for (const [bytes, answer] of cases) assert.match(await send(session, bytes), answer);
      assert.deepEqual(
        requests.map(({ url, body }) => `${url} ${body.length}`),
        ["/big 0", "/fits 100"],
      );
      assert.ok(!JSON.stringify(await home.audit.list()).includes(SECRET));
    });

    test("a credential is added outside, and is nowhere in the machine", async (t) => {
      const echo = ({ headers }, response) =>
        response.setHeader("Echo", headers.authorization).end(headers.authorization);
      const { host, url, requests } = await serve(t, echo);
      const credentials = { [host]: { Authorization: `Bearer ${KEY}` } };
      const { session } = await openWith(t, { allowedHosts: [host], credentials });
      for (const bytes of [request(`GET ${url}/`, ["Authorization: mine"]), tunnel(host) + request("GET /")]) {
        const answer = await send(session, bytes);
        assert.match(answer, /Echo: Bearer \*{3}REDACTED\*{3}\r\n.*\r\n\r\n.*\*{3}REDACTED\*{3}/s);
        assert.ok(!answer.includes(KEY));
      }
      assert.match(await send(session, tunnel(host) + request("DELETE /")), /403 The method DELETE/);
      assert.deepEqual(
        requests.map(({ headers }) => headers.authorization),
        [`Bearer ${KEY}`, `Bearer ${KEY}`],
      );
      const everywhere = "env; cat /proc/[0-9]*/cmdline; grep -rah made-up /tmp /workspace /home/user";
      assert.doesNotMatch((await session.bash(everywhere)).stdout, /made-up-key|REDACTED/);
    });

    test("large bodies pass whole, and a tunnel carries any bytes whoever speaks first", async (t) => {
      const bytes = randomBytes(3 << 20);
      const digest = `${createHash("sha256").update(bytes).digest("hex")}  -\n`;
      const site = await serve(t, (_, response) => response.end(bytes));
      const echo = await serveBytes(t, (socket) => socket.write("hello\n", () => socket.pipe(socket)));
      const { home, session } = await openWith(t, { allowedHosts: [site.host, echo.host] });
      const skipHead = "while read -r line <&3 && [ ${#line} -gt 1 ]; do :; done";
      const download = `${CONNECT_TO_PROXY}; cat >&3; ${skipHead}; tee /tmp/bytes <&3 | sha256sum`;
      assert.equal(await stdoutOf(session, download, { stdin: request(`GET ${site.url}/`) }), digest);
      const there = `${CONNECT_TO_PROXY}; cat >&3; ${skipHead}; read -r line <&3; echo $line; cat /tmp/bytes >&3 &`;
      const back = `head -c ${bytes.length} <&3 | sha256sum`;
      assert.equal(await stdoutOf(session, `${there} ${back}`, { stdin: tunnel(echo.host) }), `hello\n${digest}`);
      assert.equal((await connections(home)).at(-1), `allowed CONNECT ${echo.host}`);
      await until(() => echo.sockets.size === 0);
    });

    test("a machine has 64 connections at a time, and they end with it", async (t) => {
      let count = 0;
      const { host, sockets } = await serveBytes(t, (socket) => socket.write(`${++count}\n`));
      const { session } = await openWith(t, { allowedHosts: [host] });
      const connect = `exec {fd}<>/dev/tcp/127.0.0.1/\${http_proxy##*:}; printf 'CONNECT ${host} HTTP/1.1\\r\\n\\r\\n' >&$fd`;
      const script = `for i in {1..64}; do ${connect}; read -r _ <&$fd; done; last=$fd
        ${connect}; read -rt 1 _ <&$fd || echo waits
        exec {last}>&-; read -r line <&$fd; echo $line; setsid sleep 600 >/dev/null 2>&1 &`;
      assert.equal(await stdoutOf(session, script), "waits\nHTTP/1.1 200 OK\r\n");
      assert.ok(sockets.size >= 64);
      await session.close();
      await until(() => sockets.size === 0);
    });

    test("at that limit, a plain request gives its connection up for those that wait", async (t) => {
      const { host, url } = await serve(t);
      const { session } = await openWith(t, { allowedHosts: [host] });
      const script = `for i in {1..100}; do
          exec {fd}<>/dev/tcp/127.0.0.1/\${http_proxy##*:}; printf 'HEAD ${url}/ HTTP/1.1\\r\\n\\r\\n' >&$fd
          while read -r line <&$fd && [ \${#line} -gt 1 ]; do [[ $line = "Connection: close"* ]] && echo $i; done
        done; true`;
      const closed = (await stdoutOf(session, script)).trim().split("\n");
      assert.deepEqual([closed[0], closed.at(-1)], ["64", "100"]);
    });

    test("a server that is down or silent is an error, and a request ends with its client", async (t) => {
      const [down, silent] = [await serve(t), await serveBytes(t, (socket) => socket.resume())];
      down.close();
      const { session } = await openWith(t, { allowedHosts: [down.host, silent.host] });
      assert.match(await send(session, request(`GET ${down.url}/`)), /502 .*no connection/);
      assert.match(await send(session, request(`CONNECT ${down.host}`)), /502 .*no connection/);
      const [controller, stdin] = [new AbortController(), request(`GET http://${silent.host}/`)];
      const call = session.bash(`${CONNECT_TO_PROXY}; cat >&3; cat <&3`, { stdin, signal: controller.signal });
      await until(() => silent.sockets.size === 1);
      controller.abort();
      await call;
      await until(() => silent.sockets.size === 0);
      const hasty = await openWith(t, { allowedHosts: [silent.host], limits: { requestTimeoutMs: 300 } });
      assert.match(await send(hasty.session, stdin), /504 .*timed out/);
    });

    test("a relay that a script has killed is back for a later call, at the same address", async (t) => {
      const { host, url } = await serve(t);
      const { session } = await openWith(t, { allowedHosts: [host] });
      const findRelay = "for p in /proc/[0-9]*; do grep -qaz '^listen$' $p/cmdline && relay=${p#/proc/}; done";
      const address = await stdoutOf(session, `${findRelay}; kill -9 $relay && echo $http_proxy`);
      await until(async () => (await session.bash(CONNECT_TO_PROXY)).exitCode === 0);
      assert.match(await send(session, request(`GET ${url}/`)), /200 OK/);
      assert.equal(await stdoutOf(session, "echo $http_proxy"), address);
    });

    test("each home's calls have its own policy, in a machine that they share", async (t) => {
      const [dataDir, servers] = [scratchFolder(), [await serve(t), await serve(t)]];
      const sessions = [];
      for (const { host } of servers) {
        sessions.push((await open(t, { dataDir, sandbox: { provider, allowedHosts: [host] } })).session);
      }
      const statuses = [];
      for (const session of sessions) {
        for (const { url } of servers) statuses.push((await send(session, request(`GET ${url}/`))).split(" ")[1]);
      }
      assert.deepEqual(statuses, ["200", "403", "403", "200"]);
    });
  });
}
