// What the clients do when a cloud refuses, throttles, fails or breaks off.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { describe, test } from "node:test";
import { skip } from "../clouds/index.mjs";
import { sandboxError } from "../support.mjs";
import { CONCURRENCY, onEachCloud, rig, runHost, stdoutOf } from "./cloud-support.mjs";

const WRONG_KEY = "made-up-wrong-key-7f3a91c2";

/** Picks every other request of these operations, so that each step is hit and each can still succeed. */
function everyOther(...operations) {
  let count = 0;
  return ({ operation }) => operations.includes(operation) && count++ % 2 === 0;
}

onEachCloud((name) => {
  test("a refused key is UNAUTHORIZED, is not tried again, and is in no error, log or record", async (t) => {
    const { cloud, optionsOf, requests } = await rig(t, name);
    const { stdout, stderr } = await runHost(
      optionsOf({ provider: { apiKey: WRONG_KEY } }),
      `const error = await session.bash("true").catch((error) => error);
      console.log(error.code, error, JSON.stringify(await home.audit.list()));
      await home.close();`,
      { TENANTBOX_LOG: "debug" },
    );
    assert.match(stdout, /^UNAUTHORIZED .*refused the key.*sandbox\.provider\.apiKey/, stderr);
    assert.notEqual(stderr, "");
    assert.ok(!(stdout + stderr).includes(WRONG_KEY));
    assert.deepEqual([requests("create").length, requests("delete"), cloud.machines()], [1, [], []]);
  });

  test("the key stays out of the sandbox and is redacted, and no secret is on a command line", async (t) => {
    const { cloud, open, requests } = await rig(t, name);
    const secret = "made-up-secret-2b8e44d1";
    const { home, session } = await open({ env: { TOKEN: secret } });
    await stdoutOf(session, "test ${#TOKEN} = 23");
    const search = `cat /proc/*/environ /proc/*/cmdline; find /tmp /home /workspace -type f -exec cat {} +; echo end`;
    const inside = String((await cloud.sandboxes()[0].run(search)).stdout);
    assert.ok(inside.endsWith("end\n") && !inside.includes(cloud.apiKey));
    assert.ok(!JSON.stringify(cloud.commands).includes(secret));
    assert.ok(
      !JSON.stringify([cloud.commands, cloud.requests.map(({ path, query }) => [path, query])]).includes(cloud.apiKey),
    );
    assert.ok(!String(requests("create")[0].body).includes(secret));

    assert.equal(await stdoutOf(session, `echo ${cloud.apiKey}`), "***REDACTED***\n");
    assert.ok(!JSON.stringify([await home.audit.list(), session.tools.bash.description]).includes(cloud.apiKey));
  });

  test("a throttled create waits for Retry-After, and a busy server is asked again", async (t) => {
    const { cloud, open, requests } = await rig(t, name);
    cloud.fail({ on: "create", status: 429, retryAfter: "1" });
    cloud.fail({ on: "create", status: 503 });
    assert.equal(await stdoutOf((await open()).session, "echo ran"), "ran\n");
    const [first, second, ...others] = requests("create");
    assert.ok(second.at - first.at >= 1000);
    assert.deepEqual([others.length, cloud.machines().length], [1, 1]);
  });

  for (const [what, fault] of [
    ["is answered with 500", { status: 500, after: true }],
    ["loses its answer", { drop: true }],
  ]) {
    test(`a create that succeeds but ${what} is not repeated`, async (t) => {
      const { cloud, open, requests } = await rig(t, name);
      cloud.fail({ on: "create", ...fault });
      const running = stdoutOf((await open()).session, "echo ran");
      // Its sessions have no name to look for.
      if (name === "together") await assert.rejects(running, sandboxError("PROVIDER_UNREACHABLE"));
      else assert.equal(await running, "ran\n");
      assert.deepEqual([requests("create").length, cloud.machines().length], [1, 1]);
    });
  }

  test("a script runs once and its output is whole, whatever befalls its requests", async (t) => {
    const { cloud, open } = await rig(t, name);
    const { session } = await open();
    await stdoutOf(session, "true");
    // A WebSocket's command comes after the answer to its request, so that cannot be carried out and then refused.
    const after = name !== "northflank";
    const faults = [{ drop: true }, { drop: "before" }, { status: 500, after }, { status: 429 }];
    for (const [earlier, fault] of faults.entries()) {
      const [on, stdin] = [everyOther("exec", "write"), randomBytes(20_000).toString("hex")];
      let hits = 0;
      cloud.fail({ on: (request) => on(request) && ++hits > 0, times: Infinity, ...fault });
      const script = "echo >> runs; wc -l < runs; sleep 0.3; echo warned >&2; cat; exit 5";
      const { stdout, stderr, exitCode } = await session.bash(script, { stdin, timeoutMs: 180_000 });
      assert.deepEqual([stderr, exitCode], ["warned\n", 5], JSON.stringify(fault));
      assert.ok(hits > 0 && stdout === `${earlier + 1}\n${stdin}`, JSON.stringify(fault));
      cloud.heal();
    }
    assert.equal(await session.readFile("runs"), "\n".repeat(faults.length));
    assert.equal(cloud.machines().length, 1);
  });

  test("an expired sandbox is replaced, with the files, and the call says so", async (t) => {
    const { cloud, open } = await rig(t, name);
    const { home, session } = await open();
    await stdoutOf(session, "echo kept > file; touch /tmp/mark");
    await cloud.expire(cloud.machines()[0]);
    const { stdout, stderr } = await session.bash("echo once >> file; cat file; test -e /tmp/mark || echo new");
    assert.equal(stdout, "kept\nonce\nnew\n");
    assert.match(stderr, /new sandbox/);
    await home.close();
    if (name !== "together") assert.deepEqual(cloud.leftovers(), []);
  });
});

describe("the shared HTTP layer", { skip, concurrency: CONCURRENCY }, () => {
  test("a Retry-After that is too long to wait for is reported at once, in seconds or as a date", async (t) => {
    const { cloud, open, requests } = await rig(t, "e2b");
    const { session } = await open();
    for (const retryAfter of ["3500", new Date(Date.now() + 3_600_000).toUTCString()]) {
      cloud.fail({ on: "create", status: 429, retryAfter });
      await assert.rejects(session.bash("true"), sandboxError("RESOURCE_LIMIT", /rate limit.* in 3\d{3} s/));
    }
    assert.equal(requests("create").length, 2);
    assert.equal(await stdoutOf(session, "echo ran"), "ran\n");
  });

  test("a server that keeps failing is given up, after waits that grow", async (t) => {
    const { cloud, open, requests } = await rig(t, "daytona");
    cloud.fail({ on: "create", status: 503, times: Infinity });
    await assert.rejects((await open()).session.bash("true"), sandboxError("PROVIDER_UNREACHABLE", /503/));
    const times = requests("create").map(({ at }) => at);
    assert.equal(times.length, 6);
    assert.ok(times[5] - times[4] >= 2000);
  });

  test("a create that a gateway may still be passing on is not sent again", async (t) => {
    const { cloud, open, requests } = await rig(t, "opensandbox");
    cloud.fail({ on: "create", status: 504 });
    await assert.rejects((await open()).session.bash("true"), sandboxError("PROVIDER_UNREACHABLE", /504/));
    assert.equal(requests("create").length, 1);
  });

  test("a create whose sandbox cannot be looked for is not sent again", async (t) => {
    const { cloud, open, requests } = await rig(t, "e2b");
    cloud.fail({ on: "create", status: 503, after: true });
    cloud.fail({ on: "list", status: 400 });
    await assert.rejects((await open()).session.bash("true"), sandboxError("PROVIDER_UNREACHABLE", /503/));
    assert.deepEqual([requests("create").length, cloud.leftovers()], [1, []]);
  });

  test("a redirect is not followed, since it would take the key along", async (t) => {
    const [{ cloud, open }, elsewhere] = [await rig(t, "e2b"), await rig(t, "e2b")];
    cloud.routes.unshift(["POST .*", "create", (call) => call.reply(307, {}, { location: elsewhere.cloud.url })]);
    await assert.rejects((await open()).session.bash("true"), sandboxError("PROVIDER_UNREACHABLE", /307/));
    assert.deepEqual(elsewhere.cloud.requests, []);
  });

  test("a server that is not there is PROVIDER_UNREACHABLE, and is named", async (t) => {
    const { cloud, open } = await rig(t, "together");
    await cloud.close();
    const named = new RegExp(`no connection to ${cloud.url}`);
    await assert.rejects((await open()).session.bash("true"), sandboxError("PROVIDER_UNREACHABLE", named));
  });

  for (const [fault, code] of [
    [{ status: 401 }, "UNAUTHORIZED"],
    [{ status: 429, retryAfter: 3600 }, "RESOURCE_LIMIT"],
  ]) {
    test(`a later call that gets ${fault.status} is ${code}, and the sandbox is kept`, async (t) => {
      const { cloud, open } = await rig(t, "vercel");
      const { session } = await open();
      await stdoutOf(session, "echo kept > /tmp/mark");
      cloud.fail({ ...fault, times: Infinity });
      await assert.rejects(session.bash("echo ran >> /tmp/mark"), sandboxError(code));
      cloud.heal();
      assert.equal(await stdoutOf(session, "cat /tmp/mark"), "kept\n");
    });
  }

  test("a script that may have started before a refusal is said to have, and is not run again", async (t) => {
    const { cloud, open } = await rig(t, "daytona");
    const { session } = await open();
    await stdoutOf(session, "true");
    cloud.fail({ on: "exec", drop: true });
    cloud.fail({ on: "exec", status: 401 });
    const { exitCode, stderr } = await session.bash("echo ran >> runs");
    assert.deepEqual([exitCode, /may have run/.test(stderr)], [137, true], stderr);
    assert.equal(await stdoutOf(session, "cat runs"), "ran\n");
  });

  test("a running script outlasts more failures than one request does", async (t) => {
    const { cloud, open } = await rig(t, "daytona");
    const { session } = await open();
    const onOutput = ({ text }) => text === "started\n" && cloud.fail({ on: "exec", status: 503, times: 7 });
    // The next poll may already be under way when the failures begin. The line in the middle ends that one.
    const script = "echo started; sleep 1.5; echo going; sleep 1.5; echo ended";
    assert.equal(await stdoutOf(session, script, { onOutput }), "started\ngoing\nended\n");
    assert.equal(cloud.requests.filter(({ status }) => status === 503).length, 7);
  });
});

describe("a create that is refused", { skip }, () => {
  for (const [name, [status, message], code, cure] of [
    ["e2b", [404, "template 'base' not found"], "IMAGE_NOT_FOUND", /provider\.image/],
    ["opensandbox", [500, "Failed to pull image python:3.12"], "IMAGE_NOT_FOUND", /provider\.image/],
    ["opensandbox", [400, "egress.image must be configured when networkPolicy is provided."], "UNSUPPORTED", /"open"/],
    ["daytona", [400, "Network access is restricted and cannot be overridden"], "UNSUPPORTED", /"open"/],
    ["daytona", [403, "Total disk limit exceeded"], "RESOURCE_LIMIT", /quota/],
  ]) {
    test(`by ${name} with "${message}" is ${code}`, async (t) => {
      const { cloud, open, requests } = await rig(t, name);
      cloud.fail({ on: "create", status, message });
      await assert.rejects((await open()).session.bash("true"), sandboxError(code, cure));
      assert.equal(requests("create").length, 1);
    });
  }

  for (const [name, minutes] of Object.entries({ e2b: 60, vercel: 45 })) {
    test(`by ${name}'s smallest plan for its lifetime is sent again with ${minutes} minutes`, async (t) => {
      const { cloud, open } = await rig(t, name, { freePlan: true });
      await stdoutOf((await open()).session, "true");
      const [{ createdAt, expiresAt }] = cloud.sandboxes();
      assert.equal(Math.round((expiresAt - createdAt) / 60_000), minutes);
    });
  }
});
