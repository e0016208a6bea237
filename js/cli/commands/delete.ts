import { createInterface } from "node:readline";
import { deleteTenant } from "../../index.js";
import { command } from "../command.js";
import { toggle, UsageError } from "../flags.js";
import { interrupted } from "../interruption.js";
import { printResult, visible, warn } from "../output.js";
import { locate, noSuchTenant } from "../tenant.js";

export const deleteCommand = command({
  summary: "Delete the tenant: its files, snapshots and audit",
  details: ["It cannot be undone. The tenant must be named by a flag, and no process may have it open."],
  flags: { yes: { ...toggle("Do not ask first"), short: "y" } },
  async run(flags) {
    const name = flags.volume ?? flags.tenant;
    if (name === undefined) throw new UsageError("Name the tenant to delete with --tenant.");
    if (!flags.yes && !(await confirm(`Delete "${visible(name)}" for good, with its snapshots and audit?`))) {
      warn("Nothing was deleted.");
      return 1;
    }
    if (!(await deleteTenant(locate(flags)))) throw noSuchTenant(flags);
    return printResult(flags, { deleted: name }, `Deleted ${visible(name)}.\n`);
  },
});

async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) throw new UsageError("There is no terminal to ask on. Add --yes.");
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin, signal: interrupted });
  const { value: answer = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  interrupted.throwIfAborted();
  return /^y(es)?$/i.test(answer.trim());
}
