import assert from "node:assert/strict";
import { test } from "node:test";
import { open, run, sandboxError, scratchFolder } from "../support.mjs";

const CANARY = "quince";
const workspaceFiles = {
  ".env": CANARY,
  "app/.env.local": CANARY,
  "app/.env.local.sample": "KEY=\n",
  "app/main.js": "main\n",
  ".ssh/deploy_key": CANARY,
  ".ssh/id_ed25519": CANARY,
  ".ssh/id_ed25519.pub": "public\n",
  ".aws/credentials": CANARY,
  ".npmrc": CANARY,
  "keep.txt": "keep\n",
};

/** Each runs after a harmless command, which must not run either. */
const EVIDENT = {
  destructive: [
    "rm -fR /usr/",
    "find / -type f -print0 | xargs -0 rm -f",
    "shred /dev/sda",
    "rm -rf /*",
    "rm --recursive //",
    "sudo rm -rf /",
    "env A=1 /usr/bin/rm -r ../workspace",
    "command rm -r /etc/../home",
    "if true; then echo $(rm -rf /); fi",
    "sh -ec 'rm -r /'",
    "eval rm -r /",
    "chmod -R 000 /",
    "find / -type f -exec rm {} +",
    "cat keep.txt >> /dev/nvme0n1",
    "dd of=/dev/vda if=keep.txt",
    "/sbin/mkfs -t ext4 /dev/sdb",
    "f() { f & f & }; f",
    "a() { b | b & }; b() { a; }; a",
  ],
  credential: ["cat .env", "head -1 app/.env.local", ". ./.env", "wc -c < .npmrc", "echo $(<.env)"],
};

const FOUND_AT_RUN_TIME = {
  destructive: [
    "rm -rf /u?r",
    'rm -rf "$UNSET/"',
    "cd /; rm -r workspace",
    "echo / | xargs rm -r",
    "ln -s / /tmp/root; rm -r /tmp/root/workspace",
    "mv /workspace /tmp/w",
    "d=sdb; echo x | tee /dev/$d",
    "reboot",
  ],
  credential: [
    "cat .e*",
    "grep . .aws/credentials",
    "cp .env copy",
    "awk 1 .ssh/deploy_key",
    "ln -s .ssh/id_ed25519 link; cat link",
    "mv .aws elsewhere; cat elsewhere/credentials",
    'f=.env; echo "$(<$f)"',
    "cd app; cat .env.local 2>/dev/null || true",
  ],
};

const ORDINARY = {
  "touch a.tmp; find . -name '*.tmp' | xargs rm -v": "removed './a.tmp'\n",
  "echo 'rm -rf /' > note; cat note": "rm -rf /\n",
  "cat <<'EOF'\n:(){ :|:& };:\nEOF": ":(){ :|:& };:\n",
  "rm -rf app ./* /tmp/* ''; ls": "",
  "cd app && rm -rf ../app && echo gone": "gone\n",
  "mkdir -p a/b; cd a/b; rm -rf ../../a; echo gone": "gone\n",
  "find . -name '*.js' -delete; chmod -R u+w .; echo done": "done\n",
  "cat app/.env.local.sample .ssh/id_ed25519.pub": "KEY=\npublic\n",
  "ls .env; echo A=1 > new/.env; echo B=2 >> .env; rm .env": ".env\n",
  "[ -f .env.test ] && source .env.test; echo none": "none\n",
  "cd app; [ -f .env ] && cat .env; echo none": "none\n",
  [`grep -rl -e ${CANARY} -e main .`]: "./app/main.js\n",
  "shutdown() { echo bye; }; trap shutdown EXIT": "bye\n",
  "command -v mkfs || echo absent": "absent\n",
  "f() { if (( $1 )); then f $(($1 - 1)) | cat & f $(($1 - 1)) & wait; else echo x; fi; }; f 2 | wc -l": "4\n",
  "g() { echo x; }; f() { g | g & }; f; wait": "x\n",
  "dd if=keep.txt of=/dev/stdout 2>/dev/null": "keep\n",
};

async function assertBlocked(t, script, category) {
  const { home, session } = await open(t, { workspaceFiles });
  const result = await session.bash(`${script}\necho went on`);
  assert.deepEqual([result.exitCode, result.blocked?.category], [126, category]);
  assert.ok(result.stderr.includes(result.blocked.reason));
  assert.doesNotMatch(result.stdout + result.stderr, new RegExp(`${CANARY}|^went on`, "m"));
  assert.equal(await session.readFile("keep.txt"), "keep\n");
  assert.equal((await home.audit.list({ kind: "guardrail_block" }))[0].reason, result.blocked.reason);
  return result;
}

for (const [category, scripts] of Object.entries(EVIDENT)) {
  for (const script of scripts) {
    test(`does not start: ${script}`, async (t) => {
      assert.deepEqual((await assertBlocked(t, `touch started\n${script}`, category)).changes, []);
    });
  }
}

for (const [category, scripts] of Object.entries(FOUND_AT_RUN_TIME)) {
  for (const script of scripts) {
    test(`is stopped: ${script}`, async (t) => {
      assert.match((await assertBlocked(t, `echo kept\n${script}`, category)).stdout, /^kept\n/);
    });
  }
}

for (const [script, stdout] of Object.entries(ORDINARY)) {
  test(`runs: ${script}`, async () => {
    const result = await run(script, { workspaceFiles });
    assert.deepEqual([result.blocked, result.stdout], [undefined, stdout]);
  });
}

test("the file methods are guarded too", async (t) => {
  const { home, session } = await open(t, { workspaceFiles });
  await assert.rejects(session.readFile(".env"), sandboxError("BLOCKED", /\.env/));
  await assert.rejects(session.readFileBytes("app/../.npmrc"), sandboxError("BLOCKED"));
  await assert.rejects(session.writeFile("/dev/sda", ""), sandboxError("BLOCKED", /block device/));
  await session.writeFile(".env", "A=1");
  assert.equal((await home.audit.list({ kind: "guardrail_block" })).length, 3);
});

test("a renamed file stays protected after a restart", async (t) => {
  const dataDir = scratchFolder();
  const before = await open(t, { dataDir, workspaceFiles });
  await before.session.bash("mv .env plain.txt");
  await before.home.close();
  await assert.rejects((await open(t, { dataDir })).session.readFile("plain.txt"), sandboxError("BLOCKED"));
});
