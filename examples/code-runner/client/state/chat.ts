// The conversation with the agent.
import { signal } from "@preact/signals";
import type { ChatEvent } from "../../shared/protocol.js";
import { type Api, failureOf } from "../api.js";
import { Job } from "./job.js";
import { Remote } from "./remote.js";

export type ToolUse = Extract<ChatEvent, { type: "toolCall" }> & { output?: unknown };
export type ChatItem = Exclude<ChatEvent, { type: "toolCall" | "toolResult" }> | ToolUse;

/** Text joins the text before it, and a result joins its call. */
function withEvent(items: ChatItem[], event: ChatEvent): ChatItem[] {
  const last = items.at(-1);
  if (event.type === "text" && last?.type === "text") return items.with(-1, { ...last, text: last.text + event.text });
  if (event.type !== "toolResult") return [...items, event];
  const call = items.findLast((item) => item.type === "toolCall" && item.id === event.id);
  return items.map((item) => (item === call ? { ...item, output: event.output } : item));
}

export class Chat {
  readonly items = new Remote(async () => (await this.api.call<ChatEvent[]>("GET", "/chat")).reduce(withEvent, []));
  readonly draft = signal("");
  readonly job: Job<ChatEvent>;

  constructor(
    private readonly api: Api,
    readonly model: string,
    private readonly onChange: () => Promise<void>,
  ) {
    this.job = new Job(api, "/chat");
    this.items.load();
  }

  async send(text: string): Promise<void> {
    if (this.job.isRunning.value || !text.trim()) return;
    const before = this.items.data.value;
    this.draft.value = "";
    try {
      await this.job.run({ text }, (event) => this.add(event));
    } catch (error) {
      const wasRefused = this.items.data.value === before;
      if (wasRefused) this.draft.value ||= text;
      this.add({ type: "error", text: failureOf(error).message });
    }
    await this.onChange();
  }

  async clear(): Promise<void> {
    await this.api.call("DELETE", "/chat");
    await this.items.load();
  }

  private add(event: ChatEvent): void {
    this.items.data.value = withEvent(this.items.data.value ?? [], event);
    if (event.type === "toolResult") this.onChange();
  }
}
