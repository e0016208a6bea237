// Tools for OpenAI's Chat Completions and Responses APIs.
import type { ToolSource } from "../../index.js";
import type { OpenAIChatTools, OpenAIResponsesTools } from "../../types/adapters/openai.js";
import { messageOf } from "../error.js";
import { dispatch } from "./dispatcher.js";
import { asText, type Entry, entriesWithoutApproval } from "./toolset.js";

type FunctionCall = { type: "function_call"; call_id: string; name: string; arguments: string };

export function openaiChatTools(source: ToolSource): OpenAIChatTools {
  const entries = entriesWithoutApproval(source);
  return {
    definitions: entries.map((entry) => ({ type: "function", function: functionOf(entry) })),
    dispatch(message, options) {
      // A whole completion has no tool_calls either, and must not pass for a reply without any.
      const calls = message?.role === "assistant" ? (message.tool_calls ?? []) : undefined;
      return dispatch(entries, calls as NonNullable<typeof calls>, options, async ({ id, function: called }, call) => {
        if (!called) return undefined;
        const result = await runOnJson(called.arguments, (input) => call(called.name, input, id));
        return { role: "tool" as const, tool_call_id: id, content: asText(result) };
      });
    },
  };
}

export function openaiResponsesTools(source: ToolSource): OpenAIResponsesTools {
  const entries = entriesWithoutApproval(source);
  return {
    definitions: entries.map((entry) => ({ type: "function", ...functionOf(entry) })),
    dispatch: (response, options) =>
      dispatch(entries, response?.output, options, async (item, call) => {
        if (item.type !== "function_call") return undefined;
        const { call_id, name, arguments: json } = item as FunctionCall;
        const result = await runOnJson(json, (input) => call(name, input, call_id));
        return { type: "function_call_output" as const, call_id, output: asText(result) };
      }),
  };
}

/** Runs a tool on the JSON that a model wrote, which need not be valid. Models send "" for no input. */
async function runOnJson(json: string, run: (input: unknown) => Promise<unknown>): Promise<unknown> {
  let input: unknown;
  try {
    input = JSON.parse(json || "{}");
  } catch (thrown) {
    return { error: `The input is not valid JSON: ${messageOf(thrown)}.` };
  }
  return run(input);
}

/** Strict mode has no optional properties. The tool checks its input anyway. */
function functionOf({ name, description, jsonSchema }: Entry) {
  return { name, description, parameters: jsonSchema, strict: false as const };
}
