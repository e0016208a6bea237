// Python's virtual environments, for the tests that need a package from PyPI. Each is made once and kept.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** For an environment's name, so that other pins get another folder. */
export function pinsOf(requirementsFile) {
  return createHash("sha256").update(readFileSync(requirementsFile)).digest("hex").slice(0, 12);
}

/** `install()` gives `pipArguments` to `pip install`, unless that has been done under this `name`. */
export function virtualEnvironment(name, pipArguments, { basePython = "python3", env = process.env } = {}) {
  const folder = join(env.HOME ?? homedir(), ".cache", "tenantbox", name);
  const [python, receipt] = [join(folder, "bin", "python"), join(folder, "installed")];

  function install() {
    if (existsSync(receipt) && existsSync(python)) return;
    execFileSync(basePython, ["-m", "venv", "--clear", folder], { env });
    execFileSync(python, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", ...pipArguments], { env });
    writeFileSync(receipt, "");
  }

  return { folder, python, install };
}
