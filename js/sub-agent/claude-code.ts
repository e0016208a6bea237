// Starts the Claude Code CLI headless, and reads its stream of JSON lines.
import type { ClaudeCodeOptions, SubAgentEvent, SubAgentRunner } from "../../index.js";
import { invalid } from "../error.js";
import { checkOptions, isRecord } from "../options.js";

const DEFAULT_TOOLS = ["Bash", "Edit", "Glob", "Grep", "Read", "Write"];
/** Names that earlier versions had, and that models still give. */
const RENAMED: Record<string, string> = { LS: "Glob", MultiEdit: "Edit" };

/** Settings and MCP servers would come from the sandbox's files, where a script could have put anything. */
const HEADLESS = [
  "--print",
  "--verbose",
  "--output-format=stream-json",
  "--permission-mode=dontAsk",
  "--no-session-persistence",
  "--setting-sources=",
  "--strict-mcp-config",
];

export function claudeCodeRunner(options?: ClaudeCodeOptions): SubAgentRunner {
  const { program = "claude", baseUrl, model, tools = DEFAULT_TOOLS, maxBudgetUsd } = checked(options);
  return {
    installHint: "Install it in the image with `npm install --global @anthropic-ai/claude-code`.",
    start({ prompt, allowedTools, appendSystemPrompt, hasKey }) {
      const rules = allowedTools?.map((rule) => permitted(rule, tools)) ?? tools;
      // Joined by "=", a value is never read as a flag.
      const flags = Object.entries({
        tools: [...new Set(rules.map(toolOf))].join(","),
        allowedTools: rules.join(",") || undefined,
        "append-system-prompt": appendSystemPrompt,
        model,
        "max-budget-usd": maxBudgetUsd,
      }).flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}=${value}`]));
      const env = {
        ANTHROPIC_BASE_URL: baseUrl ?? "https://api.anthropic.com",
        CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR: hasKey ? "3" : undefined,
        // With no key it would not start, though `credentials` adds one on the way out.
        ANTHROPIC_API_KEY: hasKey ? "" : "added-by-the-host",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      };
      return { command: [program, ...HEADLESS, ...flags], stdin: prompt, env };
    },
    read: eventsIn,
  };
}

function checked(options: ClaudeCodeOptions | undefined): ClaudeCodeOptions {
  checkOptions("claudeCodeRunner", options, ["program", "baseUrl", "model", "tools", "maxBudgetUsd"]);
  const { tools, maxBudgetUsd, ...texts } = options ?? {};
  for (const [name, text] of Object.entries(texts)) {
    if (text !== undefined && (typeof text !== "string" || !text)) throw invalid(`${name} must be a non-empty string.`);
  }
  if (tools !== undefined && !(Array.isArray(tools) && tools.every((tool) => typeof tool === "string"))) {
    throw invalid("tools must be a list of tools' names.");
  }
  if (maxBudgetUsd !== undefined && !(Number.isFinite(maxBudgetUsd) && maxBudgetUsd > 0)) {
    throw invalid("maxBudgetUsd must be a number above 0.");
  }
  return options ?? {};
}

/** A rule is a tool's name, with or without a pattern, as in `Bash(git *)`. A task can only narrow the host's. */
function permitted(given: string, hostRules: readonly string[]): string {
  const rule = Object.hasOwn(RENAMED, given) ? (RENAMED[given] as string) : given;
  const isOneRule = /^[\w-]+(\([^()]*\))?$/.test(rule);
  if (hostRules.includes(rule) || (isOneRule && hostRules.includes(toolOf(rule)))) return rule;
  throw invalid(`allowed_tools cannot have ${JSON.stringify(given)}. Use any of: ${hostRules.join(", ")}.`);
}

function toolOf(rule: string): string {
  return rule.replace(/\(.*/s, "");
}

function eventsIn(line: string): SubAgentEvent[] {
  const record = parsed(line);
  if (record?.type === "result") {
    const text = record.result ?? [record.errors ?? record.subtype].flat().join("\n");
    return [{ type: "result", text: String(text), isError: record.is_error === true }];
  }
  const blocks = record?.type === "assistant" && isRecord(record.message) ? record.message.content : undefined;
  return (Array.isArray(blocks) ? blocks.filter(isRecord) : []).flatMap((block): SubAgentEvent[] => {
    if (block.type === "tool_use") return [{ type: "tool", name: String(block.name), input: block.input }];
    return block.type === "text" ? [{ type: "text", text: String(block.text) }] : [];
  });
}

function parsed(line: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
