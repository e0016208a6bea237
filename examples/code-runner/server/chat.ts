// The chat: an agent that works in the tenant's sandbox, through `session.stream`.
import type { ModelMessage, TextStreamPart, ToolSet } from "ai";
import { z } from "zod";
import type { ChatEvent } from "../shared/protocol.js";
import { type Exchange, HttpError, messageOf, readJson } from "./http.js";
import { streamJob } from "./jobs.js";
import type { Tenant } from "./tenants.js";

export const SOUL = `You help the user with the files in /workspace. Look before you answer, and check your work by
running it. Keep your answers short. The user sees your tool calls, and can undo them.`;

/** It is kept in memory, until the user clears it or the runner stops. */
export class Conversation {
  /** For the model. */
  messages: ModelMessage[] = [];
  /** For a page that is opened later. */
  readonly events: ChatEvent[] = [];
}

function toEvent(part: TextStreamPart<ToolSet>, { hideKey }: Tenant): ChatEvent | undefined {
  switch (part.type) {
    case "text-delta":
      return { type: "text", text: part.text };
    case "tool-call":
      return { type: "toolCall", id: part.toolCallId, tool: part.toolName, input: part.input };
    case "tool-result":
      return { type: "toolResult", id: part.toolCallId, output: part.output };
    case "tool-error":
      return { type: "toolResult", id: part.toolCallId, output: { error: messageOf(part.error) } };
    case "error":
      return { type: "error", text: `The model could not answer: ${hideKey(messageOf(part.error))}` };
    case "abort":
      return { type: "notice", text: "Stopped." };
    case "finish":
      return part.finishReason === "tool-calls" || part.finishReason === "length"
        ? { type: "notice", text: "The agent reached the limit for one turn. Tell it to go on." }
        : undefined;
    default:
      return undefined;
  }
}

async function* takeTurn(tenant: Tenant, text: string, signal: AbortSignal): AsyncIterable<ChatEvent> {
  const { agent: session, conversation, hideKey } = tenant;
  yield { type: "user", text };
  const asked: ModelMessage[] = [...conversation.messages, { role: "user", content: text }];
  conversation.messages = asked;

  const turn = await session.stream(asked, {
    abortSignal: signal,
    // After each step, so that the model still knows what it did in a turn that was stopped.
    onStepFinish: ({ response }) => {
      conversation.messages = [...asked, ...response.messages];
    },
    onError: ({ error }) => console.error(`The model failed: ${hideKey(messageOf(error))}`),
  });
  for await (const part of turn.fullStream) {
    const event = toEvent(part, tenant);
    if (event) yield event;
  }
}

function requireIdle({ busy, agent }: Tenant): void {
  if (busy.has(agent)) {
    throw new HttpError(409, "BUSY", "The agent is working in another tab. Wait for it, or stop it there.");
  }
}

export async function sendMessage(tenant: Tenant, exchange: Exchange): Promise<void> {
  const { text } = await readJson(exchange, z.object({ text: z.string().trim().min(1) }));
  requireIdle(tenant);
  tenant.busy.add(tenant.agent);
  await streamJob<ChatEvent>(tenant, exchange, async (send, signal) => {
    for await (const event of takeTurn(tenant, text, signal)) {
      tenant.conversation.events.push(event);
      send(event);
    }
  });
  tenant.busy.delete(tenant.agent);
}

export function readChat({ conversation }: Tenant): ChatEvent[] {
  return conversation.events;
}

export function clearChat(tenant: Tenant): void {
  requireIdle(tenant);
  tenant.conversation = new Conversation();
}
