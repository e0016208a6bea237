import type { DispatchOptions, SandboxImage, ToolSource } from "../../index.js";

/** Tools for Anthropic's Messages API. */
export function anthropicTools(source: ToolSource): AnthropicTools;

export interface AnthropicTools {
  /** For the request's `tools`. */
  definitions: { name: string; description: string; input_schema: { type: "object"; [keyword: string]: unknown } }[];
  /** Runs the message's calls in order. The results are the `content` of the next user message. */
  dispatch(
    message: { content: readonly { type: string }[] },
    options?: DispatchOptions,
  ): Promise<
    { type: "tool_result"; tool_use_id: string; content: string | AnthropicResultBlock[]; is_error: boolean }[]
  >;
}

/** A result with an image, such as a screenshot, has one of each. */
export type AnthropicResultBlock =
  | { type: "text"; text: string }
  | { type: "image"; source: { type: "base64"; media_type: SandboxImage["mediaType"]; data: string } };
