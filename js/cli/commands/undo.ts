import { command } from "../command.js";
import { parseAs, toggle } from "../flags.js";
import { count } from "../formats.js";
import { formatChanges, printDiff, printResult } from "../output.js";
import { withExistingHome } from "../tenant.js";

export const undo = command({
  summary: "Take back what one call or import did to the files",
  operands: ["SEQ"],
  details: [
    'SEQ is the number of its record in "tenantbox audit list". It is refused if those files have changed since.',
  ],
  flags: { "dry-run": toggle("Show the call's diff, and change nothing") },
  run(flags, [number = ""]) {
    const seq = parseAs(count("SEQ"), number, "SEQ");
    return withExistingHome(flags, {}, async (home) => {
      if (flags["dry-run"]) return printDiff(flags, await home.diffCall(seq));
      const undone = await home.undo(seq);
      await printResult(flags, undone, formatChanges(undone.changes) || "That call changed no files.\n");
    });
  },
});
