import { tool } from "@openai/agents";
import type { ToolSource } from "../../index.js";
import { toolsOn } from "./openai-agents-tools.js";

export { openaiAgentsShell } from "./openai-agents-tools.js";
export const openaiAgentsTools = (source: ToolSource) => toolsOn(tool, source);
