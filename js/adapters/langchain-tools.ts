// A toolset as LangChain tools.
import type { DynamicStructuredTool } from "@langchain/core/tools";
import type { SandboxImage, ToolSource } from "../../index.js";
import { asContent, dataUrl, entriesWithoutApproval } from "./toolset.js";

export function toolsOn(Tool: typeof DynamicStructuredTool, source: ToolSource): object[] {
  return entriesWithoutApproval(source).map(
    ({ name, description, jsonSchema, tool }) =>
      new Tool({
        name,
        description,
        schema: jsonSchema,
        // Or else a model is told that its input is wrong, and not how.
        verboseParsingErrors: true,
        func: async (input: unknown, _callbacks: unknown, config?: { signal?: AbortSignal }) =>
          asContent(await tool.execute(input, { abortSignal: config?.signal }), blocks),
      }),
  );
}

function blocks(text: string, image: SandboxImage): object[] {
  return [
    { type: "text", text },
    { type: "image_url", image_url: { url: dataUrl(image) } },
  ];
}
