import { readFile } from "node:fs/promises";
import { text as textOf } from "node:stream/consumers";
import { quote } from "../../shell.js";
import { command } from "../command.js";
import { single, UsageError } from "../flags.js";
import { text } from "../formats.js";
import { chunksOfStdin } from "../input.js";
import { interrupted } from "../interruption.js";
import { newSessionId, SANDBOX_FLAGS, STREAMED_OUTPUT_BYTES, sandboxOf } from "../sandbox.js";
import { runScript } from "../script.js";
import { withHome } from "../tenant.js";

export const run = command({
  summary: "Run a script in the tenant's sandbox",
  operands: ["[SCRIPT]", "[ARGUMENT...]"],
  details: [
    "One argument is a script. Several are a command and its arguments: put -- before them.",
    "It reads this program's stdin, and its exit code is this program's: 124 if it timed out, 126 if it was blocked.",
    "",
    "  tenantbox run --tenant acme 'grep -c error *.log'",
    "  tenantbox run --tenant acme -- tee -a notes.md < today.md",
  ],
  flags: {
    file: { ...single(text("FILE"), "Read the script from this file of yours, or from stdin for -"), short: "f" },
    cwd: single(text("DIR"), "Start in this folder of the sandbox"),
    ...SANDBOX_FLAGS,
  },
  async run(flags, operands) {
    const script = await readScript(flags.file, operands);
    const stdin = process.stdin.isTTY || flags.file === "-" ? undefined : chunksOfStdin();
    try {
      return await withHome(flags, sandboxOf(flags, STREAMED_OUTPUT_BYTES), async (home) => {
        const session = await home.openSession(flags.session ?? newSessionId("run"));
        const options = { stdin, cwd: flags.cwd, json: flags.json, signal: interrupted };
        return (await runScript(session, script, options)).exitCode;
      });
    } finally {
      // The script may have ended before its input did.
      process.stdin.destroy();
    }
  },
});

async function readScript(file: string | undefined, operands: string[]): Promise<string> {
  if (file !== undefined && operands.length > 0) throw new UsageError("Give a script or --file, not both.");
  if (file !== undefined) return file === "-" ? textOf(chunksOfStdin()) : readFile(file, "utf8");
  if (operands.length === 0) throw new UsageError("SCRIPT is missing.");
  return (operands.length === 1 ? operands : operands.map(quoteIfNeeded)).join(" ");
}

function quoteIfNeeded(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : quote(word);
}
