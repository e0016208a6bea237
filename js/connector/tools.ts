// The five tools that a connector gives a model.
import type { ConnectorTools, ProvisionInput } from "../../index.js";
import { objectSchema } from "../schema.js";
import { PATH, shellSettingOf, shorten, shownOutput, tool } from "../tools.js";
import type { Caps } from "./caps.js";
import type { Base } from "./config.js";
import type { Sandboxes } from "./sandboxes.js";

const SANDBOX_ID = { type: "string", description: "From os_provision_sandbox." } as const;

export function createTools(sandboxes: Sandboxes, caps: Caps, base: Base): ConnectorTools {
  return {
    os_provision_sandbox: provisionTool(sandboxes, caps, base),
    os_execute_command: executeTool(sandboxes, base),
    os_read_file: tool(
      "Read a text file in a sandbox. A long one is cut in the middle.",
      objectSchema<{ sandbox_id: string; path: string }>({ sandbox_id: SANDBOX_ID, path: PATH }, [
        "sandbox_id",
        "path",
      ]),
      async ({ sandbox_id, path }) => ({
        content: shorten(await (await sandboxes.session(sandbox_id)).readFile(path)),
      }),
    ),
    os_write_file: tool(
      "Create a file in a sandbox, or replace all of its content. Missing folders are created.",
      objectSchema<{ sandbox_id: string; path: string; content: string }>(
        { sandbox_id: SANDBOX_ID, path: PATH, content: { type: "string", description: "The whole new content." } },
        ["sandbox_id", "path", "content"],
      ),
      async ({ sandbox_id, path, content }) => {
        await (await sandboxes.session(sandbox_id)).writeFile(path, content);
        return { success: true as const };
      },
    ),
    os_terminate_sandbox: tool(
      "End a sandbox, with its processes and all its files outside /workspace. Do so once it is no longer needed.",
      objectSchema<{ sandbox_id: string }>({ sandbox_id: SANDBOX_ID }, ["sandbox_id"]),
      async ({ sandbox_id }) => {
        await sandboxes.terminate(sandbox_id);
        return { success: true as const };
      },
    ),
  };
}

function provisionTool(sandboxes: Sandboxes, caps: Caps, base: Base): ConnectorTools["os_provision_sandbox"] {
  const description = [
    `Start a Linux sandbox, and get the sandbox_id that the other os_ tools take. At most ${caps.maxSandboxes} at a time.`,
    "All sandboxes share /workspace, whose files are kept.",
    base.provider.user === "root" ? "Commands run as root." : "Write only to /workspace, /tmp and the home folder.",
    describeNetwork(base),
  ];
  const memory = `MiB, or a size such as "512m" or "1g". At most ${caps.describeMemory()}.`;
  return tool(
    description.join(" "),
    objectSchema<ProvisionInput>(
      {
        image: { type: "string", description: `The container image. ${caps.describeImages()}` },
        cpu: { type: "number", minimum: 0.01, description: `Cores. At most ${caps.maxCpu}.` },
        memory: { type: ["string", "number"], description: memory },
        env: { type: "object", additionalProperties: { type: "string" }, description: "Variables for every command." },
      },
      [],
    ),
    async (request, signal) => ({ sandbox_id: await sandboxes.provision(structuredClone(request), signal) }),
  );
}

function executeTool(sandboxes: Sandboxes, { limits }: Base): ConnectorTools["os_execute_command"] {
  const seconds = `Seconds to allow. Default ${limits.timeoutMs / 1000}, at most ${limits.maxTimeoutMs / 1000}.`;
  return tool(
    "Run a shell command in a sandbox, and get its stdout, stderr and exit code, which is 124 if it timed out. " +
      "It starts in /workspace. The working directory and exported variables carry over to the next command.",
    objectSchema<{ sandbox_id: string; command: string; timeout?: number }>(
      {
        sandbox_id: SANDBOX_ID,
        command: { type: "string", description: "The script to run. It may have many lines." },
        timeout: { type: "number", minimum: 0, description: seconds },
      },
      ["sandbox_id", "command"],
    ),
    async ({ sandbox_id, command, timeout }, signal) => {
      const session = await sandboxes.session(sandbox_id);
      const timeoutMs = timeout ? Math.min(timeout * 1000, limits.maxTimeoutMs) : undefined;
      const result = await session.bash(command, { signal, timeoutMs });
      return { ...shownOutput(result, shellSettingOf(session)), exit_code: result.exitCode };
    },
  );
}

function describeNetwork({ network, allowedHosts = [] }: Base): string {
  if (network === "open") return "The network is open.";
  return allowedHosts.length > 0
    ? `Only these hosts can be reached: ${allowedHosts.join(", ")}.`
    : "There is no network.";
}
