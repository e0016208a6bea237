import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { createServer as createTlsServer } from "node:tls";
import { open, run, runNode, sandboxError, scratchFolder, stdoutOf } from "../support.mjs";
import { containerTests, eventually, killHostUnderCall, openInNewHost } from "./containers.mjs";
import { providerContract } from "./contract.mjs";
import * as engine from "./docker-engine.mjs";
import { DOCKER } from "./support.mjs";

const { docker, lacksBusybox, RUN, sandboxes } = engine;
const { skip } = DOCKER;
const provider = { name: "docker", image: skip ? undefined : await engine.ownImage("1") };
if (!skip) after(engine.removeAll);

const withSettings = (settings, sandbox) => ({ sandbox: { ...sandbox, provider: { ...provider, ...settings } } });

describe("docker, with no engine", { skip: process.platform === "win32" && "it uses Unix sockets" }, () => {
  const socket = join(scratchFolder(), "none.sock");
  const serverUrl = `unix://${socket}`;

  test("a daemon that is not there is named at the first call, under either name", async (t) => {
    for (const name of ["docker", "docker_host"]) {
      const { session } = await open(t, withSettings({ name, serverUrl }));
      await assert.rejects(session.bash("true"), sandboxError("PROVIDER_UNREACHABLE", /none\.sock.*Start the daemon/));
    }
  });

  test("a socket that the host may not use is told apart from that", async (t) => {
    const folder = scratchFolder();
    const server = createServer().listen(join(folder, "closed.sock"));
    t.after(() => server.close());
    await once(server, "listening");
    chmodSync(folder, 0o755);
    chmodSync(server.address(), 0);
    const options = withSettings({ serverUrl: `unix://${server.address()}` });
    const { stdout, stderr } = await runNode(
      `import { run } from "./tests/support.mjs";
      if (process.getuid() === 0) process.setuid(65534);
      await run("true", ${JSON.stringify(options)}).catch(({ code, message }) => console.log(code, message));`,
    );
    assert.match(stdout, /^PERMISSION_DENIED No permission to use the socket.*docker group/, stderr);
  });

  test("a limit that the engine would drop is refused, and so is a full disk", async (t) => {
    const dropped = "Your kernel does not support memory limit capabilities. Limitation discarded.";
    const cases = [
      [201, { Id: "made", Warnings: [dropped] }, sandboxError("UNSUPPORTED", /cannot enforce a limit.*cgroups/)],
      [500, { message: "write: no space left on device" }, sandboxError("RESOURCE_LIMIT", /is full.*prune/)],
    ];
    for (const [status, body, refusal] of cases) {
      const { serverUrl, requests } = await engine.startStandIn(t, status, body);
      await assert.rejects(run("true", withSettings({ serverUrl })), refusal);
      assert.deepEqual(requests, ["POST", "DELETE"]);
    }
  });

  test("bad settings are refused when the home opens", async (t) => {
    const refusals = [
      [{ serverUrl: "docker.sock" }, "INVALID_ARGUMENT", /must be like unix:/],
      [{ serverUrl: "tcp://me:made-up@engine.invalid" }, "INVALID_ARGUMENT", /^(?!.*made-up).*must be like/],
      [{ serverUrl: "ssh://engine.invalid" }, "UNSUPPORTED", /ssh -L/],
      [{ certPath: "certs" }, "INVALID_ARGUMENT", /certPath needs a tcp/],
      [{ image: "a b" }, "INVALID_ARGUMENT", /not the name of an image/],
      [{ pidsLimit: 0 }, "INVALID_ARGUMENT", /pidsLimit must be a whole number above 0/],
      [{ registryAuth: { username: "me" } }, "INVALID_ARGUMENT", /registryAuth must be/],
      [{ privileged: true }, "INVALID_ARGUMENT", /Unknown option sandbox.provider.privileged/],
      [{ workerId: "a" }, "UNSUPPORTED", /workerId/],
      [{ apiKey: "made-up" }, "UNSUPPORTED", /apiKey/],
    ];
    for (const [settings, code, message] of refusals) {
      await assert.rejects(open(t, withSettings({ serverUrl, ...settings })), sandboxError(code, message));
    }
  });
});

providerContract({ provider, skip, machines: sandboxes, kill: (id) => docker("kill", id), limitsMemory: true });

describe("docker", { skip }, () => {
  containerTests(provider);

  test("the engine is given the limits, and none of the variables", async (t) => {
    const { session } = await open(t, withSettings({ cpu: 0.5, memory: "96m", env: { TOKEN: "made-up-token" } }));
    assert.equal(await stdoutOf(session, "echo $TOKEN"), "made-up-token\n");
    const container = await engine.inspect((await sandboxes())[0]);
    const { NanoCpus, Memory, MemorySwap, PidsLimit, NetworkMode } = container.HostConfig;
    assert.deepEqual([NanoCpus, Memory, MemorySwap, PidsLimit, NetworkMode], [5e8, 96 << 20, 96 << 20, 512, "none"]);
    assert.deepEqual(container.Mounts, []);
    assert.doesNotMatch(JSON.stringify(container), /made-up-token/);
  });

  test("an image's own user, entry point and volumes make no difference, and leave nothing", async (t) => {
    const [image, base] = [`localhost/${RUN}:opinionated`, await docker("create", provider.image)];
    const changes = ["USER 7", 'ENTRYPOINT ["false"]', "WORKDIR /nowhere", "VOLUME /data"];
    await docker("commit", ...changes.map((change) => `--change=${change}`), base, image);
    const { session } = await open(t, withSettings({ image }));
    assert.equal(await stdoutOf(session, "id -u; pwd"), "1000\n/workspace\n");
    const [{ Name }] = (await engine.inspect((await sandboxes())[0])).Mounts;
    await session.close();
    await assert.rejects(docker("volume", "inspect", Name), /no such volume/i);
  });

  test("an image without sh or tar is refused, with what it lacks", async () => {
    for (const program of ["sh", "tar"]) {
      const image = await engine.changedImage(`no-${program}`, `rm $(command -v ${program})`);
      await assert.rejects(
        run("true", withSettings({ image })),
        sandboxError("UNSUPPORTED", RegExp(`no ${program}\\.`)),
      );
    }
    assert.deepEqual(await sandboxes(), []);
  });

  test("a runtime that the engine lacks is refused", async () => {
    const refusal = sandboxError("INVALID_ARGUMENT", /no-such-runtime/);
    await assert.rejects(run("true", withSettings({ runtime: "no-such-runtime" })), refusal);
  });

  test("any host removes an expired sandbox, and no other container", async (t) => {
    const create = (...labels) => docker("create", ...labels.map((label) => `--label=${label}`), provider.image);
    const spared = [
      await create("tenantbox.sandbox=a", "tenantbox.expires=99999999999"),
      await create("tenantbox.expires=1"),
    ];
    t.after(() => docker("rm", ...spared));
    const orphan = await create("tenantbox.sandbox=b", "tenantbox.expires=1");
    await openInNewHost(
      provider,
      `const { docker } = await import("./tests/providers/docker-engine.mjs");
      return (await docker("ps", "--all", "--quiet", "--filter", "id=${orphan}")) === "";`,
    );
    const left = await engine.containersOf(RUN);
    assert.deepEqual(
      [...spared, orphan].filter((id) => left.includes(id)),
      spared,
    );
  });
});

// These mostly wait, so they do it together.
describe("docker, side by side", { skip, concurrency: true }, () => {
  const path = process.env.DOCKER_HOST?.match(/^unix:\/\/(.+)/)?.[1];
  const lacksSocket = !path && "DOCKER_HOST is no socket";
  const relayToEngine = (client) => {
    const daemon = connect({ path, allowHalfOpen: true });
    client.on("error", () => daemon.destroy()).pipe(daemon);
    daemon.on("error", () => client.destroy()).pipe(client);
    client.on("close", () => daemon.destroy());
  };

  test("a container ends at its lifetime, with its host gone", async () => {
    const image = await engine.ownImage("short-lived");
    await killHostUnderCall({ ...provider, image, lifetimeMs: 15_000 });
    assert.equal((await engine.containersOf(image)).length, 1);
    await eventually(async () => (await engine.containersOf(image)).length === 0);
  });

  test("a script cannot pass pidsLimit, and the session goes on", async (t) => {
    const { session } = await open(t, withSettings({ pidsLimit: 40 }));
    const script = "sh -c 'for n in $(seq 60); do sleep 2 >/dev/null 2>&1 & done; echo all started'; sleep 3";
    const { stdout, stderr } = await session.bash(script);
    assert.deepEqual([stdout, /fork/i.test(stderr)], ["", true], stderr);
    assert.equal(await stdoutOf(session, "echo alive"), "alive\n");
  });

  test("a session is not given a container that was made with other settings", async (t) => {
    const dataDir = scratchFolder();
    const seen = [];
    for (const pidsLimit of [100, 200, 100]) {
      const { session } = await open(t, { dataDir, ...withSettings({ pidsLimit }) });
      seen.push(await stdoutOf(session, `touch /tmp/of-${pidsLimit}; ls /tmp`));
    }
    assert.deepEqual(seen, ["of-100\n", "of-200\n", "of-100\n"]);
  });

  test("a script whose connection breaks is stopped, and not run again", { skip: lacksSocket }, async (t) => {
    const clients = [];
    const server = createServer({ allowHalfOpen: true }, relayToEngine).on("connection", (one) => clients.push(one));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { session } = await open(t, withSettings({ serverUrl: `tcp://127.0.0.1:${server.address().port}` }));
    t.after(() => server.close());
    const onOutput = ({ stream }) => stream === "stdout" && clients.splice(0).map((one) => one.resetAndDestroy());
    const { exitCode, stderr } = await session.bash("echo ran | tee -a runs; sleep 600", { onOutput });
    assert.equal(exitCode, 137);
    assert.match(stderr, /connection to the sandbox broke off/);
    assert.equal(await stdoutOf(session, "cat runs; pgrep -fx 'sleep 600' || echo stopped"), "ran\nstopped\n");
  });

  const lacksOpenssl = spawnSync("openssl", ["version"]).status !== 0 && "install openssl to make a certificate";
  test("an engine behind TLS", { skip: lacksOpenssl || lacksSocket }, async (t) => {
    const certPath = scratchFolder();
    const request = "req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=test";
    const extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    execFileSync("openssl", `${request} ${extensions}`.split(" "), { cwd: certPath, stdio: "ignore" });
    copyFileSync(join(certPath, "cert.pem"), join(certPath, "ca.pem"));
    const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(certPath, name)));
    const server = createTlsServer({ key, cert, ca: cert, requestCert: true, allowHalfOpen: true }, relayToEngine);
    t.after(() => server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    const serverUrl = `tcp://127.0.0.1:${server.address().port}`;

    assert.equal((await run("cat", { ...withSettings({ serverUrl, certPath }), stdin: "in" })).stdout, "in");
    const noKey = run("true", withSettings({ serverUrl, certPath: scratchFolder() }));
    await assert.rejects(noKey, sandboxError("PROVIDER_NOT_CONFIGURED", /Cannot read .*key\.pem/));
  });
});

describe("docker, with a registry", { skip: skip || lacksBusybox }, () => {
  const login = { username: "tester", password: "made-up-password" };
  let registry;
  let busybox;
  before(async () => {
    [registry, busybox] = await Promise.all([engine.startRegistry(login), engine.busyboxImage("busybox")]);
  });
  const pulling = (name, more) => {
    const registryAuth = { ...login, registry: registry.host };
    return withSettings({ image: `${registry.host}/${name}`, registryAuth, ...more });
  };

  test("an image with BusyBox alone is enough", async (t) => {
    const { home, session } = await open(t, { ...withSettings({ image: busybox }), workspaceFiles: { a: "a\n" } });
    const { stdout, changes } = await session.bash("mkdir in; mv a in/b; cd in; export KEPT=yes; id -u");
    assert.deepEqual([stdout, changes.map(({ kind }) => kind)], ["1000\n", ["deleted", "created"]]);
    assert.equal(await stdoutOf(session, "echo $KEPT >> b; pwd"), "/workspace/in\n");
    assert.equal(await home.volume.readFile("in/b"), "a\nyes\n");
  });

  test("a neighbour is reached only with an open network", async () => {
    const fetch = (network) => run(`wget -qO- ${registry.helloUrl}`, withSettings({ image: busybox }, { network }));
    assert.equal((await fetch("open")).stdout, "hello");
    assert.match((await fetch(undefined)).stderr, /Network is unreachable/);
  });

  test("an image that the registry lacks is not found", async () => {
    await assert.rejects(run("true", pulling(`${RUN}:none`)), sandboxError("IMAGE_NOT_FOUND", /:none.*Check its name/));
    assert.deepEqual(await sandboxes(), []);
  });

  test("a login goes to its own registry alone", async () => {
    for (const registryAuth of [login, { ...login, registry: "registry.invalid" }]) {
      const refusal = sandboxError("IMAGE_NOT_FOUND", /no basic auth credentials.*registryAuth/);
      await assert.rejects(run("true", pulling(RUN, { registryAuth })), refusal);
    }
  });

  test("a missing image is pulled once, with progress", async () => {
    const heard = [];
    const options = pulling(RUN, { onProgress: ({ sessionId, message }) => heard.push(`${sessionId}: ${message}`) });
    const { image } = options.sandbox.provider;
    assert.equal((await run("cat /origin", options)).stdout, RUN);
    assert.deepEqual([heard[0], heard.at(-1)], [`main: Pulling ${image}`, `main: Pulled ${image}`]);
    assert.match(heard[1], /: \d+ of \d+ MB$/);
    heard.length = 0;
    assert.deepEqual([(await run("cat /origin", options)).stdout, heard], [RUN, []]);
  });
});
