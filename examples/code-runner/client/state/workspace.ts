import { Api } from "../api.js";
import { Chat } from "./chat.js";
import { Files } from "./files.js";
import { Runner } from "./runner.js";
import { Timeline } from "./timeline.js";

/** All that the page knows of one tenant. Its parts can reach only that tenant's routes. */
export class Workspace {
  readonly runner: Runner;
  readonly files: Files;
  readonly timeline: Timeline;
  readonly chat: Chat | undefined;

  constructor(
    readonly id: string,
    model: string | undefined,
  ) {
    const api = new Api(`/tenants/${id}`);
    const refresh = () => this.refresh();
    this.files = new Files(api, refresh);
    this.timeline = new Timeline(api, refresh);
    this.chat = model ? new Chat(api, model, refresh) : undefined;
    this.runner = new Runner(api, id, (changes) => {
      this.files.reveal(changes.map(({ path }) => path));
      refresh();
    });
  }

  async refresh(): Promise<void> {
    await Promise.all([this.files.load(), this.timeline.load()]);
  }

  stop(): void {
    this.runner.job.stop();
    this.chat?.job.stop();
  }
}
