import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { test } from "node:test";
import { open, scratchFolder } from "../support.mjs";
import { recorded, sh } from "./support.mjs";

test("a diff is unified, between snapshots, to the present, or of one call", async (t) => {
  const { home, session } = await open(t, { workspaceFiles: { "d/f": "a\nb\nc\n", same: "s" } });
  const first = await home.snapshot();
  assert.equal(await home.diff(first.id), "");
  const record = await recorded(home, session, "sed -i s/b/B/ d/f; touch same; mkdir empty");
  const second = await home.snapshot();
  const patch = "diff --git a/d/f b/d/f\n--- a/d/f\n+++ b/d/f\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n";
  assert.equal(await home.diff(first.id), patch);
  await sh(session, "rm -r d");
  assert.equal(await home.diff(first.id, second.id), patch);
  assert.equal(await home.diffCall(record), patch);
  assert.match(await home.diff(second.id, first.id), /^-B\n\+b$/m);
  assert.match(await home.diff(first.id), /^deleted file mode 100644\n--- a\/d\/f\n\+\+\+ \/dev\/null$/m);
});

test("binary, large and protected files are named and not shown, and secrets are redacted", async (t) => {
  const workspaceFiles = { ".env": "OLD=private\n", ".npmrc": "private\n", rotated: "hunter2\n" };
  const { home, session } = await open(t, { workspaceFiles, sandbox: { secrets: ["hunter2", "swordfish"] } });
  const { id } = await home.snapshot();
  const record = await recorded(
    home,
    session,
    `printf 'a\\0b' > nul; printf '\\xff' > latin; truncate -s 1T huge; echo NEW=private > .env; mv .npmrc plain
     echo key=hunter2 > hunter2.txt; echo swordfish > rotated`,
  );
  const expected = `Protected files a/.env and b/.env differ
Protected files a/.npmrc and /dev/null differ
Large files /dev/null and b/huge differ
Binary files /dev/null and b/latin differ
Binary files /dev/null and b/nul differ
Protected files /dev/null and b/plain differ
Secrets in files a/rotated and b/rotated differ
diff --git a/***REDACTED***.txt b/***REDACTED***.txt
new file mode 100644
--- /dev/null
+++ b/***REDACTED***.txt
@@ -0,0 +1 @@
+key=***REDACTED***
`;
  assert.equal(await home.diff(id), expected);
  assert.equal(await home.diffCall(record), expected);
});

const BEFORE = `mkdir -p d/e; seq 100 > numbers; printf 'no newline' > bare; echo gone > d/e/gone; : > blank; echo 1 > emptied
  echo 1 > run; echo 1 > both; ln -s numbers link; echo 1 > to-link; ln -s bare to-file; printf 'a\\r\\n' > crlf; : > filled
  echo 1 > 'with space'; echo 1 > 'é"q'; echo 1 > moved`;
const AFTER = `sed -i '1d; 20s/.*/x/; 26d; 50a y
  $d' numbers; printf 'still none' > bare; rm -r d blank; : > fresh; : > emptied; chmod +x run both; echo 2 >> both
  ln -sf bare link; ln -sf run to-link; rm to-file; echo 2 > to-file; printf 'b\\r\\n' >> crlf; echo 1 > filled
  echo 2 >> 'with space'; echo 2 >> 'é"q'; mkdir -p x/y; mv moved x/y; echo '--- a/x' > $'tab\\tname'; : > 'new blank'`;
const DESCRIBE = `find . ! -type d -printf '%p %y %m %l\\n' | sort; find . -type f -exec sha256sum {} + | sort`;

for (const [program, ...args] of [
  ["git", "apply"],
  ["patch", "-p1", "--batch"],
]) {
  const isGnu = /GNU/.test(spawnSync("find", ["--version"], { encoding: "utf8" }).stdout);
  const skip = (!isGnu || spawnSync(program, ["--version"]).status !== 0) && `needs ${program} and GNU's tools`;
  test(`a diff applies with the real ${program}`, { skip }, async (t) => {
    const { home, session } = await open(t);
    await sh(session, BEFORE);
    const { id } = await home.snapshot();
    await sh(session, `${AFTER}; printf '\\0' > binary`);
    const patch = await home.diff(id);
    const host = { cwd: scratchFolder(), encoding: "utf8", env: { PATH: process.env.PATH, LC_ALL: "C.UTF-8" } };
    const onHost = (script, input) => execFileSync("bash", ["-ec", `umask 022; ${script}`], { ...host, input });
    onHost(BEFORE);
    onHost(`${program} ${args.join(" ")} 2>&1`, patch);
    assert.equal(onHost(DESCRIBE), await sh(session, `rm binary; ${DESCRIBE}`));
  });
}
