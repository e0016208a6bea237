// For Mastra. Its tools and sandboxes are plain objects, so nothing of it is loaded.
import type { Session, ToolSource } from "../../index.js";
import type { MastraSandbox, MastraTool } from "../../types/adapters/mastra.js";
import { splitImage, toModelOutput } from "../agent/image.js";
import { describeBash } from "../description.js";
import { SandboxError } from "../error.js";
import { allowedTimeout, quote } from "../shell.js";
import { shellSettingOf, stderrWithNotice } from "../tools.js";
import { entriesOf } from "./toolset.js";

const ABORTED = 130;

export function mastraTools(source: ToolSource): Record<string, MastraTool> {
  const tools = entriesOf(source).map(({ name, description, tool, needsApproval }): [string, MastraTool] => [
    name,
    {
      id: name,
      description,
      inputSchema: tool.inputSchema,
      execute: (input, context) => tool.execute(input, { abortSignal: context?.abortSignal }),
      toModelOutput: (output) => (splitImage(output).image ? toModelOutput({ output }) : undefined),
      ...(needsApproval && { requireApproval: needsApproval }),
    },
  ]);
  return Object.fromEntries(tools);
}

export function mastraSandbox(session: Session): MastraSandbox {
  const setting = shellSettingOf(session);
  return {
    id: `${setting.tenantId}/${session.id}`,
    name: "tenantbox",
    provider: "tenantbox",
    status: "running",
    supportsCheckpoints: false,
    // Each call is stored before it returns, so there is nothing to save.
    snapshot: async () => {},
    getInstructions: () => describeBash(setting),
    async executeCommand(command, args = [], { cwd, env, timeout, abortSignal, onStdout, onStderr } = {}) {
      const result = await session.bash([command, ...args.map(quote)].join(" "), {
        cwd,
        env,
        timeoutMs: allowedTimeout(timeout, setting),
        signal: abortSignal,
        onOutput: ({ stream, text }) => (stream === "stdout" ? onStdout : onStderr)?.(text),
      });
      const { stdout, exitCode, timedOut, durationMs } = result;
      const killed = timedOut || (exitCode === ABORTED && abortSignal?.aborted === true);
      const stderr = stderrWithNotice(result, setting);
      return { success: exitCode === 0, exitCode, stdout, stderr, executionTimeMs: durationMs, timedOut, killed };
    },
    async writeFiles(files) {
      const withMode = files.find(({ mode }) => mode !== undefined);
      if (withMode) throw new SandboxError("UNSUPPORTED", `Write ${withMode.path} with no mode, and then run chmod.`);
      for (const { path, content } of files) await session.writeFile(path, content);
    },
  };
}
