// The part of a session that a model works through: its tools, its prompt and its turns.
import type { AgentTurn, Session, SessionOptions, Tools, Toolset, TurnInput } from "../../index.js";
import { SandboxError } from "../error.js";
import type { SessionHandle } from "../native.js";
import { checkOptions } from "../options.js";
import { request } from "../requests.js";
import type { Setting } from "../session.js";
import { SUB_AGENT_TOOL, subAgentTool } from "../sub-agent/tool.js";
import { createTools, TOOL_NAMES } from "../tools.js";
import { hostTool, type ToolHost } from "./host-tool.js";
import { systemPrompt } from "./prompt.js";
import { adjustTools, enabledTools, type Slots, TOOL_OPTIONS } from "./toolset.js";
import { prepareTurn } from "./turn.js";

/** Builds nothing until it is asked, since many sessions only ever run scripts. */
export class SessionAgent {
  readonly #host: ToolHost;
  #slots: Slots | undefined;
  #tools: Toolset | undefined;
  #closing: AbortController | undefined;
  #isClosed = false;

  constructor(
    session: Session,
    handle: SessionHandle,
    private readonly setting: Setting,
    options: SessionOptions | undefined,
  ) {
    const record = (name: string, input: string) => request<void>((number) => handle.recordTool(number, name, input));
    this.#host = { session, record, redact: setting.redact };
    checkOptions("openSession", options, TOOL_OPTIONS);
    if (options) this.#slots = adjustTools(this.#builtIn(), options, this.#host);
  }

  get tools(): Toolset {
    this.#tools ??= this.toolset();
    return this.#tools;
  }

  get systemPrompt(): string {
    return this.setting.redact(systemPrompt(this.setting.agentOptions.agent, Object.keys(this.tools)));
  }

  toolset(options?: SessionOptions): Toolset {
    checkOptions("toolset", options, TOOL_OPTIONS);
    return enabledTools(adjustTools(this.#ownSlots(), options, this.#host));
  }

  async run(messages: TurnInput, options: unknown): ReturnType<AgentTurn["run"]> {
    const [sdk, call] = await this.#prepare(messages, options);
    return sdk.generateText(call);
  }

  async stream(messages: TurnInput, options: unknown): ReturnType<AgentTurn["stream"]> {
    const [sdk, call] = await this.#prepare(messages, options);
    return sdk.streamText(call as Parameters<typeof sdk.streamText>[0]);
  }

  /** Aborts the turns under way, which would otherwise go on calling the model with tools that can only fail. */
  close(): void {
    this.#isClosed = true;
    this.#closing?.abort(closed());
  }

  #prepare(messages: TurnInput, options: unknown) {
    if (this.#isClosed) throw closed();
    this.#closing ??= new AbortController();
    const { agent, model } = this.setting.agentOptions;
    const closing = [this.#closing.signal, this.setting.closing];
    return prepareTurn({ ...this.#host, agent, model, slots: this.#ownSlots(), closing }, messages, options);
  }

  #ownSlots(): Slots {
    this.#slots ??= this.#builtIn();
    return this.#slots;
  }

  #builtIn(): Slots {
    const tools: Partial<Tools> = this.setting.hasShell ? createTools(this.#host.session, this.setting) : {};
    const slots = new Map<string, Toolset[string] | undefined>(TOOL_NAMES.map((name) => [name, tools[name]]));
    const { subAgent } = this.setting;
    if (subAgent) slots.set(SUB_AGENT_TOOL, hostTool(SUB_AGENT_TOOL, subAgentTool(subAgent, this.setting), this.#host));
    return slots;
  }
}

function closed(): SandboxError {
  return new SandboxError("CLOSED", "This session is closed. Call openSession again.");
}
