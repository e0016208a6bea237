import { AsyncResource } from "node:async_hooks";
import type {
  AgentOptions,
  Attachments,
  BashOptions,
  BashResult,
  CustomCommand,
  OutputChunk,
  Session,
  SessionOptions,
  Tools,
} from "../index.js";
import { SessionAgent } from "./agent/session-agent.js";
import { CommandRun } from "./commands.js";
import { invalid } from "./error.js";
import type { Description, Invocation, SessionHandle } from "./native.js";
import { engine, fileMethods, type Listener, request } from "./requests.js";
import { settings } from "./tools.js";
import { workspaceMethods } from "./workspace/methods.js";

/** What a session takes from its home. */
export interface Setting extends Description {
  tenantId: string;
  agentOptions: AgentOptions;
  redact(text: string): string;
  /** Aborted when the home closes. */
  closing: AbortSignal;
  attachments: Attachments;
  commands: ReadonlyMap<string, CustomCommand>;
  approval: CustomCommand | undefined;
}

export function createSession(handle: SessionHandle, id: string, setting: Setting, given?: SessionOptions): Session {
  let agent: SessionAgent;
  const release = () => request<void>((number) => handle.close(number));
  const close = () => {
    agent.close();
    return release();
  };
  const session: Session = {
    id,
    bash(command, options) {
      const isHeard = setting.commands.size > 0 || setting.approval || options?.onOutput;
      const listener = isHeard ? new ScriptListener(setting, id, options?.onOutput) : undefined;
      if (options?.signal) return runAbortable(handle, command, options, options.signal, listener);
      return request((number) => handle.bash(number, command, options, false), listener);
    },
    ...fileMethods((...args) => handle.files(...args)),
    ...workspaceMethods(handle, setting),
    get tools() {
      return agent.tools as Tools;
    },
    get systemPrompt() {
      return agent.systemPrompt;
    },
    toolset: (options) => agent.toolset(options),
    run: (messages, options) => agent.run(messages, options),
    stream: (messages, options) => agent.stream(messages, options),
    close,
    [Symbol.asyncDispose]: close,
  };
  try {
    agent = new SessionAgent(session, handle, setting, given);
  } catch (thrown) {
    release();
    throw thrown;
  }
  settings.set(session, setting);
  return session;
}

async function runAbortable(
  handle: SessionHandle,
  command: string,
  options: BashOptions,
  signal: AbortSignal,
  listener: Listener | undefined,
): Promise<BashResult> {
  if (typeof signal.addEventListener !== "function") throw invalid("signal must be an AbortSignal.");
  let abort = () => {};
  try {
    return await request((number) => {
      handle.bash(number, command, options, signal.aborted);
      abort = () => engine.abort(number);
      signal.addEventListener("abort", abort);
    }, listener);
  } finally {
    signal.removeEventListener("abort", abort);
  }
}

/** Calls the host's callbacks in the async context of the call, so that they see its AsyncLocalStorage. */
class ScriptListener implements Listener {
  readonly #context = new AsyncResource("tenantbox");
  readonly #running = new Map<number, CommandRun>();

  constructor(
    private readonly setting: Setting,
    private readonly sessionId: string,
    private onOutput: BashOptions["onOutput"],
  ) {}

  output(chunks: OutputChunk[]): void {
    try {
      for (const chunk of chunks) if (this.onOutput) this.#context.runInAsyncScope(this.onOutput, undefined, chunk);
    } catch (thrown) {
      // A fault in a progress display should cost neither the result nor the process.
      this.onOutput = undefined;
      process.emitWarning(new Error("tenantbox: onOutput threw, and gets no more of this call", { cause: thrown }));
    }
  }

  startCommand([number, invocation]: [number, Invocation]): void {
    const command = (this.setting.commands.get(invocation.name) ?? this.setting.approval) as CustomCommand;
    const run = new CommandRun(number);
    this.#running.set(number, run);
    this.#context
      .runInAsyncScope(run.run, run, command, invocation, this.setting.tenantId, this.sessionId)
      .then(() => this.#running.delete(number));
  }

  stopCommand(number: number): void {
    this.#running.get(number)?.stop();
  }
}
