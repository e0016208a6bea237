// AgentBay's SDK is only on PyPI. This keeps it in a virtual environment that is made once, and runs code beside it.
import { spawn, spawnSync } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { pinsOf, virtualEnvironment } from "../venv.mjs";
import { allowed, hostEnv, strays } from "./support.mjs";

const [REQUIREMENTS, DRIVER] = ["agentbay-requirements.txt", "agentbay_driver.py"].map((name) =>
  fileURLToPath(new URL(name, import.meta.url)),
);
const PIP_ARGUMENTS = ["--no-deps", "--only-binary=:all:", "--no-compile", "--requirement", REQUIREMENTS];
const venv = virtualEnvironment(`agentbay-sdk-${pinsOf(REQUIREMENTS)}`, PIP_ARGUMENTS, { env: hostEnv });

const probe = spawnSync("python3", ["-c", "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))"], {
  env: hostEnv,
});

/** For the `skip` option of a test. */
export const lacksPython = probe.status !== 0 && "there is no Python 3.11 or later with venv";

/** `run(code, variables)` gives the value of the code's last expression. Variables last until `close()`. */
export function startPython() {
  venv.install();
  const env = { AGENTBAY_LOG_LEVEL: "CRITICAL", AGENTBAY_LOG_FILE: join(venv.folder, "agentbay.log") };
  const child = spawn(venv.python, ["-I", "-W", "ignore", DRIVER], {
    cwd: venv.folder,
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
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
