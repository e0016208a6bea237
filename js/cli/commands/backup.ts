import { command } from "../command.js";
import { withExistingHome } from "../tenant.js";
import { QUIET_FLAG, withProgress, writeTo } from "../transfer.js";

export const backup = command({
  summary: "Copy the whole volume, with its snapshots and audit",
  operands: ["FILE"],
  details: ["The copy is a volume: read it with --volume FILE, or put it in a lost volume's place. - is stdout."],
  flags: QUIET_FLAG,
  run: (flags, [file = ""]) =>
    writeTo(file, flags, (path) =>
      withExistingHome(flags, {}, (home) => withProgress(flags, "Copying", (options) => home.backup(path, options))),
    ),
});
