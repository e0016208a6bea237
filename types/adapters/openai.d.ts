import type { DispatchOptions, ToolSource } from "../../index.js";

/** Tools for the Chat Completions API, which many other providers speak too. */
export function openaiChatTools(source: ToolSource): OpenAIChatTools;
/** Tools for the Responses API. */
export function openaiResponsesTools(source: ToolSource): OpenAIResponsesTools;

export interface FunctionDefinition {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
  strict: false;
}

export interface OpenAIChatTools {
  /** For the request's `tools`. */
  definitions: { type: "function"; function: FunctionDefinition }[];
  /**
   * Runs the calls of `choices[0].message` in order. The results are the next messages. Their images follow in one
   * message with the role "user", since the API takes them in no other.
   */
  dispatch(
    message: {
      role: "assistant";
      tool_calls?: readonly { id: string; function?: { name: string; arguments: string } }[] | null | undefined;
    },
    options?: DispatchOptions,
  ): Promise<({ role: "tool"; tool_call_id: string; content: string } | { role: "user"; content: ChatPart[] })[]>;
}

export type ChatPart = { type: "text"; text: string } | { type: "image_url"; image_url: { url: string } };

export interface OpenAIResponsesTools {
  /** For the request's `tools`. */
  definitions: ({ type: "function" } & FunctionDefinition)[];
  /** Runs the response's calls in order. The results are the next request's `input`. */
  dispatch(
    response: { output: readonly { type: string }[] },
    options?: DispatchOptions,
  ): Promise<{ type: "function_call_output"; call_id: string; output: string | ResponsesPart[] }[]>;
}

/** A result with an image, such as a screenshot, has one of each. */
export type ResponsesPart = { type: "input_text"; text: string } | { type: "input_image"; image_url: string };
