// One agent turn, on the AI SDK.
import type * as Ai from "ai";
import type { AgentOptions, RunOptions, Toolset, TurnInput } from "../../index.js";
import { invalid, messageOf, SandboxError } from "../error.js";
import { isRecord } from "../options.js";
import { jsonSchemaOf } from "../schema.js";
import { anySignal } from "../signal.js";
import { audited, sdkHooks, type ToolHost } from "./host-tool.js";
import { describeIssues } from "./input.js";
import { checkModel } from "./model.js";
import { systemPrompt } from "./prompt.js";
import { adjustTools, enabledTools, nameTaken, type Slots, TOOL_OPTIONS } from "./toolset.js";

const DEFAULT_STEPS = 20;

type Sdk = typeof Ai;
type Call = Parameters<Sdk["generateText"]>[0];
/** `instructions` is what version 7 calls `system`. */
type Options = RunOptions & { instructions?: Call["system"] };

export interface TurnHost extends ToolHost, AgentOptions {
  slots: Slots;
  /** Aborted when the session or its home closes. */
  closing: AbortSignal[];
}

/** Loads the SDK, and gives the argument for its `generateText` or `streamText`. */
export async function prepareTurn(host: TurnHost, input: TurnInput, given: unknown): Promise<[Sdk, Call]> {
  for (const closing of host.closing) closing.throwIfAborted();
  const options = checked(given ?? {});
  const { addTools, disableTools, maxSteps, signal, abortSignal, system, instructions, ...passed } = options;
  const model = options.model ?? host.model;
  if (!model) throw invalid("This home has no model. Give an AI SDK model to createTenantHome, or to this turn.");
  const toolset = enabledTools(adjustTools(host.slots, { addTools, disableTools }, host));

  const sdk = await loadSdk();
  const tools = { ...forSdk(sdk, toolset), ...auditedSdkTools(options.tools ?? {}, toolset, host) };
  const steps = maxSteps ?? (options.stopWhen ? undefined : DEFAULT_STEPS);
  const call = {
    ...passed,
    model,
    tools,
    system: joinSystem(host.redact(systemPrompt(host.agent, Object.keys(tools))), instructions ?? system),
    messages: await modelMessages(sdk, input, tools),
    stopWhen: [options.stopWhen ?? [], steps ? sdk.stepCountIs(steps) : []].flat(),
    abortSignal: anySignal(signal, abortSignal, ...host.closing),
  };
  call.abortSignal.throwIfAborted();
  return [sdk, call];
}

/** Options that are not named here are the SDK's to judge. */
function checked(given: unknown): Options {
  if (!isRecord(given)) throw invalid("The options of a turn must be an object.");
  const { model, maxSteps, prompt, messages, tools } = given;
  checkModel(model);
  // The SDK would ignore a near miss such as disabledTools, and the model would get the tool.
  const misspelt = Object.keys(given).find((key) => /^(add|disable)/.test(key) && !TOOL_OPTIONS.includes(key));
  if (misspelt) throw invalid(`Unknown option ${misspelt}. Use ${TOOL_OPTIONS.join(" or ")}.`);
  if (prompt ?? messages) throw invalid("Give the prompt or the messages as the first argument, not as an option.");
  if (tools && !isRecord(tools)) throw invalid("tools must be an object of AI SDK tools. For a list, use addTools.");
  if (maxSteps !== undefined && !(Number.isInteger(maxSteps) && (maxSteps as number) > 0)) {
    throw invalid("maxSteps must be a whole number, from 1.");
  }
  for (const name of ["signal", "abortSignal"]) {
    if (given[name] && !(given[name] instanceof AbortSignal)) throw invalid(`${name} must be an AbortSignal.`);
  }
  return given;
}

async function loadSdk(): Promise<Sdk> {
  try {
    return (await import("ai")) as unknown as Sdk;
  } catch (cause) {
    const message = `An agent turn needs the AI SDK, version 6 or 7. Run: npm install ai\n${messageOf(cause)}`;
    throw new SandboxError("UNSUPPORTED", message, { cause });
  }
}

/** Given a Standard Schema, the SDK would tell the model that no object in it may have other properties. */
function forSdk(sdk: Sdk, toolset: Toolset): Ai.ToolSet {
  const convert = (tool: Toolset[string]) =>
    sdk.jsonSchema(jsonSchemaOf(tool), {
      async validate(value) {
        const result = await tool.inputSchema["~standard"].validate(value);
        if (result.issues) return { success: false, error: new Error(describeIssues(result.issues)) };
        return { success: true, value: result.value };
      },
    });
  return Object.fromEntries(
    Object.entries(toolset).map(([name, tool]) => [name, { ...tool, inputSchema: convert(tool) }]),
  );
}

/** The SDK's own `tools` option. One with no `execute` is run by the provider or by the caller, and stays as it is. */
function auditedSdkTools(tools: Ai.ToolSet, taken: Toolset, host: ToolHost): Ai.ToolSet {
  const entries = Object.entries(tools).map(([name, tool]) => {
    if (Object.hasOwn(taken, name)) throw nameTaken(name);
    const execute = tool?.execute?.bind(tool) as Parameters<typeof audited>[1] | undefined;
    return [name, execute ? { ...tool, ...sdkHooks(tool), execute: audited(name, execute, host) } : tool];
  });
  return Object.fromEntries(entries);
}

function joinSystem(own: string, added: Call["system"]): Call["system"] {
  if (!own || !added) return own || added;
  return typeof added === "string" ? `${own}\n\n${added}` : [{ role: "system", content: own }, ...[added].flat()];
}

async function modelMessages(sdk: Sdk, input: TurnInput, tools: Ai.ToolSet): Promise<Ai.ModelMessage[]> {
  if (typeof input === "string") return [{ role: "user", content: input }];
  if (!Array.isArray(input) || input.length === 0 || !input.every(isRecord)) {
    throw invalid("A turn takes the user's text, or a list of one or more messages.");
  }
  const isFromChatUi = input.every((message) => Array.isArray(message.parts));
  if (!isFromChatUi) return input as Ai.ModelMessage[];
  // A turn that its user stopped leaves a call with no result, which providers refuse.
  return sdk.convertToModelMessages(input as never, { tools, ignoreIncompleteToolCalls: true });
}
