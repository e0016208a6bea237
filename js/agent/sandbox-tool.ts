// Makes a tool of one of a session's methods, or of any function that uses them.
import type { HostTool, NamedTool, SandboxMethod, Session, Toolset } from "../../index.js";
import { invalid } from "../error.js";
import { objectSchema } from "../schema.js";
import { bash, PATH, readFile, settingOf, tool, writeFile } from "../tools.js";
import { checkOptions } from "./options.js";

/** As base64, this is as much text as the other tools give. */
const MOST_BYTES = 22_500;
const MOST_ENTRIES = 500;

const METHODS: Record<SandboxMethod, (session: Session) => Toolset[string]> = {
  bash,
  readFile,
  readFileBytes,
  writeFile,
  editFile,
  listFiles,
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
  if (typeof method === "string") return named as NamedTool;
  return session.toolset({ addTools: [named], disableTools: Object.keys(session.tools) })[named.name] as NamedTool;
}

function methodTool(session: Session, name: SandboxMethod): NamedTool {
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

function editFile(session: Session) {
  return tool(
    "Replace one piece of text in a file in the sandbox.",
    objectSchema<{ path: string; oldText: string; newText: string }>(
      {
        path: PATH,
        oldText: { type: "string", description: "It must occur exactly once, with the same white space." },
        newText: { type: "string", description: "What to put in its place." },
      },
      ["path", "oldText", "newText"],
    ),
    async ({ path, oldText, newText }) => {
      await session.editFile(path, oldText, newText);
      return { success: true };
    },
  );
}

function listFiles(session: Session) {
  return tool(
    `List a folder in the sandbox. It gives up to ${MOST_ENTRIES} entries, and says how many it left out.`,
    objectSchema<{ path?: string; depth?: number }>(
      { path: PATH, depth: { type: "integer", minimum: 1, description: "How many levels to list. Default 1." } },
      [],
    ),
    async ({ path, depth }) => {
      const all = await session.listFiles(path, { depth });
      const entries = all.slice(0, MOST_ENTRIES).map(({ path, type, size }) => ({ path, type, size }));
      return all.length > MOST_ENTRIES ? { entries, omitted: all.length - MOST_ENTRIES } : { entries };
    },
  );
}
