// Gives a host's own tool what the built-in ones have: checked input, an audit record and a redacted result.
import type { HostTool, HostToolContext, Session, Toolset } from "../../index.js";
import { invalid, messageOf } from "../error.js";
import { isRecord } from "../options.js";
import { untilAborted } from "../signal.js";
import { toolOwners } from "../tools.js";
import { describeIssues, offeredSchema, readInput } from "./input.js";
import { type Redact, redactValue } from "./redact.js";

/** What the providers of models all accept. */
const NAME = /^[\w-]{1,64}$/;

/** What a host's tool needs of its session. */
export interface ToolHost {
  session: Session;
  redact: Redact;
  record(name: string, inputJson: string): Promise<void>;
}

type CallOptions = Omit<HostToolContext, "session">;

export function hostTool(name: unknown, definition: Omit<HostTool, "name">, host: ToolHost): Toolset[string] {
  if (!isRecord(definition)) throw invalid("A tool must be an object with name, description, inputSchema and execute.");
  if (typeof name !== "string" || !NAME.test(name)) {
    throw invalid(`A tool's name must be 1 to 64 letters, digits, _ or -, not ${JSON.stringify(name)}.`);
  }
  if (typeof definition.description !== "string") throw invalid(`The tool ${name} must have a description.`);
  if (typeof definition.execute !== "function") throw invalid(`The tool ${name} must have an execute function.`);
  if (toolOwners.get(definition) === host.session) return definition as Toolset[string];
  const input = readInput(name, definition.inputSchema);
  const run = audited(name, (value, context) => definition.execute(value, context), host);
  return {
    ...definition,
    description: definition.description,
    inputSchema: offeredSchema(input, host.redact),
    ...sdkHooks(definition),
    async execute(given, options) {
      try {
        const parsed = await input.parse(given);
        if (parsed.issues) throw new Error(describeIssues(parsed.issues));
        return await run(parsed.value, options, given);
      } catch (thrown) {
        return { error: host.redact(messageOf(thrown)) };
      }
    },
  };
}

/** The AI SDK's hooks of a tool, bound to it. `toModelOutput` expects the tool's own result, so it gets no failure. */
export function sdkHooks(tool: Pick<HostTool, "needsApproval" | "toModelOutput">) {
  const { needsApproval, toModelOutput } = tool;
  const show = (call: { output: unknown }) =>
    isFailure(call.output) ? { type: "json", value: call.output } : toModelOutput?.call(tool, call);
  return {
    ...(needsApproval && { needsApproval: typeof needsApproval === "function" ? needsApproval.bind(tool) : true }),
    ...(toModelOutput && { toModelOutput: show }),
  };
}

function isFailure(result: unknown): boolean {
  return isRecord(result) && typeof result.error === "string" && Object.keys(result).length === 1;
}

/** `given` is the input as the model wrote it. A failure is returned as `{ error }`. */
export function audited(name: string, execute: HostTool["execute"], { session, redact, record }: ToolHost) {
  return async (input: unknown, options: CallOptions | undefined, given = input): Promise<unknown> => {
    const signal = options?.abortSignal;
    try {
      await untilAborted(() => record(name, JSON.stringify(redactValue(given, redact))), signal);
      const result = await untilAborted(() => finalValue(execute(input, { ...options, session })), signal);
      return redactValue(result, redact);
    } catch (thrown) {
      return { error: redact(messageOf(thrown)) };
    }
  };
}

/** The AI SDK lets a tool yield drafts of its result. */
async function finalValue(result: unknown): Promise<unknown> {
  if (!isRecord(result) || !(Symbol.asyncIterator in result)) return result;
  let last: unknown;
  for await (const value of result as AsyncIterable<unknown>) last = value;
  return last;
}
