// Puts a sandbox together: a session's methods, and what its type adds to them.
import type { Sandbox, Session, TenantHome, Tools, Toolset } from "../../index.js";
import { SessionAgent } from "../agent/session-agent.js";
import type { Parts } from "../sandboxes/kind.js";
import { handleOf, handles } from "../session.js";
import { settingOf, settings, toolOwners } from "../tools.js";
import type { Identity } from "./identity.js";
import { bindOperation } from "./operations.js";

export interface Makings {
  identity: Identity;
  home: TenantHome;
  session: Session;
  parts: Parts;
  close(): Promise<void>;
}

export function assembleSandbox({ identity, home, session, parts, close }: Makings): Sandbox {
  const methods: Record<string, unknown> = {};
  const tools: Toolset = { ...parts.tools };
  for (const [name, operation] of Object.entries(parts.operations ?? {})) {
    const { method, tool } = bindOperation(name, operation, session);
    methods[operation.method ?? name] = method;
    tools[name] = tool;
  }
  const agent = agentWith(tools, session);
  const { type, id, sessionId, userId } = identity;
  const sandbox = {
    ...session,
    tools: agent.tools as Tools,
    systemPrompt: agent.systemPrompt,
    toolset: agent.toolset.bind(agent),
    run: agent.run.bind(agent),
    stream: agent.stream.bind(agent),
    ...methods,
    type,
    id,
    sessionId,
    userId,
    home,
    session,
    close,
    [Symbol.asyncDispose]: close,
  } as Sandbox & Session;
  Object.defineProperties(sandbox, Object.getOwnPropertyDescriptors(parts.members ?? {}));
  // So it passes for a session with the adapters.
  settings.set(sandbox, settingOf(session));
  handles.set(sandbox, handleOf(session));
  return sandbox;
}

/** Its turns have these tools in place of the session's. */
function agentWith(tools: Toolset, session: Session): SessionAgent {
  for (const tool of Object.values(tools)) toolOwners.set(tool, session);
  const options = { disableTools: Object.keys(session.tools), addTools: tools };
  return new SessionAgent(session, handleOf(session), settingOf(session), options);
}
