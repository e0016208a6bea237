import type { FunctionTool, Shell } from "@openai/agents";
import type { Session, ToolSource } from "../../index.js";

/** For an `Agent`'s `tools`. */
export function openaiAgentsTools(source: ToolSource): FunctionTool[];
/** For `shellTool({ shell })`. It runs an action's commands in order, up to the first that times out. */
export function openaiAgentsShell(session: Session): Shell;
