// Calls AgentBay's own tools, and reads what they answer.
import type { CallOptions, Screenshot, Session } from "../../../index.js";
import { isRecord } from "../../agent/options.js";
import { SandboxError } from "../../error.js";
import { callProviderTool } from "../../session.js";
import { imageOf, REDACTED } from "../driver/bytes.js";
import { workspacePath } from "./files.js";

/** Gives the text of the result. */
export async function callTool(session: Session, name: string, input: object, { signal }: CallOptions) {
  const { content, isError } = await callProviderTool(session, name, input, { signal });
  const text = `${content?.[0]?.text ?? ""}`;
  if (!isError) return text;
  const cure = "Check that the session's image has the device that types.agentbay.device names.";
  throw new SandboxError("PROVIDER_UNREACHABLE", `AgentBay's ${name} failed: ${text.slice(0, 1000)} ${cure}`);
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

export async function screenshot(session: Session, filename: string | undefined, options: CallOptions) {
  const path = filename ? workspacePath(filename) : undefined;
  const { data } = await askTool(session, "screenshot", { format: "png" }, options);
  if (typeof data !== "string" || data.includes(REDACTED)) throw unreadable("screenshot");
  const bytes = Buffer.from(data, "base64");
  const taken: Screenshot = { image: imageOf(bytes), ...(path && { path }) };
  if (path) await session.writeFile(path, bytes);
  return taken;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
