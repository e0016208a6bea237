// Calls AgentBay's own tools, and reads what they answer.
import type { CallOptions, Session } from "../../../index.js";
import { SandboxError } from "../../error.js";
import { isRecord } from "../../options.js";
import { callProviderTool } from "../../session.js";

/** AgentBay was reached, and its tool gave an error. */
export class ToolFailure extends SandboxError {}

/** Gives the text of the result. */
export async function callTool(session: Session, name: string, input: object, { signal }: CallOptions) {
  const { content, isError } = await callProviderTool(session, name, input, { signal });
  const text = `${content?.[0]?.text ?? ""}`;
  if (!isError) return text;
  const cure = "Check that the session's image has the device that types.agentbay.device names.";
  throw new ToolFailure("PROVIDER_UNREACHABLE", `AgentBay's ${name} failed: ${text.slice(0, 1000)} ${cure}`);
}

/** For a tool whose text is a JSON object. */
export async function askTool(session: Session, name: string, input: object, options: CallOptions) {
  const answer = parse(await callTool(session, name, input, options));
  if (isRecord(answer)) return answer;
  throw unreadable(name);
}

export function unreadable(name: string): SandboxError {
  return new SandboxError("PROVIDER_UNREACHABLE", `AgentBay's ${name} gave an answer of an unknown form. Try again.`);
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
