// biome-ignore-all lint/suspicious/noExplicitAny: a tool's input is typed by its author, and checked by its schema.
// @ts-ignore: `ai` is optional. Without it, these become `any`.
import type { generateText, LanguageModel, ModelMessage, streamText, UIMessage } from "ai";
import type { Session, Tool } from "../index.js";

/** Reads `SOUL.md`, `AGENTS.md` and each folder of `skills/` that has a `SKILL.md`. */
export function loadAgent(dir: string | URL): Promise<LoadedAgent>;

/**
 * Writes what `loadAgent(dir)` gives as a module, for a deployment that has no such folder. The agent is its default
 * export, and is also exported as `agent`. `outFile` ends in `.ts`, `.mts`, `.js`, `.mjs` or `.cjs`.
 */
export function compileAgent(options: { dir: string | URL; outFile: string | URL }): Promise<LoadedAgent>;

/**
 * A tool for any framework, from the name of one of the session's methods, or from a function of your own. Its input is
 * checked, its call audited and its result redacted.
 */
export function sandboxTool(
  session: Session,
  method: SandboxMethod | HostTool,
  options?: { name?: string | undefined; description?: string | undefined },
): NamedTool;

export type SandboxMethod =
  | "bash"
  | "readFile"
  | "readFileBytes"
  | "writeFile"
  | "editFile"
  | "listFiles"
  | "uploadAttachment"
  | "downloadAttachment";

export interface AgentOptions {
  /** Forms the system prompt, and is readable but not writable at `/agent`. */
  agent?: Agent | undefined;
  /** An AI SDK model, for `session.run` and `session.stream`. */
  model?: LanguageModel | undefined;
}

export interface Agent {
  /** Who the agent is. */
  soul?: string | undefined;
  /** How it works. */
  agentsMd?: string | undefined;
  skills?: readonly Skill[] | undefined;
}

export interface LoadedAgent extends Agent {
  skills: Skill[];
}

export interface Skill {
  /** Its folder in `/agent/skills`. */
  name: string;
  /** By relative path. The prompt shows the `description` in the front matter of `SKILL.md`. */
  files: Readonly<Record<string, string | Uint8Array>>;
}

export interface SessionOptions {
  /** The host's own tools, as a list or by name. To replace a tool, also disable it. */
  addTools?: readonly HostTool[] | Readonly<Record<string, Omit<HostTool, "name">>> | undefined;
  /** Names of tools that the model does not get. */
  disableTools?: readonly string[] | undefined;
}

/** It is trusted, and runs in the host's process. Its calls are audited, and its results and errors redacted. */
export interface HostTool<Input = any> {
  /** Up to 64 letters, digits, `_` and `-`. */
  name: string;
  description: string;
  /** A Standard Schema, such as Zod's, or JSON Schema. It must describe an object. */
  inputSchema: object;
  /** The result must be something that JSON can hold. A throw reaches the model as `{ error }`. */
  execute(input: Input, context: HostToolContext): unknown;
  /** The AI SDK's, for `session.run` and `session.stream`. */
  needsApproval?: boolean | ((input: Input, context: any) => boolean | PromiseLike<boolean>);
  /** The AI SDK's. It gets the redacted result. */
  toModelOutput?: ((result: any) => any) | undefined;
}

/** With the AI SDK, it also has what that gives a tool, such as `messages`. */
export interface HostToolContext {
  session: Session;
  abortSignal?: AbortSignal | undefined;
  toolCallId?: string | undefined;
}

export type NamedTool = Tool<any, any> & { name: string };

/** Tools by name, as the AI SDK and every adapter take them. */
export type Toolset = Record<string, Tool<any, any> & Pick<HostTool, "needsApproval">>;

/** What an adapter takes. A session stands for its `tools`. */
export type ToolSource = Session | Toolset;

export interface DispatchOptions {
  /** Aborts the running call, and `dispatch` rejects. */
  signal?: AbortSignal | undefined;
}

export interface AgentTurn {
  /** One agent turn: the AI SDK's `generateText` with the session's prompt and tools. */
  run(messages: TurnInput, options?: RunOptions): Promise<RunResult>;
  /** The same with `streamText`. It resolves as soon as the turn has started. */
  stream(messages: TurnInput, options?: StreamOptions): Promise<StreamResult>;
  /** What `run` sends as the system prompt, for a host that runs its own loop. */
  readonly systemPrompt: string;
  /** The session's tools, with more added or disabled, as a turn with these options would have them. */
  toolset(options?: SessionOptions): Toolset;
}

/** The user's text, or the conversation so far. A session keeps no messages. */
export type TurnInput = string | readonly ModelMessage[] | readonly UIMessage[];

/** `addTools` and `disableTools` are for this turn alone. */
export interface TurnOptions extends SessionOptions {
  /** Default: the home's. */
  model?: LanguageModel | undefined;
  /** The most calls to the model. Default 20, or no bound but `stopWhen` if that is given. */
  maxSteps?: number | undefined;
  /** The same as `abortSignal`. */
  signal?: AbortSignal | undefined;
}

/** `system` goes after the session's prompt, and `tools` beside the session's. */
export type SdkOptions<Call extends (options: any) => unknown> = Omit<
  Parameters<Call>[0],
  "model" | "prompt" | "messages"
>;

export type RunOptions = TurnOptions & SdkOptions<typeof generateText>;
export type StreamOptions = TurnOptions & SdkOptions<typeof streamText>;
export type RunResult = Awaited<ReturnType<typeof generateText>>;
export type StreamResult = ReturnType<typeof streamText>;
