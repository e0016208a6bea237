// What every adapter of tools starts from.
import type { SandboxImage, Session, ToolSource, Toolset } from "../../index.js";
import { splitImage } from "../agent/image.js";
import { invalid, SandboxError } from "../error.js";
import { isRecord } from "../options.js";
import { jsonSchemaOf } from "../schema.js";
import { settings } from "../tools.js";

export interface Entry {
  name: string;
  description: string;
  jsonSchema: { type: "object"; [keyword: string]: unknown };
  tool: Toolset[string];
  /** Only a host's tool may have it. */
  needsApproval: ((input: unknown) => Promise<boolean>) | undefined;
}

export function entriesOf(source: ToolSource): Entry[] {
  const tools = settings.has(source as Session) ? (source as Session).tools : source;
  if (!isRecord(tools) || tools instanceof Promise) throw invalid("Pass a session, or an object of tools by name.");
  return Object.entries(tools as Toolset).map(([name, tool]) => {
    if (typeof tool?.execute !== "function" || !tool.inputSchema?.["~standard"]?.jsonSchema) {
      throw invalid(`${name} is not a tool. Make one with sandboxTool, or add it with session.toolset({ addTools }).`);
    }
    const jsonSchema = { ...jsonSchemaOf(tool), type: "object" as const };
    return { name, description: tool.description, jsonSchema, tool, needsApproval: approvalOf(tool) };
  });
}

/** For a framework that would run a tool without asking. */
export function entriesWithoutApproval(source: ToolSource): Entry[] {
  const entries = entriesOf(source);
  const asking = entries.find(({ needsApproval }) => needsApproval);
  if (!asking) return entries;
  const message = `This adapter cannot ask before ${asking.name} runs. Remove needsApproval, and ask in your own loop.`;
  throw new SandboxError("UNSUPPORTED", message);
}

function approvalOf({ needsApproval }: Toolset[string]): Entry["needsApproval"] {
  if (!needsApproval) return undefined;
  return async (input) => needsApproval === true || needsApproval(input, {});
}

function asText(result: unknown): string {
  return typeof result === "string" ? result : JSON.stringify(result ?? null);
}

/** Text, unless the result has an image, whose base64 a model could not read. `withImage` gives the API's parts. */
export function asContent<Parts>(
  result: unknown,
  withImage: (text: string, image: SandboxImage) => Parts,
): string | Parts {
  const { rest, image } = splitImage(result);
  return image ? withImage(asText(rest), image) : asText(result);
}

export function dataUrl({ mediaType, data }: SandboxImage): string {
  return `data:${mediaType};base64,${data}`;
}
