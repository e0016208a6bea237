// Tools for Anthropic's Messages API.
import type { SandboxImage, ToolSource } from "../../index.js";
import type { AnthropicResultBlock, AnthropicTools } from "../../types/adapters/anthropic.js";
import { isRecord } from "../options.js";
import { dispatch } from "./dispatcher.js";
import { asContent, entriesWithoutApproval } from "./toolset.js";

type ToolUse = { type: "tool_use"; id: string; name: string; input: unknown };

export function anthropicTools(source: ToolSource): AnthropicTools {
  const entries = entriesWithoutApproval(source);
  return {
    definitions: entries.map(({ name, description, jsonSchema }) => ({ name, description, input_schema: jsonSchema })),
    dispatch: (message, options) =>
      dispatch(entries, message?.content, options, async (block, call) => {
        if (block.type !== "tool_use") return undefined;
        const { id, name, input } = block as ToolUse;
        const result = await call(name, input, id);
        const isError = isRecord(result) && (Boolean(result.error) || result.success === false);
        return { type: "tool_result" as const, tool_use_id: id, content: asContent(result, blocks), is_error: isError };
      }),
  };
}

function blocks(text: string, { mediaType, data }: SandboxImage): AnthropicResultBlock[] {
  return [
    { type: "text", text },
    { type: "image", source: { type: "base64", media_type: mediaType, data } },
  ];
}
