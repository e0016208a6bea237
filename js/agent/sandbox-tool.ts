// Makes a tool of one of a session's methods, or of any function that uses them.
import type { HostTool, NamedTool, SandboxMethod, Session, Toolset } from "../../index.js";
import { invalid } from "../error.js";
import { checkOptions } from "../options.js";
import { objectSchema } from "../schema.js";
import { bash, PATH, readFile, settingOf, shellSettingOf, tool, toolOwners, writeFile } from "../tools.js";
import { workspaceTools } from "../workspace/tools.js";

/** As base64, this is as much text as the other tools give. */
const MOST_BYTES = 22_500;

const METHODS: Record<SandboxMethod, (session: Session) => Toolset[string]> = {
  bash,
  readFile,
  readFileBytes,
  writeFile,
  editFile: (session) => workspaceTools(session).edit_file,
  listFiles: (session) => workspaceTools(session).list_files,
  uploadAttachment: (session) => workspaceTools(session).upload_attachment,
  downloadAttachment: (session) => workspaceTools(session).download_attachment,
};

export function sandboxTool(
  session: Session,
  method: SandboxMethod | HostTool,
  options?: { name?: string | undefined; description?: string | undefined },
): NamedTool {
  settingOf(session);
  checkOptions("sandboxTool", options, ["name", "description"]);
  const made = typeof method === "string" ? methodTool(session, method) : { ...method };
  const named = { ...made, name: options?.name ?? made.name, description: options?.description ?? made.description };
  // The session's methods audit and redact by themselves.
  const ready = typeof method === "string" ? named : ownTool(session, named);
  toolOwners.set(ready, session);
  return ready as NamedTool;
}

function ownTool(session: Session, definition: HostTool): object {
  const tools = session.toolset({ addTools: [definition], disableTools: Object.keys(session.tools) });
  return tools[definition.name] as object;
}

function methodTool(session: Session, name: SandboxMethod): NamedTool {
  shellSettingOf(session);
  if (Object.hasOwn(METHODS, name)) return { ...METHODS[name](session), name };
  const known = Object.keys(METHODS).join(", ");
  throw invalid(`sandboxTool has no method ${name}. Use one of ${known}, or pass a tool whose execute calls it.`);
}

function readFileBytes(session: Session) {
  return tool(
    `Read up to ${MOST_BYTES} bytes of a file in the sandbox, as base64. size is that of the whole file.`,
    objectSchema<{ path: string; offset?: number }>(
      { path: PATH, offset: { type: "integer", minimum: 0, description: "How many bytes to skip." } },
      ["path"],
    ),
    async ({ path, offset = 0 }) => {
      const bytes = await session.readFileBytes(path);
      return { base64: bytes.subarray(offset, offset + MOST_BYTES).toString("base64"), size: bytes.length };
    },
  );
}
