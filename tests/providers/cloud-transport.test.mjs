// How requests reach a cloud, and how scripts fare on the way.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { describe, test } from "node:test";
import { createServer } from "node:tls";
import { issueCertificate } from "../certificate.mjs";
import { CLOUDS, skip } from "../clouds/index.mjs";
import { scratchFolder, until } from "../support.mjs";
import { CONCURRENCY, rig, runHost, stdoutOf } from "./cloud-support.mjs";

/** A name for this machine that, unlike plain `localhost`, is left to the proxy. */
const PROXIED_NAME = "stand-in.localhost";
const certificate = issueCertificate(`IP:127.0.0.1,DNS:${PROXIED_NAME}`);

describe("over TLS", { skip: skip || (!certificate && "install OpenSSL 3 to make a certificate") }, () => {
  /** Puts TLS in front of the stand-in, and runs a script there from another process. */
  async function runBehindTls(t, name, env, host = "127.0.0.1") {
    const { cloud, optionsOf } = await rig(t, name);
    const { port } = new URL(cloud.url);
    const relay = (socket) => pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});
    const front = createServer({ ...certificate.tls, ALPNProtocols: ["h2", "http/1.1"] }, relay);
    t.after(() => front.close());
    await once(front.listen(0, "127.0.0.1"), "listening");
    cloud.url = `https://${host}:${front.address().port}`;
    const source = `const calling = session.bash("wc -c", { stdin: Buffer.alloc(100_000), timeoutMs: 180_000 });
      console.log(await calling.then(({ stdout }) => stdout.trim(), ({ code, message }) => code + " " + message));
      await home.close();`;
    return { cloud, ...(await runHost(optionsOf({ provider: { serverUrl: cloud.url } }), source, env)) };
  }

  function trusting() {
    const NODE_EXTRA_CA_CERTS = join(scratchFolder(), "ca.pem");
    writeFileSync(NODE_EXTRA_CA_CERTS, certificate.ca);
    return { NODE_EXTRA_CA_CERTS };
  }

  for (const name of CLOUDS) {
    test(`${name} runs a script, with the authority in NODE_EXTRA_CA_CERTS`, async (t) => {
      const { stdout, stderr } = await runBehindTls(t, name, trusting());
      assert.equal(stdout, "100000\n", stderr);
    });
  }

  test("requests and WebSockets go through HTTPS_PROXY", async (t) => {
    let tunnels = 0;
    const proxy = createHttpServer().on("connect", ({ url }, socket) => {
      tunnels++;
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(socket, connect(url.split(":").at(-1), "127.0.0.1"), socket, () => {});
    });
    t.after(() => proxy.close());
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    const env = { ...trusting(), HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, NO_PROXY: "", no_proxy: "" };
    const { cloud, stdout, stderr } = await runBehindTls(t, "northflank", env, PROXIED_NAME);
    assert.equal(stdout, "100000\n", stderr);
    assert.ok(tunnels > cloud.requests.filter(({ status }) => status === 101).length);
  });

  test("a server that is not trusted gets no request", async (t) => {
    const { cloud, stdout } = await runBehindTls(t, "e2b");
    assert.match(stdout, /^PROVIDER_UNREACHABLE .*certificate/);
    assert.deepEqual(cloud.requests, []);
  });
});

describe("the way to a sandbox", { skip }, () => {
  test("agentbay without a link goes through the control plane, in small messages", async (t) => {
    const { session } = await (await rig(t, "agentbay", { link: false })).open();
    const stdin = randomBytes(100_000).toString("hex");
    assert.ok((await stdoutOf(session, "cat", { stdin })) === stdin);
  });

  test("daytona is asked for the toolbox's address if it leaves that out", async (t) => {
    const { cloud, open } = await rig(t, "daytona");
    const describe = cloud.describe.bind(cloud);
    cloud.describe = (...args) => ({ ...describe(...args), toolboxProxyUrl: undefined });
    assert.equal(await stdoutOf((await open()).session, "echo ran"), "ran\n");
  });

  test("northflank has the team in its paths, if there is one", async (t) => {
    const { cloud, open } = await rig(t, "northflank");
    await stdoutOf((await open({ provider: { teamId: cloud.teamId } })).session, "true");
    assert.deepEqual(
      cloud.requests.filter(({ path }) => !path.includes(`/teams/${cloud.teamId}/`)),
      [],
    );
  });
});

describe("a script", { skip, concurrency: CONCURRENCY }, () => {
  test("that is silent for longer than one command waits is followed by the next", async (t) => {
    const { cloud, open, requests } = await rig(t, "e2b");
    const { session } = await open();
    await stdoutOf(session, "true");
    let isStarted = false;
    const onOutput = () => {
      isStarted = true;
    };
    const calling = stdoutOf(session, "echo early; until [ -e /tmp/go ]; do sleep 0.5; done; echo late", { onOutput });
    await until(() => isStarted);
    const earlier = requests("exec").length;
    await until(() => requests("exec").length > earlier);
    await cloud.sandboxes()[0].run("touch /tmp/go");
    assert.equal(await calling, "early\nlate\n");
  });

  for (const name of ["vercel", "together"]) {
    test(`that prints in many small pieces keeps their order on ${name}`, async (t) => {
      const { session } = await (await rig(t, name)).open();
      const lines = Array.from({ length: 200 }, (_, index) => `${index + 1}\n`).join("");
      const script = "for n in {1..200}; do echo $n; echo $n >&2; sleep 0.002; done";
      const { stdout, stderr } = await session.bash(script, { timeoutMs: 180_000 });
      assert.deepEqual([stdout, stderr], [lines, lines]);
    });
  }

  test("that prints without end is stopped, and the sandbox goes on", async (t) => {
    const { cloud, open } = await rig(t, "daytona");
    const { session } = await open();
    await stdoutOf(session, "touch /tmp/mark");
    assert.equal((await session.bash("yes", { timeoutMs: 2000 })).exitCode, 124);
    await stdoutOf(session, "test -e /tmp/mark");
    assert.equal(cloud.machines().length, 1);
  });

  test("that empties /tmp loses its sandbox, and is told so", async (t) => {
    const { cloud, open } = await rig(t, "e2b");
    const { home, session } = await open();
    await stdoutOf(session, "echo kept > file");
    const { exitCode, stderr } = await session.bash("find /tmp -mindepth 1 -delete");
    assert.deepEqual([exitCode, /new sandbox/.test(stderr)], [137, true], stderr);
    const creates = cloud.requests.filter(({ operation }) => operation === "create");
    assert.equal(creates.length, 1, "it was run again in another sandbox");
    assert.equal(await stdoutOf(session, "cat file"), "kept\n");
    await home.close();
    assert.deepEqual(cloud.leftovers(), []);
  });
});
