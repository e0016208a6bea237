// What the archive commands do that GNU's cannot be asked about.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { run } from "../support.mjs";

test("gzip and zlib read each other", async () => {
  const text = "a line of text\n".repeat(50_000);
  const { stdout } = await run("zcat in.gz | gzip | base64", { workspaceFiles: { "in.gz": gzipSync(text) } });
  assert.equal(gunzipSync(Buffer.from(stdout, "base64")).toString(), text);
});

test("a walk goes on past a protected file", async () => {
  const workspaceFiles = { "app/.env": "KEY=1\n", "app/main.js": "1\n" };
  const script = "tar cf a.tar app; echo $?; tar tf a.tar; zip -qr a app; echo $?; zipinfo -1 a";
  const { stdout, stderr } = await run(script, { workspaceFiles });
  assert.equal(stdout, "2\napp/\napp/main.js\n18\napp/\napp/main.js\n");
  assert.match(stderr, /app\/\.env: Cannot open: Permission denied/);
});

test("unzip writes nothing through a symlink of its own making", async () => {
  const script = `mkdir out in; ln -s ../out link; zip -qy a link; rm link; mkdir link; touch link/f; zip -q a link/f
    unzip -q a -d in; ls out; readlink in/link`;
  assert.equal((await run(script)).stdout, "../out\n");
});

test("tar names a compressor that is missing", async () => {
  const { stderr, exitCode } = await run("touch f; tar cJf a.tar.xz f");
  assert.match(stderr, /xz: Cannot exec: No such file or directory/);
  assert.equal(exitCode, 2);
});

test("a damaged byte anywhere in an archive is survived", async () => {
  const script = `mkdir d; seq 50 > d/f; ln -s f d/l; zip -qry a.zip d; gzip -c d/f > a.gz
    damage() { for ((at = 0; at < $(wc -c < $1); at++)); do
      cp $1 bad; printf '%x: ff' $at | xxd -r - bad; eval "$2" &>/dev/null
    done; }
    damage a.zip 'unzip -o bad -d out; unzip -v bad; zipinfo -m bad'; damage a.gz 'gzip -lvN bad'; echo survived`;
  assert.equal((await run(script)).stdout, "survived\n");
});

for (const script of [
  "gzip </dev/zero | zcat >/dev/null",
  "sha256sum /dev/zero",
  "od /dev/zero",
  "tar tif /dev/zero",
  `echo | hexdump -e '99999999999 ""' -e '/1 "%x"'`,
]) {
  test(`the call's time limit ends: ${script}`, async () => {
    assert.equal((await run(script, { timeoutMs: 200 })).exitCode, 124);
  });
}

for (const script of ["od -w100000000000", `hexdump -e '99999999999/1 "%x"'`]) {
  test(`the call's memory limit refuses: ${script}`, async () => {
    assert.equal((await run(`echo | ${script}`)).exitCode, 137);
  });
}
