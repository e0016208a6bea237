// Files of every kind, and changes on both sides.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { sandboxError, scratchFolder } from "../support.mjs";
import { ok, sha256, summary, tamper, tree } from "./sync-support.mjs";

export function files(open, hasGnuTools) {
  test("odd names go both ways", async (t) => {
    const names = [
      "-rf",
      "a b",
      "it's",
      "$(x)",
      "back\\slash",
      "é€🙂\u0081",
      "*",
      " x ",
      `${"d".repeat(120)}/${"f".repeat(200)}`,
    ];
    if (hasGnuTools) names.push("two\nlines");
    const { home, session } = await open(t, { workspaceFiles: Object.fromEntries(names.map((n) => [`in/${n}`, n])) });
    await ok(session, `cp -R in out; ln -s ${"t".repeat(150)}//./x long`);
    for (const name of names) assert.equal(await home.volume.readFile(`out/${name}`), name);
    for (const name of names) await home.volume.remove(`in/${name}`);
    assert.equal((await ok(session, "ls -A in in/d*")).stdout, `in:\n${"d".repeat(120)}\n\nin/${"d".repeat(120)}:\n`);
    const other = await home.openSession("other");
    assert.equal((await ok(other, "readlink long")).stdout, `${"t".repeat(150)}//./x\n`);
  });

  test("a name that is not UTF-8 reaches another machine, and a path that is too long is refused", async (t) => {
    const { home, session } = await open(t);
    await ok(session, String.raw`echo odd > "$(printf 'a\377b')"`);
    assert.equal((await ok(await home.openSession("other"), String.raw`cat "$(printf 'a\377b')"`)).stdout, "odd\n");
    if (!hasGnuTools) return;
    const { stderr } = await session.bash(`echo kept > file; mkdir -p ${`${"d".repeat(200)}/`.repeat(22)}`);
    assert.match(stderr, /the path is too long/);
    assert.equal(await home.volume.readFile("file"), "kept\n");
  });

  test("a warm call starts one script, and only what has changed is moved", async (t) => {
    const files = Array.from({ length: 300 }, (_, n) => [`in/${n}`, `content-${n}-end\n`]);
    const { home, session } = await open(t, { workspaceFiles: Object.fromEntries(files) });
    const tap =
      'if [ "$1" = -xpof ]; then tee -a /tmp/moved | command tar "$@"; else command tar "$@" | tee -a /tmp/moved; fi';
    await tamper(session, `echo >> /tmp/starts; tar() { ${tap}; }`);
    await ok(session, "true");
    await home.volume.writeFile("in/1", "content-pushed-end\n");
    await home.volume.writeFile("in/2", "content-2-end\n");
    await ok(session, "echo content-pulled-end > in/3");
    const { stdout } = await ok(session, "wc -l < /tmp/starts; grep -ao 'content-[a-z0-9]*-end' /tmp/moved | sort -u");
    assert.equal(stdout, "3\ncontent-pulled-end\ncontent-pushed-end\n");
  });

  test("a file that the host replaces or takes back looks newer than what was built from it", async (t) => {
    const { home, session } = await open(t, { workspaceFiles: { source: "1" } });
    const build = "test source -nt built && cp source built; cat built";
    await ok(session, "cp source built");
    await session.writeFile("source", "2");
    assert.equal((await ok(session, build)).stdout, "2");
    await home.undo((await home.audit.list({ kind: "writeFile" }))[0]);
    assert.equal((await ok(session, build)).stdout, "1");
  });

  test("a change is seen however well it hides, and a touch is none", async (t) => {
    const { home, session } = await open(t, { workspaceFiles: { "a/x": "1", "b/x": "2", same: "s", mode: "m" } });
    const script =
      "mv a c; mv b a; mv c b; cp -p same /tmp/was; printf t > same; touch -r /tmp/was same; chmod 600 mode";
    assert.deepEqual(summary(await ok(session, script)), [
      "modified a/x",
      "modified b/x",
      "modified mode",
      "modified same",
    ]);
    assert.deepEqual([await home.volume.readFile("a/x"), await home.volume.readFile("same")], ["2", "t"]);
    assert.deepEqual(summary(await ok(session, "touch same; cp a/x /tmp/x; mv /tmp/x a/x")), []);
    for (const digit of "12345") {
      await ok(session, `printf ${digit} > same`);
      assert.equal(await home.volume.readFile("same"), digit);
    }
  });

  test("files, folders and links take each other's places, on either side", async (t) => {
    const { home, session } = await open(t, { workspaceFiles: { file: "f", "folder/deep/x": "x", "linked/x": "x" } });
    const { id } = await home.snapshot();
    await ok(session, "rm -r file folder linked; mkdir -p file/empty; echo f > folder; ln -s /tmp linked");
    assert.deepEqual(await tree(home), ["file", "file/empty", "folder", "linked"]);
    await home.restore(id);
    const { stdout, changes } = await ok(session, "cat file folder/deep/x linked/x; test ! -e /tmp/x");
    assert.deepEqual([stdout, changes], ["fxx", []]);
  });

  test("a file that is pushed and removed in one call is deleted", async (t) => {
    const { home, session } = await open(t);
    await ok(session, "true");
    await home.volume.writeFile("in/new", "new");
    assert.deepEqual(summary(await ok(session, "rm -r in")), ["deleted in/new"]);
  });

  test("hard links, large files and many files come through, and pipes stay behind", async (t) => {
    const large = randomBytes(5_000_001);
    const many = Object.fromEntries(Array.from({ length: 450 }, (_, n) => [`many/${"n".repeat(80)}${n}`, `${n}`]));
    const { home, session } = await open(t, { workspaceFiles: { large, ...many } });
    const { stdout } = await ok(
      session,
      "sha256sum < large; cp large copy; ln copy twin; cp -R many more; mkfifo pipe",
    );
    assert.equal(stdout.slice(0, 64), sha256(large));
    for (const name of ["copy", "twin"]) assert.equal(sha256(await home.volume.readFileBytes(name)), sha256(large));
    assert.equal((await tree(home)).length, 905);
    for (const path of Object.keys(many)) await home.volume.remove(path);
    assert.equal((await ok(session, "ls many; cat", { stdin: "in" })).stdout, "in");
  });

  test("a folder that is closed keeps its files, and a read-only one takes new ones", async (t) => {
    const { home, session } = await open(t, { workspaceFiles: { "closed/a": "a", "closed/b": "b", "fixed/a": "a" } });
    await ok(session, "chmod 0 closed; chmod 555 fixed");
    await home.volume.writeFile("fixed/new", "new");
    await home.volume.remove("fixed/a");
    assert.equal((await ok(session, "ls fixed; stat -c %a fixed closed")).stdout, "new\n555\n0\n");
    assert.deepEqual(await tree(home), ["closed", "closed/a", "closed/b", "fixed", "fixed/new"]);
    assert.deepEqual(summary(await ok(session, "chmod 755 closed; rm closed/a")), ["deleted closed/a"]);
  });

  test("a new folder that is closed is named, and its files come once it is open", async (t) => {
    const { session } = await open(t);
    const { stderr } = await session.bash("mkdir new; echo a > new/a; chmod 644 new");
    assert.match(stderr, /not saved, since it could not be read: \/workspace\/new\./);
    assert.deepEqual(summary(await ok(session, "chmod 755 new")).at(-1), "created new/a");
  });

  test("of two sessions that write one file the later wins, says so, and can be undone", async (t) => {
    const { home, session } = await open(t, { workspaceFiles: { shared: "first\n" } });
    const other = await home.openSession("other");
    async function* meanwhile() {
      await ok(other, "echo other > shared; echo other > own");
      yield "later\n";
    }
    const { stderr } = await session.bash("cat > shared", { stdin: meanwhile() });
    assert.match(stderr, /also changed \/workspace\/shared\./);
    assert.equal((await ok(other, "cat shared own")).stdout, "later\nother\n");
    const [record] = await home.audit.list({ sessionId: "main", kind: "bash" });
    await home.undo(record);
    assert.equal((await ok(session, "cat shared own")).stdout, "other\nother\n");
  });

  test("a push does not erase what a job has written since its call", async (t) => {
    const { home, session } = await open(t, { workspaceFiles: { shared: "first\n" } });
    await ok(session, "true");
    // The next order lets the job write before it does anything else.
    await tamper(
      session,
      "[ ! -e /tmp/armed ] || { rm /tmp/armed; touch /tmp/go; until [ -e /tmp/done ]; do :; done; }",
    );
    const job = "until [ -e /tmp/go ]; do sleep 0.05; done; echo job > shared; touch /tmp/done";
    await ok(session, `touch /tmp/armed; (${job}) >/dev/null 2>&1 &`);
    await home.volume.writeFile("shared", "host\n");
    const { stdout, stderr } = await session.bash("cat shared");
    assert.equal(stdout, "job\n");
    assert.match(stderr, /also changed \/workspace\/shared\./);
    await home.undo((await home.audit.list({ kind: "bash" })).at(-1));
    assert.equal(await home.volume.readFile("shared"), "host\n");
  });

  test("each of a tenant's homes brings its own protected paths and excludes to a session", async (t) => {
    const dataDir = scratchFolder();
    const lax = await open(t, { dataDir, workspaceFiles: { key: "k", "big/file": "b" } });
    const strict = await open(t, { dataDir, sandbox: { protectedPaths: ["key"] } });
    const lean = await open(t, { dataDir, sandbox: { syncExclude: ["big"] } });
    assert.equal((await ok(lax.session, "touch /tmp/mark; ls")).stdout, "big\nkey\n");
    assert.equal((await ok(strict.session, "ls /tmp/mark; ls")).stdout, "/tmp/mark\nbig\n");
    assert.deepEqual((await ok(lean.session, "rm -r big")).changes, []);
    assert.equal((await ok(lax.session, "cat key big/file")).stdout, "kb");
  });

  test("syncExclude takes names, paths and wildcards", async (t) => {
    const sandbox = { syncExclude: ["*.o", "build/out", "/top", "**/a/b/"] };
    const { home, session } = await open(t, { sandbox, workspaceFiles: { "seed.o": "kept" } });
    const made = "x.o in/y.o build/out build/in top in/top in/a/b node_modules";
    await ok(session, `test ! -e seed.o; mkdir -p in/a build; touch ${made}`);
    assert.deepEqual(await tree(home), ["build", "build/in", "in", "in/a", "in/top", "node_modules", "seed.o"]);
    await assert.rejects(session.readFile("seed.o"), sandboxError("NOT_FOUND", /is stored, but sandbox.syncExclude/));
    await assert.rejects(session.readFile("none.o"), sandboxError("NOT_FOUND", /No such file/));
    await session.writeFile("in/z.o", "z");
    assert.deepEqual([await session.readFile("in/z.o"), (await ok(session, "cat in/z.o")).stdout], ["z", "z"]);
    await assert.rejects(
      open(t, { sandbox: { syncExclude: ["../x"] } }),
      sandboxError("INVALID_ARGUMENT", /syncExclude/),
    );
  });

  test("the file methods reach the machine's own files, through links too", async (t) => {
    const { session } = await open(t, { sandbox: { secrets: ["made-up-secret"], limits: { readFileBytes: 100 } } });
    await ok(
      session,
      "mkdir -p /tmp/d/e; ln -s /tmp/d out; echo made-up-secret > out/key; seq 99 > out/e/long; mkfifo /tmp/p",
    );
    assert.equal(await session.readFile("out/key"), "***REDACTED***\n");
    await assert.rejects(session.writeFile("/tmp/d/key", "***REDACTED***\n"), sandboxError("BLOCKED"));
    const listed = (await session.listFiles("/tmp/d", { depth: 2 })).map(({ type, path }) => `${type} ${path}`);
    assert.deepEqual(listed, ["directory /tmp/d/e", "file /tmp/d/e/long", "file /tmp/d/key"]);
    await session.writeFile("/home/user/.netrc", "machine example.com");
    const failures = {
      "/tmp/d/e/long": "TOO_LARGE",
      "/tmp/d": "INVALID_ARGUMENT",
      "/tmp/p": "INVALID_ARGUMENT",
      "/home/user/.netrc": "BLOCKED",
    };
    for (const [path, code] of Object.entries(failures))
      await assert.rejects(session.readFile(path), sandboxError(code));
    await assert.rejects(session.writeFile("/usr/bin/new", ""), sandboxError("PERMISSION_DENIED"));
  });
}
