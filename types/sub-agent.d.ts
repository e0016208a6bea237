import type { BashResult, Tool, Variables } from "../index.js";

/** Gives each session the `sub_claude_agent` tool. It needs a provider with a real OS, which has the agent's program. */
export interface SubAgentOptions {
  /** It is redacted like `secrets`, and given to the agent's program alone. */
  apiKey?: string | undefined;
  /** Default: `claudeCodeRunner()`. */
  runner?: SubAgentRunner | undefined;
  /** Hears what the agent says and does, redacted, as it happens. */
  onProgress?: ((progress: SubAgentProgress) => void) | undefined;
}

export function claudeCodeRunner(options?: ClaudeCodeOptions): SubAgentRunner;

export interface ClaudeCodeOptions {
  /** Its name or its path in the sandbox. Default "claude". */
  program?: string | undefined;
  /** The model API's address, as the sandbox reaches it. */
  baseUrl?: string | undefined;
  model?: string | undefined;
  /** The most that a task may allow, and what one that names none gets. Default Bash, Edit, Glob, Grep, Read and Write. */
  tools?: readonly string[] | undefined;
  /** Ends a run once it has cost this many dollars. */
  maxBudgetUsd?: number | undefined;
}

/** Says how to start an agent's command line, and how to read what it prints. */
export interface SubAgentRunner {
  /** A throw reaches the model as `{ error }`. */
  start(task: SubAgentTask): SubAgentLaunch;
  /** Gets each line of stdout. Without it, each line is progress, and all of them are the result. */
  read?(line: string): readonly SubAgentEvent[];
  /** Where the program expects the key. Without it, the key is in no environment, and is read from descriptor 3. */
  keyVariable?: string | undefined;
  /** Ends the error for a sandbox that lacks the program. */
  installHint?: string | undefined;
}

export interface SubAgentTask {
  prompt: string;
  allowedTools: string[] | undefined;
  appendSystemPrompt: string | undefined;
  hasKey: boolean;
}

export interface SubAgentLaunch {
  /** The program and its arguments. No shell reads them. */
  command: readonly string[];
  stdin?: string | undefined;
  env?: Variables | undefined;
}

export type SubAgentEvent =
  | { type: "text"; text: string }
  | { type: "tool"; name: string; input: unknown }
  | { type: "result"; text: string; isError?: boolean | undefined };

export type SubAgentProgress = SubAgentEvent & { tenantId: string; sessionId: string };

export type SubAgentTool = Tool<
  { prompt: string; allowed_tools?: string[]; append_system_prompt?: string; timeout?: number },
  SubAgentResult
>;

/** A run that failed has `error`, and still lists what it changed. */
export interface SubAgentResult {
  success: boolean;
  result: string;
  changes: BashResult["changes"];
  error?: string;
}
