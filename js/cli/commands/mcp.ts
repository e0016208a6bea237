import { command } from "../command.js";
import { McpServer } from "../mcp/server.js";
import { serveOnStdio } from "../mcp/stdio.js";
import { newSessionId, SANDBOX_FLAGS, sandboxOf } from "../sandbox.js";
import { withHome } from "../tenant.js";

export const mcp = command({
  summary: "Serve the tenant's tools over MCP, on stdio",
  details: [
    "For an MCP client to start. Give --data-dir as an absolute path, since clients start servers anywhere:",
    "",
    '  { "command": "npx", "args": ["tenantbox", "mcp", "--tenant", "acme", "--data-dir", "/srv/data"] }',
  ],
  flags: SANDBOX_FLAGS,
  run: (flags) =>
    withHome(flags, sandboxOf(flags), async (home) => {
      const session = await home.openSession(flags.session ?? newSessionId("mcp"));
      await serveOnStdio(new McpServer(session.tools));
    }),
});
