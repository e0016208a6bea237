// The pinned bfcl-eval, in a virtual environment that is made once and kept.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { LOCAL } from "../providers/support.mjs";
import { virtualEnvironment } from "../venv.mjs";

const PACKAGES = ["bfcl-eval==2026.3.23", "mpmath==1.3.0"];
/** The system's, which a sandbox of the local provider can see. */
const SYSTEM_PYTHON = "/usr/bin/python3";

const NAME = PACKAGES.join("-").replaceAll("==", "-");

export const venv = virtualEnvironment(NAME, ["--no-deps", ...PACKAGES], { basePython: SYSTEM_PYTHON });
export const skip = LOCAL.skip || (!existsSync(SYSTEM_PYTHON) && `there is no ${SYSTEM_PYTHON}`);

export function publishedAnswers(taskIds) {
  return JSON.parse(execFileSync(venv.python, [fileURLToPath(new URL("answers.py", import.meta.url)), ...taskIds]));
}
