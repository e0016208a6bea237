import { DynamicStructuredTool } from "@langchain/core/tools";
import type { ToolSource } from "../../index.js";
import { toolsOn } from "./langchain-tools.js";

export const langchainTools = (source: ToolSource) => toolsOn(DynamicStructuredTool, source);
