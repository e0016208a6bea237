// The pinned bfcl-eval, in a virtual environment that is made once and kept.
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { LOCAL } from "../providers/support.mjs";

const PACKAGES = ["bfcl-eval==2026.3.23", "mpmath==1.3.0"];
/** The system's, which a sandbox of the local provider can see. */
const SYSTEM_PYTHON = "/usr/bin/python3";

export const VENV = join(homedir(), ".cache", "tenantbox", PACKAGES.join("-").replaceAll("==", "-"));
export const PYTHON = join(VENV, "bin", "python");
export const skip = LOCAL.skip || (!existsSync(SYSTEM_PYTHON) && `there is no ${SYSTEM_PYTHON}`);

export function installBfcl() {
  const receipt = join(VENV, "installed");
  if (existsSync(receipt)) return;
  execFileSync(SYSTEM_PYTHON, ["-m", "venv", "--clear", VENV]);
  execFileSync(PYTHON, ["-m", "pip", "install", "--quiet", "--no-deps", ...PACKAGES]);
  writeFileSync(receipt, "");
}

export function publishedAnswers(taskIds) {
  return JSON.parse(execFileSync(PYTHON, [fileURLToPath(new URL("answers.py", import.meta.url)), ...taskIds]));
}
