// A toolset as LangChain tools.
import type { DynamicStructuredTool } from "@langchain/core/tools";
import type { ToolSource } from "../../index.js";
import { asText, entriesWithoutApproval } from "./toolset.js";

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
          asText(await tool.execute(input, { abortSignal: config?.signal })),
      }),
  );
}
