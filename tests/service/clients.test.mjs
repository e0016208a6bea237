// What only a service has: several processes, restarts, tokens, and a network that fails.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { test } from "node:test";
import { createTenantHome, createTenantToken, defineCommand, SandboxService } from "tenantbox";
import { runNode, sandboxError, until } from "../support.mjs";
import { serverFor } from "./server.mjs";

const ADDRESS = { userId: "acme", sessionId: "chat" };
const PATIENT = { retryMs: 120_000 };

async function connect(t, access) {
  const service = new SandboxService(access);
  t.after(() => service.stop());
  return (await service.connect(ADDRESS))[0];
}

/** Runs `body` in another process, which has a `service` and `ADDRESS`. Gives what it prints. */
async function inAnotherProcess({ access }, body) {
  const { stdout, stderr, exitCode } = await runNode(`import { SandboxService } from "tenantbox";
    const [service, ADDRESS] = [new SandboxService(${JSON.stringify(access)}), ${JSON.stringify(ADDRESS)}];
    ${body}
    await service.stop();`);
  assert.deepEqual([stderr, exitCode], ["", 0]);
  return stdout;
}

/** A proxy in front of `server`. `intercept` may take over an answer, and says whether it has. */
async function proxyTo(t, server, intercept) {
  const proxy = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const onward = request(server.url, { method, headers, path: url.replace(/^\/box/, "") }, (answer) => {
      if (!intercept(incoming, answer, outgoing)) answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  return { ...server.access, baseUrl: `http://127.0.0.1:${proxy.address().port}/box/` };
}

test("two processes write to one tenant at once, and lose nothing", async (t) => {
  const server = await serverFor(t);
  const append = (name) => `const [box] = await service.connect({ ...ADDRESS, sessionId: "${name}" });
    await box.bash("touch ${name}; until [[ -e a && -e b ]]; do sleep 0.05; done");
    for (let n = 0; n < 40; n++) await box.bash(\`echo ${name}\${n} >> log\`);`;
  await Promise.all(["a", "b"].map((name) => inAnotherProcess(server, append(name))));
  const box = await connect(t, server.access);
  assert.equal((await box.bash("wc -l < log; sort -u log | wc -l")).stdout, "80\n80\n");
  const { ok, records } = await box.home.audit.verify();
  assert.deepEqual([ok, records], [true, 83]);
});

test("a sandbox outlives the process that connected it, until any process releases it", async (t) => {
  const server = await serverFor(t);
  const id = await inAnotherProcess(
    server,
    `const [box] = await service.connect(ADDRESS);
    await box.bash("greet() { echo hi; }; touch /tmp/scratch kept");
    process.stdout.write(box.id);`,
  );
  const box = await connect(t, server.access);
  assert.deepEqual([box.id, (await box.bash("greet; ls /tmp")).stdout], [id, "hi\nscratch\n"]);
  await inAnotherProcess(server, "await service.release(ADDRESS);");
  assert.equal((await box.bash("greet; ls /tmp; ls")).stdout, "kept\n");
});

for (const signal of ["SIGTERM", "SIGKILL"]) {
  test(`after ${signal} and a restart, a sandbox has its files, state and custom commands`, async (t) => {
    const server = await serverFor(t);
    const customCommands = [defineCommand("greet", () => ({ stdout: "hi\n" }))];
    const box = await connect(t, { ...server.access, ...PATIENT, sandbox: { customCommands } });
    await box.bash("mkdir d; cd d; echo kept > f; export A=1");
    await server.stop(signal);
    const [{ stdout }] = await Promise.all([box.bash("cat f; echo $A; greet"), server.restart()]);
    assert.equal(stdout, "kept\n1\nhi\n");
  });
}

test("a restart does not seed the workspace again, and ends a home in memory", async (t) => {
  const server = await serverFor(t);
  const options = { tenantId: "acme", remote: server.remote, workspaceFiles: { seed: "" } };
  const [onDisk, inMemory] = [
    await createTenantHome(options),
    await createTenantHome({ ...options, volumePath: ":memory:" }),
  ];
  t.after(() => Promise.all([onDisk.close(), inMemory.close()]));
  await onDisk.volume.remove("seed");
  await server.restart();
  assert.deepEqual(await onDisk.volume.listFiles(), []);
  await assert.rejects(inMemory.volume.listFiles(), sandboxError("CLOSED", /memory/));
});

test("a call that a crash cuts short is not sent again", async (t) => {
  const server = await serverFor(t);
  const box = await connect(t, { ...server.access, ...PATIENT });
  let hasStarted = false;
  const call = box.bash("echo started; sleep 25", { onOutput: () => (hasStarted = true) });
  const rejected = assert.rejects(call, sandboxError("PROVIDER_UNREACHABLE", /may have run/));
  await until(() => hasStarted);
  await server.restart("SIGKILL");
  await rejected;
  assert.equal((await box.bash("echo alive")).stdout, "alive\n");
});

test("a call whose answer is lost runs once, and gives its result", async (t) => {
  let lost = 0;
  const access = await proxyTo(t, await serverFor(t), ({ url }, answer, outgoing) => {
    if (!url.endsWith("/exec") || lost === 2) return false;
    answer.resume();
    return ++lost === 1 ? outgoing.destroy() : outgoing.writeHead(502).end("Bad gateway");
  });
  const box = await connect(t, access);
  assert.deepEqual([(await box.bash("echo once >> f; cat f")).stdout, lost], ["once\n", 2]);
  assert.equal(await box.readFile("f"), "once\n");
});

test("a stream that is cut goes on where it was", async (t) => {
  let cut;
  const access = await proxyTo(t, await serverFor(t), ({ url }, answer, outgoing) => {
    if (url.endsWith("/exec")) cut ??= () => [outgoing, answer].map((stream) => stream.destroy());
  });
  const [box, heard] = [await connect(t, access), []];
  const onOutput = ({ text }) => {
    if (heard.push(text) > 1) return;
    cut();
    box.home.volume.writeFile("go", "");
  };
  const { stdout } = await box.bash("echo one; until [[ -e go ]]; do sleep 0.05; done; echo two", { onOutput });
  assert.deepEqual([heard.join(""), stdout], ["one\ntwo\n", "one\ntwo\n"]);
});

test("a call that is aborted while the service is away does not keep its process alive", async (t) => {
  const server = await serverFor(t);
  const [access, watcher] = [{ ...server.access, ...PATIENT }, await connect(t, server.access)];
  const printed = inAnotherProcess(
    { access },
    `const [box] = await service.connect({ ...ADDRESS, sessionId: "aborted" });
    await box.writeFile("ready", "");
    while (await service.health());
    console.log((await box.bash("true", { signal: AbortSignal.timeout(100) })).exitCode);`,
  );
  await until(async () => (await watcher.listFiles()).length > 0);
  await server.stop();
  assert.equal(await printed, "130\n");
});

test("a service that falls silent does not hold a call for ever", async (t) => {
  let isSilent = false;
  const box = await connect(t, await proxyTo(t, await serverFor(t), () => isSilent));
  isSilent = true;
  await assert.rejects(box.bash("true"), sandboxError("PROVIDER_UNREACHABLE", /may have run/));
  isSilent = false;
  assert.equal((await box.bash("echo back")).stdout, "back\n");
});

test("a code sandbox has the languages that its profile allows", async (t) => {
  const server = await serverFor(t, { config: { profiles: { code: { python: false } } } });
  const service = new SandboxService(server.access);
  t.after(() => service.stop());
  const [code] = await service.connect({ ...ADDRESS, types: ["code"] });
  assert.equal((await code.bash("which node python3")).stdout, "/usr/bin/node\n");
});

test("start and health tell a wrong token, and a service that has gone", async (t) => {
  const server = await serverFor(t);
  for (const bearerToken of [undefined, "made-up-wrong-token"]) {
    await assert.rejects(new SandboxService({ ...server.access, bearerToken }).start(), sandboxError("UNAUTHORIZED"));
  }
  const service = new SandboxService({ ...server.access, retryMs: 100 });
  await service.start();
  await server.stop();
  assert.equal(await service.health(), false);
  await assert.rejects(service.connect(ADDRESS), sandboxError("PROVIDER_UNREACHABLE", /tenantbox serve/));
  await server.restart();
  assert.equal(await service.health(), true);
});

test("a tenant's token reaches one user, and is asked for again when it expires", async (t) => {
  const server = await serverFor(t);
  const minted = [];
  const bearerToken = async () => {
    const ttlSeconds = minted.length === 0 ? 2 : 600;
    minted.push(await createTenantToken({ tenantId: "acme", ttlSeconds, remote: server.remote }));
    return minted.at(-1).token;
  };
  const box = await connect(t, { baseUrl: server.url, bearerToken });
  await until(() => Date.now() > minted[0].expiresAt + 1000);
  assert.deepEqual([(await box.bash("echo hi")).stdout, minted.length], ["hi\n", 2]);
  const service = new SandboxService({ baseUrl: server.url, bearerToken: minted[1].token });
  await service.start();
  await assert.rejects(service.connect({ ...ADDRESS, userId: "other" }), ({ code }) =>
    /UNAUTHORIZED|PERMISSION_DENIED/.test(code),
  );
});
