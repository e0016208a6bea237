// The tool that hands a task to another agent, which runs inside the sandbox.
import type { BashResult, HostTool, Session, SubAgentEvent, SubAgentResult, SubAgentTool } from "../../index.js";
import { SandboxError } from "../error.js";
import { guardHook } from "../hook.js";
import type { Setting } from "../session.js";
import { quote } from "../shell.js";
import { shorten } from "../tools.js";
import type { SubAgent } from "./options.js";

export const SUB_AGENT_TOOL = "sub_claude_agent";
const FEWEST_SECONDS = 600;
/** Linux passes no argument of 128 KiB or more, and a character may take four bytes. */
const MOST_ARGUMENT_CHARACTERS = 30_000;
/** The last run's stdout, whose end is the result even when the call's output was cut. */
const LOG = '"$HOME/.sub-agent.log"';
const NOT_FOUND = 127;

type Input = Parameters<SubAgentTool["execute"]>[0];

export function subAgentTool(agent: SubAgent, setting: Setting): Omit<HostTool<Input>, "name"> {
  const seconds = Math.ceil(setting.limits.subAgentTimeoutMs / 1000);
  return {
    description:
      "Hand a task to a separate coding agent that works on the same files. It is slow and costly: use it only when " +
      "the user explicitly asks for it. It sees nothing of this conversation. Gives its answer and the changed files.",
    inputSchema: {
      type: "object",
      properties: {
        prompt: { type: "string", minLength: 1, description: "The whole task." },
        allowed_tools: {
          type: "array",
          maxItems: 100,
          items: { type: "string", maxLength: 200 },
          description: "The tools that it may use, such as Read or Bash. Default: all that the application permits.",
        },
        append_system_prompt: {
          type: "string",
          maxLength: MOST_ARGUMENT_CHARACTERS,
          description: "Added to its system prompt.",
        },
        timeout: {
          type: "number",
          minimum: FEWEST_SECONDS,
          description: `Seconds to allow. Default ${seconds}, which is also the most.`,
        },
      },
      required: ["prompt"],
      additionalProperties: false,
    },
    execute: (input, { session, abortSignal }) => run(agent, setting, session, input, abortSignal),
  };
}

async function run(
  agent: SubAgent,
  setting: Setting,
  session: Session,
  input: Input,
  signal: AbortSignal | undefined,
): Promise<SubAgentResult> {
  const { apiKey, runner } = agent;
  const launch = runner.start({
    prompt: input.prompt,
    allowedTools: input.allowed_tools ?? undefined,
    appendSystemPrompt: input.append_system_prompt ?? undefined,
    hasKey: Boolean(apiKey),
  });
  const transcript = new Transcript(agent, { tenantId: setting.tenantId, sessionId: session.id });
  const ended = await session.bash(scriptFor(launch.command, runner.keyVariable), {
    // The key is on stdin, since a script is audited and the call's variables reach every process in it.
    stdin: `${apiKey ?? ""}\n${launch.stdin ?? ""}`,
    env: launch.env,
    timeoutMs: Math.min((input.timeout ?? Infinity) * 1000, setting.limits.subAgentTimeoutMs),
    signal,
    onOutput: ({ stream, text }) => stream === "stdout" && transcript.add(text),
  });
  if (ended.exitCode === NOT_FOUND && !ended.stdout && !ended.stderr.replace(/^tenantbox: .*\n/gm, "")) {
    const cure = runner.installHint ?? "Install it in the image.";
    throw new SandboxError("UNSUPPORTED", `The sandbox has no ${launch.command[0]}. ${cure}`);
  }
  transcript.end(ended.truncated ? (await session.bash(`tail -n 1 ${LOG}`, { signal })).stdout : undefined);

  const result = shorten(runner.read ? (transcript.result?.text ?? "") : ended.stdout);
  const error = failureOf(ended, transcript, Boolean(runner.read));
  return { success: !error, result, changes: ended.changes, ...(error && { error: shorten(error) }) };
}

function scriptFor([program = "", ...args]: readonly string[], keyVariable: string | undefined): string {
  const command = `exec ${[program, ...args].map(quote).join(" ")}`;
  const withKey = keyVariable ? `${keyVariable}="$key" ${command}` : `${command} 3<<<"$key"`;
  return [
    `command -v ${quote(program)} >/dev/null || exit ${NOT_FOUND}`,
    "set -o pipefail",
    `(unset key; IFS= read -r key; ${withKey}) | tee ${LOG}`,
  ].join("\n");
}

function failureOf(ended: BashResult, { result }: Transcript, expectsResult: boolean): string | undefined {
  if (ended.timedOut) return "The sub-agent ran out of time. Give it a smaller task, or a longer timeout.";
  if (result?.isError) return `The sub-agent failed: ${result.text}`;
  if (ended.exitCode !== 0) return `The sub-agent ended with exit code ${ended.exitCode}. ${ended.stderr}`.trim();
  return expectsResult && !result ? `The sub-agent ended with no result. ${ended.stderr}`.trim() : undefined;
}

/** Turns the agent's output into events, as each line is complete. */
class Transcript {
  result: Extract<SubAgentEvent, { type: "result" }> | undefined;
  #unfinished = "";
  readonly #tell = guardHook("onProgress", (event: SubAgentEvent) =>
    this.agent.onProgress?.({ ...event, ...this.source }),
  );

  constructor(
    private readonly agent: SubAgent,
    private readonly source: { tenantId: string; sessionId: string },
  ) {}

  add(text: string): void {
    const lines = (this.#unfinished + text).split("\n");
    this.#unfinished = lines.pop() ?? "";
    for (const line of lines) this.#read(line);
  }

  /** `lastLine` takes the place of one that was cut. */
  end(lastLine = this.#unfinished): void {
    if (lastLine) this.#read(lastLine.trimEnd());
  }

  #read(line: string): void {
    for (const event of this.agent.runner.read?.(line) ?? [{ type: "text", text: line }]) {
      if (event.type === "result") this.result = event;
      this.#tell(event);
    }
  }
}
