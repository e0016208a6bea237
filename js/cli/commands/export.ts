import { command } from "../command.js";
import { toggle } from "../flags.js";
import { withExistingHome } from "../tenant.js";
import { QUIET_FLAG, SELECTION_FLAGS, withProgress, writeTo } from "../transfer.js";

export const exportCommand = command({
  summary: "Write /workspace to a tar archive",
  operands: ["FILE"],
  details: ["A name that ends in .gz or .tgz is compressed, and - is stdout. Nothing is redacted or left out."],
  flags: { gzip: { ...toggle("Compress it, whatever its name"), short: "z" }, ...SELECTION_FLAGS, ...QUIET_FLAG },
  run(flags, [file = ""]) {
    const chosen = { from: flags.from, exclude: flags.exclude, gzip: flags.gzip || undefined };
    return writeTo(file, flags, (path) =>
      withExistingHome(flags, {}, (home) =>
        withProgress(flags, "Exporting", (options) => home.exportTar(path, { ...options, ...chosen })),
      ),
    );
  },
});
