// The parts of a machine's life that are the same code for every provider.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect, createServer as createRelay } from "node:net";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { open, sandboxError, scratchFolder, until } from "../support.mjs";
import { DOCKER, LOCAL } from "./support.mjs";

describe("the end of a lifetime", { skip: LOCAL.skip, concurrency: true }, () => {
  const lifetimeMs = 8000;
  const sandbox = { provider: { ...LOCAL.provider, lifetimeMs } };

  test("under a call is named as the cause, and the next call has the files", async (t) => {
    const { session } = await open(t, { sandbox });
    await session.bash("echo kept > file");
    const { exitCode, stderr } = await session.bash("echo lost >> file; sleep 600");
    assert.equal(exitCode, 137);
    assert.match(stderr, /reached its lifetime, and ended during this call/);
    assert.equal((await session.bash("cat file")).stdout, "kept\n");
  });

  test("does not cut off a command that comes just before it", async (t) => {
    const { session } = await open(t, { sandbox });
    await session.bash("touch /tmp/mark");
    await sleep(lifetimeMs * 0.91);
    const { stdout, stderr } = await session.bash("sleep 1; test -e /tmp/mark || echo new");
    assert.equal(stdout, "new\n");
    assert.match(stderr, /new sandbox, since the last one .* its lifetime/);
  });
});

describe("what a job writes after the last call", { skip: LOCAL.skip, concurrency: true }, () => {
  /** The job waits until its call is over, and tells a server when it has written, since any call would sync. */
  async function openWithFinishedJob(t, provider) {
    const server = createServer();
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close());
    const dataDir = scratchFolder();
    const opened = await open(t, {
      dataDir,
      sandbox: { provider: { ...LOCAL.provider, ...provider }, network: "open" },
    });
    const url = `http://127.0.0.1:${server.address().port}`;
    const asked = once(server, "request");
    await opened.session.bash(`(curl ${url}; echo late > late; curl ${url}) >/dev/null 2>&1 &`);
    const [, response] = await asked;
    response.end();
    (await once(server, "request"))[1].end();
    return { ...opened, dataDir };
  }

  test("is stored when the session closes, with a record", async (t) => {
    const { home, session } = await openWithFinishedJob(t);
    await session.close();
    assert.equal(await home.volume.readFile("late"), "late\n");
    const [{ sessionId, changes }] = await home.audit.list({ kind: "sync" });
    assert.deepEqual([sessionId, changes], [session.id, [{ path: "/workspace/late", kind: "created" }]]);
  });

  test("is stored when the home closes", async (t) => {
    const { home, dataDir } = await openWithFinishedJob(t);
    await home.close();
    const { session } = await open(t, { dataDir });
    assert.equal(await session.readFile("late"), "late\n");
  });

  test("is stored when the machine goes idle", async (t) => {
    const { home } = await openWithFinishedJob(t, { idleMs: 4000 });
    await until(async () => (await home.volume.readFile("late").catch(() => "")) === "late\n");
  });
});

describe("a start that never ends", () => {
  /** An engine that has no image and no container, and whose pull makes no progress. */
  async function openOnStalledEngine(t) {
    let isStalled = false;
    const server = createServer((request, response) => {
      if (request.url.includes("/images/create")) isStalled = true;
      else if (request.url.endsWith("/version")) response.end('{"ApiVersion":"1.41"}');
      else response.writeHead(404).end('{"message":"No such image"}');
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const provider = { name: "docker", serverUrl: `tcp://127.0.0.1:${server.address().port}` };
    const opened = await open(t, { workspaceFiles: { file: "kept" }, sandbox: { provider } });
    t.after(() => {
      server.close();
      server.closeAllConnections();
    });
    return { ...opened, stalled: () => until(() => isStalled) };
  }

  test("can be aborted, and does not keep the workspace from being read", async (t) => {
    const { session, stalled } = await openOnStalledEngine(t);
    const controller = new AbortController();
    const call = session.bash("true", { signal: controller.signal });
    await stalled();
    controller.abort();
    assert.equal((await call).exitCode, 130);
    assert.equal(await session.readFile("file"), "kept");
  });

  test("does not keep a home from closing", async (t) => {
    const { home, session, stalled } = await openOnStalledEngine(t);
    const refused = assert.rejects(session.readFile("/tmp/file"), sandboxError("CLOSED"));
    await stalled();
    await Promise.all([home.close(), refused]);
  });
});

const socketPath = process.env.DOCKER_HOST?.match(/^unix:\/\/(.+)/)?.[1];

describe("a connection that breaks", { skip: DOCKER.skip || (!socketPath && "DOCKER_HOST is no unix socket") }, () => {
  /** Reaches the engine through a relay, which drops a call's connection in place of passing on `words`. */
  async function openOnFaultyLine(t, words) {
    const relay = createRelay({ allowHalfOpen: true }, (client) => {
      const engine = connect({ path: socketPath, allowHalfOpen: true });
      let isDoomed = false;
      client.on("data", (bytes) => {
        isDoomed ||= bytes.includes("# doomed");
      });
      client.on("error", () => engine.destroy()).pipe(engine);
      engine.on("error", () => client.destroy()).on("end", () => client.end());
      let isSilenced = false;
      engine.on("data", (bytes) => {
        isSilenced ||= isDoomed && bytes.includes(words);
        if (!isSilenced) client.write(bytes);
        else if (bytes.includes("has run")) for (const socket of [client, engine]) socket.destroy();
      });
    });
    await once(relay.listen(0, "127.0.0.1").unref(), "listening");
    const provider = { ...DOCKER.provider, serverUrl: `tcp://127.0.0.1:${relay.address().port}` };
    return open(t, { sandbox: { provider, limits: { timeoutMs: 120_000 } } });
  }

  for (const [when, words] of [
    ["before", " started "],
    ["after", "has run"],
  ]) {
    test(`${when} the host hears of a command's start stops it, and does not run it again`, async (t) => {
      const { session } = await openOnFaultyLine(t, words);
      const { exitCode, stderr } = await session.bash("echo once >> /tmp/log; echo has run; sleep 600 # doomed");
      assert.equal(exitCode, 137);
      assert.match(stderr, /broke off, so the script was stopped, and may have run in part/);
      const { stdout } = await session.bash("cat /tmp/log; grep -lx sleep /proc/[0-9]*/comm | wc -l");
      // The one that is left keeps the container alive.
      assert.equal(stdout, "once\n1\n");
    });
  }
});
