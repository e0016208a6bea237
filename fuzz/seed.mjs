// Fills corpus/ from the differential cases. They run in a sandbox where the fuzzed commands only note their input.
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { defineCommand } from "tenantbox";
import { readCases, topics } from "../tests/gnu/cases.mjs";
import { run } from "../tests/support.mjs";

const LONGEST_TEXT = 120;
/** Indexes in the regex target's list. */
const SYNTAXES = { "-G": 2, "-E": 3, "-F": 7, "-P": 8 };
const UTF8_FLAG = 1;

function save(target, ...fields) {
  const folder = new URL(`corpus/${target}/`, import.meta.url);
  const seed = fields.join("\0");
  mkdirSync(folder, { recursive: true });
  writeFileSync(new URL(createHash("sha1").update(seed).digest("hex"), folder), seed);
}

const shorten = (text) => text.slice(0, LONGEST_TEXT);

function saveRegexes(args, text) {
  const syntax =
    SYNTAXES[
      args
        .map((arg) => arg.match(/^-\w*?([EFP])/))
        .find(Boolean)?.[1]
        .padStart(2, "-") ?? "-G"
    ];
  const pattern = args.find((arg) => !arg.startsWith("-")) ?? "";
  save("regex", String.fromCharCode(syntax, UTF8_FLAG) + pattern, shorten(text));
}

const savers = {
  awk: (args, file, stdin) => save("awk", shorten(file), shorten(stdin), ...args),
  sed: (args, file, stdin) => save("sed", shorten(file), shorten(stdin), ...args),
  grep: (args, file, stdin) => saveRegexes(args, stdin || file),
  patch: (args, file, stdin) => save("patch", file, stdin, ...args),
};

const customCommands = Object.entries(savers).map(([name, saveSeed]) =>
  defineCommand(name, async (args, { fs, cwd, stdin }) => {
    const input = await stdin.text();
    saveSeed(args, await fs.readFile(`${cwd}/f`).catch(() => ""), input);
    return { stdout: input };
  }),
);

for (const topic of topics()) {
  for (const { script } of readCases(topic)) {
    if (/^(shell|tasks)-/.test(topic)) {
      for (const piece of [script, ...script.split("\n")]) save("shell", piece);
    }
    for (const [, expression] of script.matchAll(/\(\((.*?)\)\)(?!\))/g)) save("arithmetic", expression);
    // The cases for patch make their input with the other three.
    const noting = customCommands.filter(({ name }) => topic !== "patch" || name === "patch");
    if (noting.some(({ name }) => script.includes(name))) await run(script, { sandbox: { customCommands: noting } });
  }
}
