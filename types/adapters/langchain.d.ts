import type { DynamicStructuredTool } from "@langchain/core/tools";
import type { ToolSource } from "../../index.js";

/** For `createAgent`, `bindTools` and LangGraph's `ToolNode`. */
export function langchainTools(source: ToolSource): DynamicStructuredTool[];
