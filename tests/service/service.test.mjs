import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { defineCommand, SandboxService } from "tenantbox";
import { LOCAL } from "../providers/support.mjs";
import { sandboxError, scratchFolder, until } from "../support.mjs";
import { inBothPlaces, newAddress } from "./support.mjs";

const output = async (sandbox, script) => (await sandbox.bash(script)).stdout;

inBothPlaces({}, ({ serviceFor }) => {
  test("it is healthy from start to stop, and can be started again", async (t) => {
    const [service, address] = [await serviceFor(t), newAddress()];
    assert.equal(await service.health(), false);
    await service.start();
    assert.equal(await service.health(), true);
    const [before] = await service.connect(address);
    await before.bash("mkdir d; cd d; export A=1");
    await service.stop();
    assert.equal(await service.health(), false);
    await assert.rejects(service.connect(address), sandboxError("CLOSED", /start/));
    await assert.rejects(before.bash("true"), sandboxError("CLOSED"));
    await service.start();
    assert.equal(await output((await service.connect(address))[0], "echo $PWD $A"), "/workspace/d 1\n");
  });

  test("connect gives one sandbox for each type, and the same ones again", async (t) => {
    const [service, address] = [await serviceFor(t), newAddress()];
    const [[base], [files, again]] = await Promise.all([
      service.connect(address),
      service.connect({ ...address, types: ["filesystem", "base"] }),
    ]);
    assert.equal(again, base);
    assert.deepEqual(
      [base.type, files.type, files.sessionId, files.userId],
      ["base", "filesystem", "chat", address.userId],
    );
    assert.notEqual(files.id, base.id);
    await base.bash("echo shared > f; unexported=1");
    assert.deepEqual(await files.read_file("f"), { content: "shared\n" });

    const [elsewhere] = await (await serviceFor(t)).connect(address);
    assert.deepEqual([elsewhere.id, await output(elsewhere, "echo $unexported")], [base.id, "1\n"]);
  });

  test("a user's sessions share files, and no two users or visitors do", async (t) => {
    const [service, { userId }] = [await serviceFor(t), newAddress()];
    const run = async (address, script) => output((await service.connect(address))[0], script);
    await run({ userId, sessionId: "one" }, "touch mine; A=1");
    assert.equal(await run({ userId, sessionId: "two" }, "ls; echo ${A-unset}"), "mine\nunset\n");
    assert.equal(await run({ userId, sessionId: "one#code" }, "echo ${A-unset}"), "unset\n");
    assert.equal(await run({ userId: `${userId}/..`, sessionId: "one" }, "ls"), "");
    assert.equal(await run({ sessionId: userId }, "ls; touch visitor"), "");
    assert.equal(await run({ sessionId: `${userId}-2` }, "ls"), "");
  });

  test("release frees the shell and its scratch files, and keeps the workspace", async (t) => {
    const [service, address] = [await serviceFor(t), newAddress()];
    const [[before], [other]] = [
      await service.connect(address),
      await service.connect({ ...address, sessionId: "other" }),
    ];
    for (const sandbox of [before, other]) await sandbox.bash("echo kept > f; touch /tmp/scratch; held=1");
    await service.release(address);
    await assert.rejects(before.bash("true"), sandboxError("CLOSED"));
    const [after] = await service.connect(address);
    assert.equal(await output(after, "cat f; ls /tmp; echo ${held-gone}"), "kept\ngone\n");
    assert.equal(await output(other, "ls /tmp; echo $held"), "scratch\n1\n");
    await service.release(newAddress());
  });

  test("a connect that follows a release waits for it, and one that follows a close opens again", async (t) => {
    const [service, address] = [await serviceFor(t), newAddress()];
    await (await service.connect(address))[0].bash("old=1");
    const [, [fresh]] = await Promise.all([service.release(address), service.connect(address)]);
    assert.equal(await output(fresh, "echo ${old-gone}"), "gone\n");
    for (const close of [(sandbox) => sandbox.close(), (sandbox) => sandbox.home.close()]) {
      await close((await service.connect(address))[0]);
      assert.equal(await output((await service.connect(address))[0], "echo open"), "open\n");
    }
  });

  test("a type's options are laid over the service's", async (t) => {
    const customCommands = [defineCommand("greet", () => ({ stdout: "hi\n" }))];
    const service = await serviceFor(t, {
      sandbox: { env: { A: "shared", B: "shared" }, secrets: ["first-secret"], customCommands },
      types: { base: { sandbox: { env: { B: "own" }, secrets: ["second-secret"] } } },
    });
    const [base, files] = await service.connect({ ...newAddress(), types: ["base", "filesystem"] });
    const script = "greet; echo $A $B first-secret second-secret";
    assert.equal(await output(base, script), "hi\nshared own ***REDACTED*** ***REDACTED***\n");
    assert.equal(await output(files, script), "hi\nshared shared ***REDACTED*** second-secret\n");
  });

  test("a bad address or type is named", async (t) => {
    const service = await serviceFor(t);
    const cases = [
      [undefined, /sessionId/],
      [{ sessionId: "" }, /sessionId/],
      [{ sessionId: "s", userId: 7 }, /userId/],
      [{ sessionId: "s", userId: "tenantbox:session:x" }, /reserved/],
      [{ sessionId: "s", user: "u" }, /Unknown option user\b/],
      [{ sessionId: "s", types: [] }, /types/],
      [{ sessionId: "s", types: ["constructor"] }, /no sandbox type "constructor".*base, code/],
    ];
    for (const [address, message] of cases) {
      await assert.rejects(service.connect(address), sandboxError("INVALID_ARGUMENT", message));
    }
    await assert.rejects(service.release({}), sandboxError("INVALID_ARGUMENT", /sessionId/));
    await assert.rejects(service.connect({ sessionId: "s", types: ["bfcl"] }), sandboxError("UNSUPPORTED", /real OS/));
  });
});

describe("on a real OS", { skip: LOCAL.skip }, () => {
  inBothPlaces({ providers: { base: "local", code: "local", filesystem: "local" } }, ({ serviceFor, connect }) => {
    test("release ends the machine, and keeps the workspace", async (t) => {
      const [service, address] = [await serviceFor(t), newAddress()];
      const [before] = await service.connect(address);
      await before.bash("echo kept > f; setsid sleep 4321 >/dev/null 2>&1 &");
      const sleepers = "cat /proc/[0-9]*/cmdline | grep -ac '432[1]'";
      await until(async () => (await output(before, sleepers)) === "1\n");
      await service.release(address);
      assert.equal(await output((await service.connect(address))[0], `cat f; ${sleepers}`), "kept\n0\n");
    });

    test("filesystem's scripts and file methods see the same files", async (t) => {
      const files = await connect(t, "filesystem");
      await files.write_file("a", "one two\n");
      await files.create_directory("empty");
      await files.move_file("a", "it's/b");
      await files.edit_file("it's/b", [
        { oldText: "one", newText: "1" },
        { oldText: "two", newText: "2" },
      ]);
      assert.equal(await output(files, "cat it*/b"), "1 2\n");
      assert.deepEqual((await files.directory_tree()).tree, [
        { name: "empty", type: "directory", children: [] },
        { name: "it's", type: "directory", children: [{ name: "b", type: "file" }] },
      ]);
      await assert.rejects(files.move_file("empty", "it's"), sandboxError("INVALID_ARGUMENT", /already exists/));
    });

    test("runCode uses the machine's own Python", async (t) => {
      const code = await connect(t, "code");
      assert.equal((await code.runCode("python", "import sys; print(sys.platform)")).stdout, "linux\n");
    });
  });
});

test("the constructor names a bad option", () => {
  const baseUrl = "http://127.0.0.1:1";
  const cases = [
    [{ datadir: "x" }, /Unknown option datadir/],
    [{ dataDir: 7 }, /dataDir/],
    [{ dataDir: "x", baseUrl }, /not both/],
    [{ bearerToken: "x" }, /baseUrl/],
    [{ baseUrl: "localhost:1" }, /^baseUrl must be an http/],
    [{ baseUrl, bearerToken: 7 }, /^bearerToken/],
    [{ baseUrl, retryMs: -1 }, /^retryMs/],
    [{ sandbox: true }, /sandbox/],
    [{ types: { shell: {} } }, /"shell"/],
    [{ types: { base: { image: "x" } } }, /Unknown option image/],
  ];
  for (const [options, message] of cases) {
    assert.throws(() => new SandboxService(options), sandboxError("INVALID_ARGUMENT", message));
  }
});

test("start rejects a dataDir that cannot be used", async () => {
  const dataDir = join(scratchFolder(), "file");
  writeFileSync(dataDir, "");
  const service = new SandboxService({ dataDir });
  await assert.rejects(service.start(), sandboxError("INVALID_ARGUMENT", /ENOTDIR/));
  assert.equal(await service.health(), false);
});
