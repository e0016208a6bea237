// Runs a script of our own in the sandbox.
import type { BashOptions, BashResult, Session } from "../../../index.js";
import { redactValue } from "../../agent/redact.js";
import { SandboxError } from "../../error.js";
import { settingOf } from "../../tools.js";

const KILLED = 137;

/** Rejects if the script was stopped from outside. Its own exit code is the caller's to read. */
export async function runScript(session: Session, script: string, options: BashOptions): Promise<BashResult> {
  const result = await session.bash(script, options);
  options.signal?.throwIfAborted();
  if (result.blocked) throw new SandboxError("BLOCKED", result.blocked.reason);
  if (result.timedOut) throw new SandboxError("TIMEOUT", "The sandbox did not answer in time. Try again.");
  if (result.exitCode === KILLED) {
    throw new SandboxError("RESOURCE_LIMIT", "The sandbox ran out of memory. Raise sandbox.provider.memory.");
  }
  return result;
}

/** What the session had to say about a call, such as that a file was not saved, in sentences. */
export function noticesOf({ stderr }: BashResult): string[] {
  return [...stderr.matchAll(/^tenantbox: (.)(.*)$/gm)].map(([, first = "", rest]) => `${first.toUpperCase()}${rest}.`);
}

/** A comment that shows a call to `blockedPatterns`. JSON has no line break to end it. */
export function labelOf(session: Session, method: string, input: object): string {
  return `# ${method} ${JSON.stringify(redactValue(input, settingOf(session).redact))}`;
}
