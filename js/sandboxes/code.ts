// The `code` sandbox: runs a program in JavaScript or Python.
import type { BashResult, Session } from "../../index.js";
import { invalid, SandboxError } from "../error.js";
import { allowedTimeout } from "../shell.js";
import { settingOf, shownOutput } from "../tools.js";
import { type Kind, operation } from "./kind.js";

/** The `virtual` provider has both by these names, as an image does. */
const INTERPRETERS = new Map([
  ["javascript", "node"],
  ["js", "node"],
  ["python", "python3"],
  ["py", "python3"],
]);
const COMMAND_NOT_FOUND = 127;

export const code: Kind = {
  prefers: { javascript: true, python: true },
  create: ({ session }) => ({ operations: { run_code: runCode(session) } }),
};

function runCode(session: Session) {
  const setting = settingOf(session);
  const { timeoutMs, maxTimeoutMs } = setting.limits;
  const seconds = `Seconds to allow. Default ${timeoutMs / 1000}, at most ${maxTimeoutMs / 1000}.`;
  return operation({
    method: "runCode",
    description:
      "Run a program in JavaScript (Node.js) or Python, and get its stdout, stderr and exit code. Print what you " +
      "want to see. Each run is a new process: variables are not kept, but files in /workspace are.",
    input: {
      language: { type: "string", description: '"javascript" or "python".' },
      code: { type: "string", description: "The whole program." },
      timeout: { type: "number", minimum: 0, description: seconds },
    },
    required: ["language", "code"],
    async run({ language, code, timeout = 0 }: { language: string; code: string; timeout?: number }, { signal }) {
      const interpreter = INTERPRETERS.get(language.toLowerCase());
      if (!interpreter) throw invalid('language must be "javascript" or "python".');
      // On stdin, the program is no part of a script, and is not bound by the size of an argument.
      const options = { stdin: code, signal, timeoutMs: allowedTimeout(timeout * 1000, setting) };
      const result = await session.bash(`${interpreter} -`, options);
      if (isMissing(interpreter, result)) throw missing(interpreter);
      return result;
    },
    forModel: (result) => ({ ...shownOutput(result, setting), exitCode: result.exitCode }),
  });
}

function isMissing(interpreter: string, { exitCode, stderr }: BashResult): boolean {
  return exitCode === COMMAND_NOT_FOUND && new RegExp(`${interpreter}: (command )?not found`).test(stderr);
}

function missing(interpreter: string): SandboxError {
  const option = interpreter === "node" ? "javascript" : "python";
  const cure = `Install it in the provider's image, or on the virtual provider set sandbox.${option} to true.`;
  return new SandboxError("UNSUPPORTED", `This sandbox has no ${interpreter}. ${cure}`);
}
