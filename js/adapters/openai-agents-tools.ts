// A toolset, and a session's shell, for the OpenAI Agents SDK.
import type { tool } from "@openai/agents";
import type { SandboxImage, Session, ToolSource } from "../../index.js";
import { allowedTimeout } from "../shell.js";
import { shellSettingOf, shownOutput } from "../tools.js";
import { asContent, dataUrl, entriesOf } from "./toolset.js";

interface ShellAction {
  commands: string[];
  timeoutMs?: number;
  maxOutputLength?: number;
}

export function toolsOn(define: typeof tool, source: ToolSource): object[] {
  return entriesOf(source).map(({ name, description, jsonSchema, tool, needsApproval }) =>
    define({
      name,
      description,
      parameters: jsonSchema,
      // Strict mode has no optional properties. The tool checks its input anyway.
      strict: false,
      execute: async (input: unknown, _context: unknown, details?: { signal?: AbortSignal }) =>
        asContent(await tool.execute(input, { abortSignal: details?.signal }), outputs),
      needsApproval: needsApproval && ((_context: unknown, input: unknown) => needsApproval(input)),
    }),
  );
}

function outputs(text: string, image: SandboxImage): object[] {
  return [
    { type: "text", text },
    { type: "image", image: dataUrl(image) },
  ];
}

export function openaiAgentsShell(session: Session) {
  const setting = shellSettingOf(session);
  return {
    async run({ commands, timeoutMs, maxOutputLength }: ShellAction) {
      const output = [];
      for (const command of commands) {
        const result = await session.bash(command, { timeoutMs: allowedTimeout(timeoutMs, setting) });
        const { exitCode, timedOut } = result;
        const outcome = timedOut ? { type: "timeout" } : { type: "exit", exitCode };
        output.push({ ...shownOutput(result, setting), outcome });
        if (timedOut) break;
      }
      // The API cuts the output to this length, and wants it back with the result.
      return { output, ...(maxOutputLength !== undefined && { maxOutputLength }) };
    },
  };
}
