import { backupTenant } from "../../index.js";
import { command } from "../command.js";
import { checkExists, locate } from "../tenant.js";
import { QUIET_FLAG, withProgress, writeTo } from "../transfer.js";

export const backup = command({
  summary: "Copy the whole volume, with its snapshots and audit",
  operands: ["FILE"],
  details: [
    "It takes no lock, so it works while a server has the tenant open.",
    "The copy is a volume: read it with --volume FILE, or put it in a lost volume's place. - is stdout.",
  ],
  flags: QUIET_FLAG,
  run: (flags, [file = ""]) =>
    writeTo(file, flags, async (path) => {
      await checkExists(flags);
      return withProgress(flags, "Copying", (options) => backupTenant(locate(flags), path, options));
    }),
});
