import { signal } from "@preact/signals";
import type { JobEvent } from "../../shared/protocol.js";
import { type Api, ApiError, lostConnection } from "../api.js";
import { report } from "./toasts.js";

async function* readLines(body: NonNullable<Response["body"]>): AsyncIterable<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { done, value } = await reader.read().catch(lostConnection);
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    yield* lines;
  }
}

/** A request that streams events, and that can be stopped. */
export class Job<Event extends { type: string }> {
  readonly isRunning = signal(false);
  private id: string | undefined;
  private isStopWanted = false;

  constructor(
    private readonly api: Api,
    private readonly path: string,
  ) {}

  async run(json: unknown, onEvent: (event: Event) => void): Promise<void> {
    this.id = undefined;
    this.isStopWanted = false;
    this.isRunning.value = true;
    try {
      const { body } = await this.api.fetch("POST", this.path, { json });
      for await (const line of readLines(body ?? lostConnection())) {
        const event: JobEvent<never> = JSON.parse(line);
        if (event.type === "started") this.started(event.id);
        else if (event.type === "failed") throw new ApiError("FAILED", event.message);
        else onEvent(event);
      }
    } finally {
      this.isRunning.value = false;
    }
  }

  stop(): void {
    this.isStopWanted = true;
    if (this.id && this.isRunning.value) this.api.call("POST", "/stop", { json: { id: this.id } }).catch(report);
  }

  private started(id: string): void {
    this.id = id;
    if (this.isStopWanted) this.stop();
  }
}
