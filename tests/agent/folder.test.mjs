import assert from "node:assert/strict";
import { mkdirSync, readFileSync, statSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { compileAgent, loadAgent } from "tenantbox";
import { open, sandboxError, scratchFolder } from "../support.mjs";

const AWKWARD = "`${process.exit(9)}` \\ \"'\u2028*/</script>\r\n";
const BINARY = Buffer.from([0x89, 0x50, 0, 0xff, 0xfe]);
const NEEDS_LINKS = { skip: process.platform === "win32" && "Windows lets only administrators make links" };

function folderWith(files) {
  const folder = scratchFolder();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

const fullAgent = () =>
  folderWith({
    "SOUL.md": `\uFEFF${AWKWARD}`,
    "AGENTS.md": Buffer.from("\uFEFFBe brief. é", "utf16le"),
    "skills/b/SKILL.md": "B",
    "skills/a/SKILL.md": "A",
    "skills/a/__proto__": "\uFEFFkept as it is",
    "skills/a/assets/logo.png": BINARY,
    "skills/a/.git/HEAD": "",
    "skills/README.md": "",
    "skills/drafts/notes.md": "",
  });

test("loadAgent reads the documents and the skills, which scripts then find at /agent", async (t) => {
  const agent = await loadAgent(pathToFileURL(fullAgent()));
  assert.deepEqual(agent, {
    soul: AWKWARD,
    agentsMd: "Be brief. é",
    skills: [
      { name: "a", files: { "SKILL.md": "A", ["__proto__"]: "\uFEFFkept as it is", "assets/logo.png": BINARY } },
      { name: "b", files: { "SKILL.md": "B" } },
    ],
  });
  const { session } = await open(t, { agent });
  assert.deepEqual(await session.readFileBytes("/agent/skills/a/assets/logo.png"), BINARY);
  assert.notEqual((await session.bash("echo > /agent/SOUL.md")).exitCode, 0);
});

test("each part of an agent may be missing", async () => {
  assert.deepEqual(await loadAgent(folderWith({ "AGENTS.md": "A" })), { agentsMd: "A", skills: [] });
  assert.deepEqual(await loadAgent(folderWith({})), { skills: [] });
});

test("a description is read however it is written", async (t) => {
  const cases = [
    ["---\nname: x\ndescription: Plain: text, C# too # comment\nlicense: MIT\n---\nBody", "Plain: text, C# too"],
    ["\uFEFF---\r\ndescription: Saved on Windows\r\n---\r\nBody", "Saved on Windows"],
    ["\n--- \ndescription: >-\n  Folded\n  # lines\n\n  here\nname: x\n...\n", "Folded # lines here"],
    ["---\ndescription: | # note\n  Literal\n  ---\n---\n", "Literal ---"],
    ["---\ndescription:\n  Starts on\n  the next line\n---\n", "Starts on the next line"],
    ["---\ndescription: 'It''s # quoted'\n---\n", "It's # quoted"],
    ['---\ndescription: "A \\"b\\"\\n\\u00e9\\\\\n  sp\\\n  lit" # note\n---\n', 'A "b" é\\ split'],
    ['---\ndescription: "Quick" notes\n---\n', '"Quick" notes'],
    ["---\nmetadata:\n  description: Nested\ndescription: Own\n---\n", "Own"],
    ["# Title\n\nThe first\nparagraph.\n\ndescription: no\n", "The first paragraph."],
  ];
  for (const [text, description] of cases) {
    const { session } = await open(t, { agent: await loadAgent(folderWith({ "skills/s/SKILL.md": text })) });
    assert.equal(session.systemPrompt.split("\n").at(-1), `- s (/agent/skills/s/SKILL.md): ${description}`);
  }
});

test("a fault names its file and its cure", async () => {
  for (const [files, message] of [
    [{ "package.json": "" }, /no SOUL\.md/],
    [{ "soul.md": "" }, /soul\.md.*Rename it to SOUL\.md/],
    [{ "skills/a/skill.md": "" }, /Rename it to SKILL\.md/],
    [{ "SOUL.md/x": "" }, /SOUL\.md must be a regular file/],
    [{ "SOUL.md": Buffer.from("caf\xe9", "latin1") }, /SOUL\.md.*Save it as UTF-8/],
    [{ "skills/a/SKILL.md": "---\ndescription: x\n" }, /SKILL\.md never ends/],
    [{ skills: "" }, /not a directory.*skills/],
  ]) {
    await assert.rejects(loadAgent(folderWith(files)), sandboxError("INVALID_ARGUMENT", message));
  }
  await assert.rejects(loadAgent(join(scratchFolder(), "absent")), sandboxError("NOT_FOUND", /absent/));
  await assert.rejects(loadAgent(), sandboxError("INVALID_ARGUMENT", /dir/));
  const heavy = folderWith({ "skills/a/SKILL.md": "", "skills/a/big": "" });
  truncateSync(join(heavy, "skills/a/big"), 65 * 2 ** 20);
  await assert.rejects(loadAgent(heavy), sandboxError("TOO_LARGE", /big/));
});

test("a skill may be a link, but may hold none that leads out or in a circle", NEEDS_LINKS, async () => {
  const elsewhere = folderWith({ "skill/SKILL.md": "A" });
  const linked = (target, path) => {
    const folder = folderWith({ ".env": "", "skills/shared.md": "shared", "skills/own/SKILL.md": "" });
    symlinkSync(target, join(folder, path));
    return loadAgent(folder);
  };
  assert.equal((await linked(join(elsewhere, "skill"), "skills/a")).skills[0].files["SKILL.md"], "A");
  assert.equal((await linked("../shared.md", "skills/own/x")).skills[0].files.x, "shared");
  await assert.rejects(linked("../../.env", "skills/own/x"), sandboxError("INVALID_ARGUMENT", /leads out/));
  await assert.rejects(linked("..", "skills/own/x"), sandboxError("INVALID_ARGUMENT", /holds it/));
});

test("the compiled module holds what loadAgent gives, in the format that its name asks for", async (t) => {
  const dir = fullAgent();
  const agent = await loadAgent(dir);
  const out = folderWith({ "esm/package.json": '{ "type": "module" }', "cjs/package.json": "{}" });
  for (const name of ["new/agent.mjs", "agent.cjs", "esm/deep/agent.js", "cjs/agent.js"]) {
    await compileAgent({ dir, outFile: join(out, name) });
    const module = await import(pathToFileURL(join(out, name)));
    assert.deepEqual([module.default, module.agent], [agent, agent], name);
  }
  const { session } = await open(t, { agent: createRequire(import.meta.url)(join(out, "agent.cjs")) });
  assert.equal(await session.readFile("/agent/SOUL.md"), AWKWARD);
  assert.match(readFileSync(join(out, "agent.cjs"), "utf8"), /Be brief\. é/);
});

test("compileAgent leaves its file alone if nothing changed, or if it fails", async () => {
  const [dir, outFile] = [fullAgent(), join(scratchFolder(), "agent.ts")];
  await compileAgent({ dir, outFile });
  const { ino } = statSync(outFile);
  await compileAgent({ dir, outFile });
  await assert.rejects(compileAgent({ dir: join(dir, "absent"), outFile }), sandboxError("NOT_FOUND"));
  assert.equal(statSync(outFile).ino, ino);
  await assert.rejects(compileAgent({ dir, outFile: join(dir, "SOUL.md") }), sandboxError("INVALID_ARGUMENT", /\.mjs/));
  await assert.rejects(compileAgent({ dir, out: outFile }), sandboxError("INVALID_ARGUMENT", /Unknown option out/));
});
