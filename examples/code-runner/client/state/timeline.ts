// The tenant's calls, newest first, and the check of their chain.
import type { Call, Chain, Excerpt, TimelinePage } from "../../shared/protocol.js";
import type { Api } from "../api.js";
import { Remote } from "./remote.js";

export class Timeline {
  readonly calls = new Remote(() => this.fetchPages());
  readonly chain = new Remote(() => this.api.call<Chain>("GET", "/chain"));
  private pages = 1;

  constructor(
    private readonly api: Api,
    private readonly onChange: () => Promise<void>,
  ) {}

  async load(): Promise<void> {
    await Promise.all([this.calls.load(), this.chain.load()]);
  }

  loadOlder(): void {
    this.pages++;
    this.calls.load();
  }

  diff(seq: number): Promise<Excerpt> {
    return this.api.call("GET", "/diff", { query: { seq } });
  }

  async undo(seq: number): Promise<void> {
    await this.api.call("POST", "/undo", { json: { seq } }).finally(this.onChange);
  }

  private async fetchPages(): Promise<TimelinePage> {
    const calls: Call[] = [];
    let next: number | undefined;
    for (let number = 0; number === 0 || (next && number < this.pages); number++) {
      const page = await this.api.call<TimelinePage>("GET", "/calls", { query: next ? { before: next } : {} });
      calls.push(...page.calls);
      next = page.next;
    }
    return { calls, next };
  }
}

/** The calls that stand undone. An undo that has itself been undone no longer counts. */
export function undoneCalls(newestFirst: Call[]): Set<number> {
  const undone = new Set<number>();
  for (const { seq, undoes } of newestFirst) {
    if (undoes !== undefined && !undone.has(seq)) undone.add(undoes);
  }
  return undone;
}
