// AgentBay's SDK is only on PyPI. This keeps it in a virtual environment that is made once, and runs code beside it.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { allowed, hostEnv, strays } from "./support.mjs";

const [REQUIREMENTS, DRIVER] = ["agentbay-requirements.txt", "agentbay_driver.py"].map((name) =>
  fileURLToPath(new URL(name, import.meta.url)),
);
const PINS = createHash("sha256").update(readFileSync(REQUIREMENTS)).digest("hex").slice(0, 12);
const VENV = join(hostEnv.HOME ?? homedir(), ".cache", "tenantbox", `agentbay-sdk-${PINS}`);
const PYTHON = join(VENV, "bin", "python");

const probe = spawnSync("python3", ["-c", "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))"], {
  env: hostEnv,
});

/** For the `skip` option of a test. */
export const lacksPython = probe.status !== 0 && "there is no Python 3.11 or later with venv";

function install() {
  const receipt = join(VENV, "installed");
  if (existsSync(receipt) && existsSync(PYTHON)) return;
  execFileSync("python3", ["-m", "venv", "--clear", VENV], { env: hostEnv });
  const flags = ["--quiet", "--no-deps", "--only-binary=:all:", "--no-compile", "--disable-pip-version-check"];
  execFileSync(PYTHON, ["-m", "pip", "install", ...flags, "--requirement", REQUIREMENTS], { env: hostEnv });
  writeFileSync(receipt, "");
}

/** `run(code, variables)` gives the value of the code's last expression. Variables last until `close()`. */
export function startPython() {
  install();
  const env = { AGENTBAY_LOG_LEVEL: "CRITICAL", AGENTBAY_LOG_FILE: join(VENV, "agentbay.log") };
  const child = spawn(PYTHON, ["-I", "-W", "ignore", DRIVER], { cwd: VENV, env, stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();

  async function run(code, variables = {}) {
    child.stdin.write(`${JSON.stringify({ code, variables, allowed: [...allowed] })}\n`);
    const { value: line, done } = await answers.next();
    if (done) throw new Error("Python has ended");
    const answer = JSON.parse(line);
    strays.push(...answer.strays);
    if (answer.error) throw new Error(answer.error);
    return answer.value;
  }

  return { run, close: () => child.kill() };
}
