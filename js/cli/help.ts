// The text of `--help`, made from the definitions of the commands.
import { COMMON_FLAGS, type Command, type Group } from "./command.js";
import type { Flags } from "./flags.js";
import { table } from "./output.js";

export function helpFor(path: string[], target: Command | Group): string {
  const name = ["tenantbox", ...path].join(" ");
  const paragraphs = "run" in target ? aboutCommand(name, target) : aboutGroup(name, target);
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

function aboutCommand(name: string, { summary, details = [], refuses = [], operands, flags }: Command): string[] {
  const common = Object.entries(COMMON_FLAGS).filter(([flag]) => !refuses.some((refused) => refused === flag));
  return [
    `${summary}.`,
    ["Usage:", name, "[FLAGS]", ...operands].join(" "),
    details.join("\n"),
    section("Flags", flagRows(flags)),
    section("Common flags", flagRows(Object.fromEntries(common))),
  ];
}

function aboutGroup(name: string, { summary, details = [], commands, fallback }: Group): string[] {
  const rows = Object.entries(commands).map(([word, one]) => [
    [word, ...("run" in one ? one.operands : [Object.keys(one.commands).join("|")])].join(" "),
    one === fallback ? `${one.summary} (the default)` : one.summary,
  ]);
  return [
    `${summary}.`,
    `Usage: ${name} ${fallback ? "[COMMAND]" : "COMMAND"} [FLAGS]`,
    details.join("\n"),
    section("Commands", rows),
    section("Common flags", flagRows(COMMON_FLAGS)),
    `"${name} COMMAND --help" says more.`,
  ];
}

function flagRows(flags: Flags): string[][] {
  return Object.entries(flags).map(([name, { short, placeholder, help }]) => [
    `${short ? `-${short},` : "   "} --${name} ${placeholder ?? ""}`.trimEnd(),
    help,
  ]);
}

function section(title: string, rows: string[][]): string {
  return rows.length === 0 ? "" : `${title}:\n${table(rows.map((row) => ["", ...row])).trimEnd()}`;
}
