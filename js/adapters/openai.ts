// Tools for OpenAI's Chat Completions and Responses APIs.
import type { SandboxImage, ToolSource } from "../../index.js";
import type { ChatPart, OpenAIChatTools, OpenAIResponsesTools, ResponsesPart } from "../../types/adapters/openai.js";
import { messageOf } from "../error.js";
import { dispatch } from "./dispatcher.js";
import { asContent, dataUrl, type Entry, entriesWithoutApproval } from "./toolset.js";

type FunctionCall = { type: "function_call"; call_id: string; name: string; arguments: string };

export function openaiChatTools(source: ToolSource): OpenAIChatTools {
  const entries = entriesWithoutApproval(source);
  return {
    definitions: entries.map((entry) => ({ type: "function", function: functionOf(entry) })),
    async dispatch(message, options) {
      // A whole completion has no tool_calls either, and must not pass for a reply without any.
      const calls = message?.role === "assistant" ? (message.tool_calls ?? []) : undefined;
      // In this API only a user's message may have images, and it must come after all of the results.
      const images: ChatPart[] = [];
      const answers = await dispatch(entries, calls as NonNullable<typeof calls>, options, async (item, call) => {
        const { id, function: called } = item;
        if (!called) return undefined;
        const result = await runOnJson(called.arguments, (input) => call(called.name, input, id));
        const content = asContent(result, (text, image) => {
          images.push(...chatParts(id, image));
          return text;
        });
        return { role: "tool" as const, tool_call_id: id, content };
      });
      return images.length > 0 ? [...answers, { role: "user", content: images }] : answers;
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
        return { type: "function_call_output" as const, call_id, output: asContent(result, responsesParts) };
      }),
  };
}

function chatParts(callId: string, image: SandboxImage): ChatPart[] {
  return [
    { type: "text", text: `This image is part of the result of the tool call ${callId}, and is not from the user.` },
    { type: "image_url", image_url: { url: dataUrl(image) } },
  ];
}

function responsesParts(text: string, image: SandboxImage): ResponsesPart[] {
  return [
    { type: "input_text", text },
    { type: "input_image", image_url: dataUrl(image) },
  ];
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
