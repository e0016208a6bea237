// Help, and what the program does with a command line that is wrong.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, ROOT } from "../support.mjs";
import { newCli, printed } from "./support.mjs";

test("every command has a help, and the manual has its flags", async () => {
  const cli = newCli();
  async function check(...path) {
    const pages = path[0] === "serve" ? ["cli", "server"] : ["cli"];
    const manual = pages.map((page) => readFileSync(join(ROOT, `docs/${page}.md`), "utf8")).join("");
    const { stdout, stderr, exitCode } = await cli(...path, "--help");
    assert.deepEqual([stderr, exitCode], ["", 0]);
    assert.ok(stdout.includes(`Usage: ${["tenantbox", ...path].join(" ")} `));
    for (const [, flag] of stdout.matchAll(/^ {2}(?:-\w,| {3}) (--[\w-]+)/gm)) assert.ok(manual.includes(flag), flag);
    const commands = /^Commands:\n(.+?)\n\n/ms.exec(stdout)?.[1].match(/(?<=^ {2})\w+/gm) ?? [];
    for (const name of commands) await check(...path, name);
    return commands;
  }
  assert.equal((await check()).join(" "), "run shell mcp serve audit undo snapshot import export backup delete doctor");
  assert.deepEqual(readdirSync(cli.cwd), []);
});

test("a help leaves out the common flags that its command refuses", async () => {
  const cli = newCli();
  const listed = async (name) => (await cli(name, "--help")).stdout.match(/--(tenant|data-dir|volume) [A-Z]/g) ?? [];
  assert.deepEqual([await listed("serve"), await listed("doctor")], [["--data-dir D"], []]);
  assert.equal((await listed("run")).length, 3);
});

test("--version is the package's", async () => {
  const [cli, { version }] = [newCli(), JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"))];
  assert.deepEqual(await cli("--version"), printed(`${version}\n`));
  assert.deepEqual(await cli.json("--version"), { version });
});

const MISTAKES = [
  ["", /command is missing/],
  ["runn x", /Unknown command "runn"/],
  ["constructor", /Unknown command/],
  ["snapshot lsit", /Unknown command "lsit"/],
  ["--tenat a run x", /Unknown flag --tenat/],
  ["run true --force", /Unknown flag --force/],
  ["audit verify --limit 1", /Unknown flag --limit/],
  ["run", /SCRIPT is missing/],
  ["export a b", /"b" is one argument too many/],
  ["run true --tenant --json", /--tenant needs a value/],
  ["run true --tenant a --tenant b", /twice/],
  ["run true --python=no", /takes no value/],
  ["run true --timeout soon", /--timeout must be/],
  ["run true --env UNSET", /--env must be/],
  ["run true --allow-host https://example.com/x", /--allow-host/],
  ["audit --since yesterday", /--since must be/],
  ["undo last", /SEQ must be/],
  ["delete --yes", /--tenant/],
  ["delete --tenant acme", /--yes/],
];

for (const [line, message] of MISTAKES) {
  test(`"tenantbox ${line}" is refused with exit 2`, async () => {
    const cli = newCli();
    const { stderr, exitCode } = await cli(...line.split(" ").filter(Boolean));
    assert.match(stderr, message);
    assert.deepEqual([exitCode, readdirSync(cli.cwd)], [2, []]);
  });
}

test("a mistyped tenant is not created by a command that only reads it", async () => {
  const cli = newCli();
  for (const line of ["audit", "audit follow", "snapshot list", "undo 1", "export a", "backup a", "delete -y"]) {
    const { stderr, exitCode } = await cli(...line.split(" "), "--tenant", "amce");
    assert.match(stderr, /no tenant "amce"/);
    assert.deepEqual([exitCode, readdirSync(cli.cwd)], [1, []]);
  }
});

test("with --json, an error is JSON too", async (t) => {
  const cli = newCli();
  await open(t, { dataDir: cli.dataDir, tenantId: "acme" });
  assert.equal((await cli.json("run", "true")).error.code, "VOLUME_LOCKED");
  assert.equal((await cli.json("run")).error.code, "USAGE");
});
