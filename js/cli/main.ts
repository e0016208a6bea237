#!/usr/bin/env node
// The `tenantbox` program. It finds the command, runs it, and turns however that ends into an exit code.
import { messageOf } from "../error.js";
import { SandboxError } from "../index.js";
import { type COMMON_FLAGS, commandOf, flagsOf, type Group, resolve } from "./command.js";
import { audit } from "./commands/audit.js";
import { backup } from "./commands/backup.js";
import { deleteCommand } from "./commands/delete.js";
import { doctor } from "./commands/doctor.js";
import { exportCommand } from "./commands/export.js";
import { importCommand } from "./commands/import.js";
import { mcp } from "./commands/mcp.js";
import { run } from "./commands/run.js";
import { serve } from "./commands/serve.js";
import { shell } from "./commands/shell.js";
import { snapshot } from "./commands/snapshot.js";
import { undo } from "./commands/undo.js";
import { type Flags, hasFlag, UsageError } from "./flags.js";
import { helpFor } from "./help.js";
import { Interruption, watchForInterruption } from "./interruption.js";
import { print, printJson, warn } from "./output.js";
import { VERSION } from "./version.js";

const TENANTBOX: Group = {
  summary: "A bash sandbox with a durable home for each tenant",
  commands: {
    run,
    shell,
    mcp,
    serve,
    audit,
    undo,
    snapshot,
    import: importCommand,
    export: exportCommand,
    backup,
    delete: deleteCommand,
    doctor,
  },
};

/** The library's messages name its own options. */
const FLAG_OF_OPTION = {
  "sandbox.limits.volumeBytes": "--quota",
  "sandbox.allowedHosts": "--allow-host",
  "sandbox.allowedMethods": "--allow-method",
  "Set from": "Set --from",
  "Check from": "Check --from",
  tenantId: "--tenant",
  dataDir: "--data-dir",
  volumePath: "--volume",
};

async function main(words: string[]): Promise<number> {
  watchForInterruption();
  const { path, target, rest } = resolve(TENANTBOX, words[0] === "help" ? [...words.slice(1), "--help"] : words);
  const has = (name: keyof typeof COMMON_FLAGS) => hasFlag(rest, name, flagsOf(target));
  try {
    if (has("help")) await print(helpFor(path, target));
    else if (has("version")) await (has("json") ? printJson({ version: VERSION }) : print(`${VERSION}\n`));
    else return (await commandOf(target, rest).run(rest)) ?? 0;
    return 0;
  } catch (thrown) {
    return thrown instanceof Interruption ? thrown.exitCode : report(thrown, path, flagsOf(target), has("json"));
  }
}

function report(thrown: unknown, path: string[], flags: Flags, asJson: boolean): number {
  const isUsage = thrown instanceof UsageError;
  const message = Object.entries(FLAG_OF_OPTION)
    .filter(([, flag]) => Object.keys(flags).some((name) => flag.endsWith(`--${name}`)))
    .reduce((text, [option, flag]) => text.replaceAll(option, flag), messageOf(thrown));
  const code = isUsage ? "USAGE" : thrown instanceof SandboxError ? thrown.code : "FAILED";
  warn(isUsage ? `${message} See "${["tenantbox", ...path].join(" ")} --help".` : message);
  if (asJson) printJson({ error: { code, message } }).catch(() => {});
  return isUsage ? 2 : 1;
}

main(process.argv.slice(2)).then((exitCode) => {
  process.exitCode = exitCode;
});
