// What the package exports of the agent.
export { compileAgent } from "./compile.js";
export { loadAgent } from "./load.js";
export { sandboxTool } from "./sandbox-tool.js";
