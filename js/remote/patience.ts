// How long a call waits for a service that is away or busy, and how often it tries meanwhile.
import type { Endpoint } from "./endpoint.js";
import type { Setback } from "./setbacks.js";

const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 1000;
/** Where no service has ever answered, a wrong URL is likelier than a restart. */
const FIRST_CONTACT_MS = 1000;
/** An attempt that lasted so long was not turned away: it is a long call, whose connection a proxy has cut. */
const LONG_ATTEMPT_MS = 5000;

export class Patience {
  #firstSetbackAt: number | undefined;
  #pauses = 0;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly retryMs: number,
    private readonly madeAt: number,
  ) {}

  /** How long to wait before the next attempt, if there is to be one. */
  pauseAfter({ cause, waitMs }: Setback, attemptedAt: number): number | undefined {
    const now = performance.now();
    if (cause === "cut" && now - attemptedAt > LONG_ATTEMPT_MS) [this.#firstSetbackAt, this.#pauses] = [undefined, 0];
    this.#firstSetbackAt ??= now;
    if (cause === "away") this.endpoint.failingSince ??= now;
    // Calls that waited behind another through an outage do not each wait as long again.
    const since = Math.max(this.madeAt, Math.min(this.#firstSetbackAt, this.endpoint.failingSince ?? now));
    const isKnown = this.endpoint.hasAnswered || cause !== "away";
    const leftMs = since + (isKnown ? this.retryMs : Math.min(this.retryMs, FIRST_CONTACT_MS)) - now;
    const backoffMs = Math.min(FIRST_PAUSE_MS * 2 ** this.#pauses++, LONGEST_PAUSE_MS);
    // At random within bounds, so that the clients of a service that restarts do not all come back at once.
    const pauseMs = (waitMs ?? 0) + backoffMs * (0.5 + Math.random() / 2);
    return (waitMs ?? 0) < leftMs ? Math.min(pauseMs, leftMs) : undefined;
  }
}
