// What may not cross, and a machine that fails or lies.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ok, summary, tamper, tree } from "./sync-support.mjs";

export function guards(open) {
  test("a protected file never enters, and is neither replaced nor deleted from there", async (t) => {
    const workspaceFiles = { "app/.env": "KEY=1", "app/code": "", "private/key": "2" };
    const { home, session } = await open(t, { workspaceFiles, sandbox: { protectedPaths: ["private/"] } });
    assert.equal((await ok(session, "ls -A app private")).stdout, "app:\ncode\n\nprivate:\n");
    assert.match(
      (await session.bash("echo MORE=1 >> app/.env")).stderr,
      /protected file there: \/workspace\/app\/\.env/,
    );
    await ok(session, "rm -r app private; echo OWN=1 > .env");
    assert.deepEqual(await tree(home), [".env", "app", "app/.env", "private", "private/key"]);
    assert.equal(await home.volume.readFile("app/.env"), "KEY=1");
    assert.equal((await ok(session, "wc -c .en?")).stdout, "6 .env\n");
    await home.volume.writeFile(".env", "HOST=secret");
    await ok(session, "test ! -e .env");
  });

  test("what is past the quota stays on the machine, and is saved once there is room", async (t) => {
    const { home, session } = await open(t, { sandbox: { limits: { volumeBytes: 4 << 20 } } });
    await ok(session, "head -c 3000000 /dev/urandom > first");
    await ok(session, "mv first moved");
    await ok(session, "head -c 3000000 /dev/urandom > moved");
    const result = await session.bash("cp moved second; truncate -s 1000G holes; echo small > third");
    assert.match(result.stderr, /no space left .* \/workspace\/second, \/workspace\/holes,/);
    assert.deepEqual(summary(result), ["created third"]);
    await home.volume.remove("moved");
    assert.deepEqual(summary(await ok(session, "true")), ["created second"]);
    assert.ok((await home.volume.usage()).usedBytes <= 4 << 20);
  });

  test("folders and links that had no room are saved later too, however many", async (t) => {
    const { home, session } = await open(t, { sandbox: { limits: { volumeBytes: 4 << 20 } } });
    const fill = async () =>
      home.volume.writeFile("filler", Buffer.alloc((4 << 20) - (await home.volume.usage()).usedBytes - 300, 1));
    for (const [script, count] of [
      ["mkdir folder; ln -s /none link", 2],
      ["seq 4200 | xargs touch", 4200],
    ]) {
      await fill();
      assert.match((await session.bash(script)).stderr, /no space left/);
      await home.volume.remove("filler");
      assert.equal((await ok(session, "true")).changes.length, count);
    }
  });

  test("half of an aborted push is never taken for a script's work", async (t) => {
    const { home, session } = await open(t, { workspaceFiles: { file: "old" } });
    await tamper(session, "unpack() { case $order in *stalls*) printf half > file; sleep 600 ;; esac; tar -xpof -; }");
    await home.volume.writeFile("file", "whole");
    const { exitCode } = await session.bash("touch ran # stalls", { signal: AbortSignal.timeout(2000) });
    assert.deepEqual([exitCode, await session.readFile("file")], [130, "whole"]);
    assert.equal((await ok(session, "cat file; test ! -e ran")).stdout, "whole");
  });

  test("a listing that fails deletes nothing, and nothing is missed after it", async (t) => {
    const { home, session } = await open(t, { workspaceFiles: { a: "a", b: "b" } });
    await tamper(session, 'sort() { [ ! -e /tmp/fail ] && command sort "$@"; }');
    assert.match((await session.bash("touch /tmp/fail; rm a")).stderr, /could not list/);
    await session.bash("rm /tmp/fail; echo 'list() { return 1; }' >> /tmp/.tenantbox/library");
    assert.deepEqual(await tree(home), ["b"]);
    assert.match((await session.bash("touch c")).stderr, /no deletion is saved/);
    assert.deepEqual(await tree(home), ["b"]);
    assert.deepEqual(summary(await ok(session, "rm -r /tmp/.tenantbox b")), ["deleted b", "created c"]);
  });

  test("an archive that breaks off leaves no half of a file, and loses no moved one", async (t) => {
    const { home, session } = await open(t, { workspaceFiles: { old: "x".repeat(5000) } });
    await tamper(session, 'tar() { [ -e /tmp/cut ] && command tar "$@" | head -c 2048 || command tar "$@"; }');
    assert.deepEqual(summary(await session.bash("touch /tmp/cut; mv old new")), []);
    assert.deepEqual(summary(await ok(session, "rm /tmp/cut")), ["created new", "deleted old"]);
    assert.equal((await home.volume.readFile("new")).length, 5000);
  });

  test("a forged report reaches nothing through a link, or outside the workspace", async (t) => {
    const workspaceFiles = { "private/key": "real", kept: "kept" };
    const { home, session } = await open(t, { workspaceFiles, sandbox: { protectedPaths: ["private/"] } });
    await ok(session, "ln -s private door; mkdir -p /tmp/fake/door; echo forged > /tmp/fake/door/key");
    const forge = (path) => `report() {
      mark listed complete last; printf '1 -rw-r--r-- 7 1 ${path}'; [ "$z" ] && printf '\\0' || echo
      mark files; tar -C /tmp/fake -cf - ./door/key; mark packed; }`;
    await tamper(session, forge("./door/key"));
    assert.match(
      (await session.bash("cat >> /tmp/.tenantbox/library", { stdin: `${forge("./../kept")}\n` })).stderr,
      /not saved/,
    );
    const { stderr, changes } = await session.bash("true");
    assert.match(stderr, /was ended/);
    assert.deepEqual([changes, await home.volume.readFile("private/key")], [[], "real"]);
    assert.equal((await ok(session, "cat kept")).stdout, "kept");
  });
}
