import { AsyncResource } from "node:async_hooks";
import type {
  AgentOptions,
  Attachments,
  BashOptions,
  BashResult,
  CustomCommand,
  Session,
  SessionOptions,
  Tools,
} from "../index.js";
import { SessionAgent } from "./agent/session-agent.js";
import { CommandRun } from "./commands.js";
import { invalid } from "./error.js";
import type { Chunk, Description, Invocation, SessionHandle } from "./native.js";
import { type Control, fileMethods, type Listener, request } from "./requests.js";
import { untilAborted } from "./signal.js";
import { isStream, StreamedInput } from "./stdin.js";
import type { SubAgent } from "./sub-agent/options.js";
import { settings } from "./tools.js";
import { workspaceMethods } from "./workspace/methods.js";

/** What a session takes from its home. */
export interface Setting extends Description {
  tenantId: string;
  agentOptions: AgentOptions;
  redact(text: string): string;
  control: Control;
  /** Aborted when the home closes. */
  closing: AbortSignal;
  attachments: Attachments;
  commands: ReadonlyMap<string, CustomCommand>;
  approval: CustomCommand | undefined;
  subAgent: SubAgent | undefined;
}

/** Kept beside the sessions, as their settings are. */
export const handles = new WeakMap<Session, SessionHandle>();

export function handleOf(session: Session): SessionHandle {
  const handle = handles.get(session);
  if (!handle) throw invalid("session must be what openSession resolves to.");
  return handle;
}

/** What a tool gives in the Model Context Protocol. */
export interface ProviderToolResult {
  content?: { type: string; text?: string; data?: string; mimeType?: string }[];
  isError?: boolean;
}

/** Calls a tool that the provider has on the session's machine. The call is audited, and its result redacted. */
export async function callProviderTool(
  session: Session,
  name: string,
  input: object,
  options?: { signal?: AbortSignal | undefined },
): Promise<ProviderToolResult> {
  const call = () => request<string>((id) => handleOf(session).callProviderTool(id, name, JSON.stringify(input)));
  return JSON.parse(await untilAborted(call, options?.signal));
}

export function createSession(handle: SessionHandle, id: string, setting: Setting, given?: SessionOptions): Session {
  let agent: SessionAgent;
  const release = () => request<void>((number) => handle.close(number));
  const close = () => {
    agent.close();
    return release();
  };
  const runScript = (command: string, options: BashOptions | undefined, input?: StreamedInput) => {
    const isHeard =
      setting.commands.size > 0 || setting.approval || input || options?.onOutput || options?.onOutputBytes;
    const listener = isHeard ? new ScriptListener(setting, id, outputListener(options), input) : undefined;
    const start = (number: number, isAborted = false) => handle.bash(number, command, options, isAborted, !!input);
    if (!options?.signal) return request<BashResult>(start, listener);
    return runAbortable(start, options.signal, listener, setting.control);
  };
  const runWithStream = async (stream: AsyncIterable<unknown>, command: string, options: BashOptions) => {
    const input = new StreamedInput(stream, setting.control);
    return input.during(runScript(command, { ...options, stdin: undefined }, input));
  };
  const session: Session = {
    id,
    bash(command, options) {
      if (isStream(options?.stdin)) return runWithStream(options.stdin, command, options);
      return runScript(command, options);
    },
    cwd: () => request((number) => handle.cwd(number)),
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
  handles.set(session, handle);
  return session;
}

async function runAbortable(
  start: (request: number, isAborted: boolean) => void,
  signal: AbortSignal,
  listener: Listener | undefined,
  control: Control,
): Promise<BashResult> {
  if (typeof signal.addEventListener !== "function") throw invalid("signal must be an AbortSignal.");
  let abort = () => {};
  try {
    return await request((number) => {
      start(number, signal.aborted);
      abort = () => control.abort(number);
      signal.addEventListener("abort", abort);
    }, listener);
  } finally {
    signal.removeEventListener("abort", abort);
  }
}

function outputListener(options: BashOptions | undefined): ((chunk: Chunk) => void) | undefined {
  const { onOutput, onOutputBytes } = options ?? {};
  if (onOutputBytes) return ({ stream, content }) => onOutputBytes({ stream, bytes: content as Buffer });
  return onOutput && (({ stream, content }) => onOutput({ stream, text: content as string }));
}

/** Calls the host's callbacks in the async context of the call, so that they see its AsyncLocalStorage. */
class ScriptListener implements Listener {
  readonly #context = new AsyncResource("tenantbox");
  readonly #running = new Map<number, CommandRun>();

  constructor(
    private readonly setting: Setting,
    private readonly sessionId: string,
    private onOutput: ((chunk: Chunk) => void) | undefined,
    private readonly stdin: StreamedInput | undefined,
  ) {}

  input(request: number): void {
    this.#context.runInAsyncScope(() => this.stdin?.feed(request));
  }

  output(chunks: Chunk[]): void {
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
    const run = new CommandRun(number, this.setting.control);
    this.#running.set(number, run);
    this.#context
      .runInAsyncScope(run.run, run, command, invocation, this.setting.tenantId, this.sessionId)
      .then(() => this.#running.delete(number));
  }

  stopCommand(number: number): void {
    this.#running.get(number)?.stop();
  }
}
