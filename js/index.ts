export * from "./agent/index.js";
export { openAudit } from "./audit.js";
export { defineCommand } from "./commands.js";
export { SandboxError } from "./error.js";
export { createTenantHome, openSession } from "./home.js";
export { processUsage, setProcessMemoryLimit } from "./process.js";
export { bash, readFile, writeFile } from "./tools.js";
export { backupTenant, deleteTenant } from "./transfer.js";
export * from "./workspace/index.js";
