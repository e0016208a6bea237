// Applies addTools and disableTools, first a session's and then a turn's.
import type { HostTool, SessionOptions, Toolset } from "../../index.js";
import { invalid } from "../error.js";
import { isRecord } from "../options.js";
import { hostTool, type ToolHost } from "./host-tool.js";

export const TOOL_OPTIONS = ["addTools", "disableTools"];

/** A tool that is disabled, or that this home lacks, is `undefined`. Its name stays known, and is free to be reused. */
export type Slots = ReadonlyMap<string, Toolset[string] | undefined>;

export function adjustTools(inherited: Slots, options: SessionOptions | undefined, host: ToolHost): Slots {
  const disabled = options?.disableTools ?? [];
  if (!Array.isArray(disabled)) throw invalid("disableTools must be a list of tools' names.");
  const slots = new Map(inherited);
  for (const name of disabled) if (inherited.has(name)) slots.set(name, undefined);
  for (const [name, definition] of definitionsIn(options?.addTools ?? [])) {
    if (slots.get(name)) throw nameTaken(name);
    slots.set(name, hostTool(name, definition, host));
  }
  for (const name of disabled.filter((name) => !inherited.has(name))) {
    if (!slots.has(name)) {
      const known = [...slots.keys()].join(", ");
      throw invalid(`disableTools names ${JSON.stringify(name)}, which is not a tool. Use any of: ${known}.`);
    }
    slots.set(name, undefined);
  }
  return slots;
}

export function enabledTools(slots: Slots): Toolset {
  return Object.fromEntries([...slots].filter(([, tool]) => tool)) as Toolset;
}

export function nameTaken(name: string): Error {
  return invalid(
    `There is already a tool named ${name}. Rename one, or replace the first by listing it in disableTools.`,
  );
}

function definitionsIn(added: NonNullable<SessionOptions["addTools"]>): [string, Omit<HostTool, "name">][] {
  if (Array.isArray(added)) return added.map((tool: HostTool) => [tool?.name, tool]);
  const isByName = isRecord(added) && !(Symbol.iterator in added) && typeof added.execute !== "function";
  if (!isByName) throw invalid("addTools must be a list of tools, or an object of tools by name.");
  return Object.entries(added);
}
