import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, run, sandboxError, scratchFolder } from "../support.mjs";

const MARKER = "***REDACTED***";
const SECRET = "s3cr3t-välue";
const sandbox = { secrets: [undefined, "", SECRET], env: { KEY: SECRET } };
const workspaceFiles = { config: `key=${SECRET}\nport=1\n` };

test("a secret is hidden in all that a session returns, and stays whole inside", async (t) => {
  const { home, session } = await open(t, { sandbox, workspaceFiles });
  const result = await session.bash(`cat config; echo $KEY >&2; echo \${#KEY}; > "${SECRET}.txt"`);
  assert.deepEqual([result.stdout, result.stderr], [`key=${MARKER}\nport=1\n12\n`, `${MARKER}\n`]);
  const returned = [
    result.changes,
    await session.readFile("config"),
    String(await session.readFileBytes("config")),
    await session.listFiles(),
    await session.readFile(`no/${SECRET}`).catch((error) => error.message),
    (await session.bash("mkdir $KEY; > $KEY/.env; cat $KEY/.env")).blocked,
    await session.tools.readFile.execute({ path: "config" }),
    await home.audit.list(),
  ];
  for (const text of returned.map((value) => JSON.stringify(value))) {
    assert.ok(text.includes(MARKER) && !text.includes(SECRET), text);
  }
  assert.equal(await home.volume.readFile("config"), workspaceFiles.config);
});

test("the host's env is not written to the volume", async (t) => {
  const dataDir = scratchFolder();
  const { home, session } = await open(t, { dataDir, sandbox });
  await session.bash(`export OTHER=1; echo ${SECRET}`);
  await home.close();
  for (const name of readdirSync(join(dataDir, "tenants"))) {
    assert.ok(!readFileSync(join(dataDir, "tenants", name)).includes(SECRET));
  }
});

test("a secret that is written a byte at a time is hidden in the chunks", async () => {
  const chunks = [];
  const writes = [...Buffer.from(`s3<${SECRET}>s3`)].map((byte) => `printf '\\x${byte.toString(16)}'; sleep 0.002`);
  const { stdout } = await run(writes.join("\n"), { sandbox, onOutput: ({ text }) => chunks.push(text) });
  assert.equal(stdout, `s3<${MARKER}>s3`);
  assert.equal(chunks.join(""), stdout);
});

test("the cut at outputBytes shows no part of a secret", async () => {
  const { stdout } = await run("echo abc$KEY", { sandbox: { ...sandbox, limits: { outputBytes: 8 } } });
  assert.equal(stdout, "abc***RE");
});

test("however the output is split, exactly the secrets are hidden", async (t) => {
  const secrets = ["abab", "bc", "cab", "aabbc"];
  const { session } = await open(t, { sandbox: { secrets } });
  let seed = 7;
  const below = (bound) => {
    seed = (seed * 48271) % 2147483647;
    return seed % bound;
  };
  for (let round = 0; round < 200; round++) {
    const pieces = Array.from({ length: 8 }, () =>
      Array.from({ length: 1 + below(4) }, () => "abc"[below(3)]).join(""),
    );
    const text = pieces.join("");
    let [expected, hiddenTo] = ["", 0];
    for (let index = 0; index < text.length; index++) {
      const length = Math.max(0, ...secrets.filter((one) => text.startsWith(one, index)).map((one) => one.length));
      if (index >= hiddenTo) expected += length > 0 ? MARKER : text[index];
      hiddenTo = Math.max(hiddenTo, index + length);
    }
    assert.equal(
      (await session.bash(pieces.map((piece) => `printf ${piece}`).join(";"))).stdout,
      expected,
      `${pieces}`,
    );
  }
});

test("a write that would replace a secret with the marker is refused", async (t) => {
  const { home, session } = await open(t, { sandbox, workspaceFiles });
  const edited = (await session.readFile("config")).replace("port=1", "port=2");
  await assert.rejects(session.writeFile("config", edited), sandboxError("BLOCKED", /secret/));
  assert.equal((await session.bash(`cat > config <<'EOF'\n${edited}EOF`)).blocked.category, "credential");
  assert.equal(await home.volume.readFile("config"), workspaceFiles.config);

  await session.writeFile("notes", edited);
  await session.bash("sed -i s/port=1/port=2/ config");
  assert.equal(await home.volume.readFile("config"), `key=${SECRET}\nport=2\n`);
  await session.writeFile("config", "emptied on purpose");
});
