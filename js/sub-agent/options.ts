// Checks `sandbox.subAgent`, which the addon never sees.
import type { SandboxOptions, SubAgentOptions, SubAgentRunner } from "../../index.js";
import { invalid } from "../error.js";
import { checkOptions } from "../options.js";
import { claudeCodeRunner } from "./claude-code.js";

export interface SubAgent extends SubAgentOptions {
  runner: SubAgentRunner;
}

export function readSubAgent(sandbox: unknown): SubAgent | undefined {
  const given = (sandbox as SandboxOptions | undefined)?.subAgent;
  if (given == null) return undefined;
  checkOptions("sandbox.subAgent", given, ["apiKey", "runner", "onProgress"]);
  const { apiKey, runner = claudeCodeRunner(), onProgress } = given;
  if (apiKey != null && (typeof apiKey !== "string" || !/^[ -~]*$/.test(apiKey))) {
    throw invalid("sandbox.subAgent.apiKey must be one line of printable ASCII.");
  }
  if (typeof runner?.start !== "function") throw invalid("sandbox.subAgent.runner must have a start method.");
  if (runner.keyVariable != null && !/^[A-Za-z_]\w*$/.test(runner.keyVariable)) {
    throw invalid("sandbox.subAgent.runner.keyVariable must be the name of a variable.");
  }
  if (onProgress != null && typeof onProgress !== "function") {
    throw invalid("sandbox.subAgent.onProgress must be a function.");
  }
  return { apiKey, runner, onProgress };
}

/** The options for the addon, to which the key is one more secret. */
export function withoutSubAgent({ subAgent, ...sandbox }: SandboxOptions): SandboxOptions {
  const secrets = sandbox.secrets ?? [];
  return Array.isArray(secrets) ? { ...sandbox, secrets: [...secrets, subAgent?.apiKey] } : sandbox;
}
