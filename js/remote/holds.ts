// Counts a home's handles on each of its sessions. The service knows only whether the home has any.
import type { Call } from "./call.js";
import { inTurn } from "./lanes.js";
import { type HomeLease, PARTING_MS } from "./lease.js";
import { bodyOf } from "./values.js";

export class Holds {
  /** By the session's path. Each count is also a lane, so that a goodbye never overtakes the next opening. */
  readonly #counts = new Map<string, { handles: number }>();

  constructor(
    private readonly lease: HomeLease,
    private readonly keepsSessions: boolean,
  ) {}

  async take(path: string, call: Call): Promise<void> {
    const count = this.#counts.get(path) ?? { handles: 0 };
    this.#counts.set(path, count);
    count.handles++;
    try {
      await inTurn(count, () => this.lease.send(this.#holding(path), call));
    } catch (thrown) {
      if (--count.handles === 0) this.#counts.delete(path);
      throw thrown;
    }
  }

  /** Never rejects: the service lets go of the session with the home at the latest. */
  async drop(path: string): Promise<void> {
    const count = this.#counts.get(path);
    if (!count || --count.handles > 0) return;
    const ask = { method: "DELETE", path, isRepeatable: true, retryMs: PARTING_MS } as const;
    await inTurn(count, () => this.lease.send(ask)).catch(() => {});
    if (count.handles === 0) this.#counts.delete(path);
  }

  /** For a new handle on the home. Any call opens its session again, but does not ask that it be kept. */
  async restore(): Promise<void> {
    if (!this.keepsSessions) return;
    for (const path of this.#counts.keys()) await this.lease.send(this.#holding(path));
  }

  #holding(path: string) {
    return {
      method: "PUT",
      path,
      body: bodyOf({ keep: this.keepsSessions || undefined }),
      isRepeatable: true,
    } as const;
  }
}
