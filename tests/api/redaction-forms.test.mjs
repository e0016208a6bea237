// Encoded secrets, and keys that are known by their shape. Every key here is made up.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { test } from "node:test";
import { open, run, sandboxError } from "../support.mjs";

const MARKER = "***REDACTED***";
const SECRET = 'p@ss/wörd "7Qx?>>?~ 9zL+0123456789abcdefghij';
const sandbox = { secrets: [SECRET], env: { S: SECRET } };

/** What `text` looks like printed whole, and printed a byte at a time. */
async function shown(text, options) {
  const bytewise = 'LC_ALL=C; while IFS= read -rN1 byte; do printf %s "$byte"; done';
  const [whole, split] = await Promise.all(["cat", bytewise].map((script) => run(script, { ...options, stdin: text })));
  assert.equal(split.stdout, whole.stdout);
  return whole.stdout;
}

test("a secret is hidden when it is URL-encoded or JSON-escaped", async () => {
  const forms = [
    encodeURIComponent(SECRET),
    encodeURI(SECRET),
    new URLSearchParams({ "": SECRET }).toString().slice(1),
    JSON.stringify(SECRET).slice(1, -1),
    Buffer.from(SECRET).toString("base64url"),
  ];
  for (const form of forms) assert.equal(await shown(`<${form}>`, { sandbox }), `<${MARKER}>`);
  const { stdout } = await run("jq -nac '{s: env.S}'; jq -nr 'env.S | @uri, @base64'", { sandbox });
  assert.equal(stdout, `{"s":"${MARKER}"}\n${MARKER}\n${MARKER}\n`);
});

test("a secret is hidden in base64 at every alignment and line width", async () => {
  for (const before of ["", "a", "ab", "abc"]) {
    for (const width of [0, 7, 64, 76]) {
      const encoded = (
        await run(`printf '${before}%s tail' "$S" | base64 -w ${width}`, { sandbox: { env: sandbox.env } })
      ).stdout;
      const [start, end, ...more] = (await shown(encoded, { sandbox }))
        .split(MARKER)
        .map((text) => text.replace(/\n/g, ""));
      assert.deepEqual(more, []);
      assert.ok(start.length <= 4 && end.length <= 11, `${start} ${end}`);
    }
  }
});

test("a secret is hidden in hex, whatever the layout", async () => {
  const { stdout } = await run('for dump in "xxd -p" "xxd -p -u" "od -An -tx1"; do printf %s "$S" | $dump; done', {
    sandbox,
  });
  assert.equal(stdout, `${MARKER}\n${MARKER}\n ${MARKER}\n`);
});

test("well-known keys are hidden with no configuration", async () => {
  const body = (length) => "aB3dE5gH7jK9".repeat(9).slice(0, length);
  const keys = [
    `sk-${body(48)}`,
    `sk-proj-${body(40)}_-${body(40)}`,
    `sk-ant-api03-${body(90)}`,
    `ghp_${body(36)}`,
    `github_pat_${body(22)}_${body(59)}`,
    `AKIA${body(16).toUpperCase()}`,
    `xoxb-${"1".repeat(12)}-${body(24)}`,
  ];
  for (const key of keys) assert.equal(await shown(`key="${key}" \\n${key}`), `key="${MARKER}" \\n${MARKER}`);
  assert.equal(await shown(`aws_secret_access_key = ${body(40)}\n`), `aws_secret_access_key = ${MARKER}\n`);
});

test("the body of a private key is hidden, and a public key is not", async () => {
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  const pem = privateKey.export({ type: "pkcs8", format: "pem" });
  const [opening, , closing] = pem.split("\n");
  assert.equal(await shown(`${pem}after`), `${opening}\n${MARKER}\n${closing}\nafter`);
  assert.equal(await shown(JSON.stringify(pem)), `"${opening}${MARKER}${closing}\\n"`);
  const quoted = JSON.stringify(`"${opening} ${pem.split("\n")[1]}"`);
  assert.equal(JSON.parse(await shown(quoted)), `"${opening} ${MARKER}"`);
  const open = publicKey.export({ type: "spki", format: "pem" });
  assert.equal(await shown(open), open);
});

test("text that only resembles a key is left alone", async () => {
  const text = `sk-learn-is-a-library-for-learning ASIA ghp_short task-${"a".repeat(30)}
    if (line === "-----BEGIN PRIVATE KEY-----") return; aws_secret_access_key = $FROM_ELSEWHERE\n`;
  assert.equal((await run("cat", { sandbox, stdin: text })).stdout, text);
});

test("a key that is known by its shape stays in the file, and is not lost to a rewrite", async (t) => {
  const config = `token: ghp_${"a1".repeat(18)}\n`;
  const { home, session } = await open(t, { workspaceFiles: { "config.yml": config } });
  const seen = await session.readFile("config.yml");
  assert.equal(seen, `token: ${MARKER}\n`);
  await assert.rejects(session.writeFile("config.yml", `${seen}more: 1\n`), sandboxError("BLOCKED"));
  assert.equal(String(await home.volume.readFile("config.yml")), config);
});

test("a line of ordinary text is streamed whole, before the next one", async () => {
  const chunks = [];
  const lastLetters = [..."abcdefghijklmnopqrstuvwxyz0123456789"];
  const script = `for end in ${lastLetters.join(" ")}; do echo "step $end"; echo . >&2; done`;
  await run(script, { sandbox, onOutput: ({ stream, text }) => stream === "stdout" && chunks.push(text) });
  assert.deepEqual(
    chunks,
    lastLetters.map((end) => `step ${end}\n`),
  );
});
