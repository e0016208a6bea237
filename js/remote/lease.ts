// The service's handle on a home. It expires unless it is renewed, and is lost in a restart, so it is opened again.
import { clearInterval, setInterval } from "node:timers";
import type { AuditRecord } from "../../index.js";
import { SandboxError } from "../error.js";
import type { Description } from "../native.js";
import { notAService } from "./answers.js";
import type { Call } from "./call.js";
import type { Ask, Client, Lease } from "./client.js";
import { inTurn } from "./lanes.js";

/** How long a goodbye waits for a service that is away. */
export const PARTING_MS = 500;

/** The service's answer to the opening of a home. */
export interface Opened {
  home: string;
  description: Description;
  expiresInMs: number;
}

export interface Terms {
  tenantPath: string;
  /** The body that opens the home again. A volume in memory has none, since it is lost with its handle. */
  reopening: string | undefined;
  onAudit(records: AuditRecord[]): void;
  onReopened(): Promise<void>;
}

export class HomeLease implements Lease {
  id: string;
  readonly #renewal: NodeJS.Timeout;
  #replacing: Promise<void> | undefined;
  /** The last audit record that the service has announced, and the last that `onAudit` has had. */
  #announced = 0;
  #delivered = 0;

  constructor(
    readonly client: Client,
    private readonly terms: Terms,
    opened: Opened,
  ) {
    this.id = checked(opened).home;
    this.#renewal = renewWhileUsed(new WeakRef(this), opened.expiresInMs / 3);
  }

  /** Settles once `onAudit` has had the call's records. */
  async send<T>(ask: Ask, call?: Call): Promise<T> {
    try {
      return await this.client.send<T>(ask, call, this);
    } finally {
      if (this.#announced > this.#delivered) await inTurn(this, () => this.#fetchAudit());
    }
  }

  async replace(staleId: string): Promise<void> {
    if (staleId !== this.id) return;
    if (this.#replacing) return this.#replacing;
    this.#replacing = this.#reopen().finally(() => {
      this.#replacing = undefined;
    });
    await this.#replacing;
    await this.terms.onReopened();
  }

  noteAudit(seq: number): void {
    this.#announced = Math.max(this.#announced, seq);
  }

  renew(): void {
    const ask = { method: "POST", path: `${this.#path}/renew`, isRepeatable: true, isBackground: true } as const;
    // If the handle is gone, the next call gets another.
    this.client.send(ask).catch(() => {});
  }

  /** Never rejects: a handle that the service does not hear of again expires. */
  async end(): Promise<void> {
    clearInterval(this.#renewal);
    const ask = { method: "DELETE", path: this.#path, isRepeatable: true, retryMs: PARTING_MS } as const;
    this.#deliver(await this.client.send<AuditRecord[]>(ask).catch(() => []));
  }

  get #path(): string {
    return `${this.terms.tenantPath}/homes/${encodeURIComponent(this.id)}`;
  }

  async #reopen(): Promise<void> {
    const { tenantPath, reopening: body } = this.terms;
    if (!body) {
      const message = "This home's volume was in the service's memory, and is gone. Call createTenantHome again.";
      throw new SandboxError("CLOSED", message);
    }
    this.id = checked(await this.client.send({ method: "POST", path: `${tenantPath}/homes`, body })).home;
  }

  /** The call has run, so a failure here must not pass for the call's. */
  async #fetchAudit(): Promise<void> {
    const announced = this.#announced;
    if (announced <= this.#delivered) return;
    const ask = { method: "GET", path: `${this.#path}/audit?after=${this.#delivered}`, isRepeatable: true } as const;
    try {
      this.#deliver(await this.client.send(ask));
    } catch (cause) {
      if (this.#announced === announced) this.#announced = this.#delivered;
      process.emitWarning(new Error("tenantbox: onAudit may miss some records. audit.list has them all.", { cause }));
    }
  }

  #deliver(records: AuditRecord[]): void {
    const fresh = records.filter(({ seq }) => seq > this.#delivered);
    this.#delivered = fresh.at(-1)?.seq ?? this.#delivered;
    if (fresh.length > 0) this.terms.onAudit(fresh);
  }
}

function checked(opened: Opened): Opened {
  if (typeof opened?.home !== "string" || !(opened.expiresInMs > 0) || !opened.description) throw notAService();
  return opened;
}

/** Held weakly, so that a home which was dropped unclosed expires on the service. */
function renewWhileUsed(lease: WeakRef<HomeLease>, everyMs: number): NodeJS.Timeout {
  const renew = () => {
    const held = lease.deref();
    if (held) held.renew();
    else clearInterval(timer);
  };
  const timer = setInterval(renew, Math.min(everyMs, 2 ** 31 - 1)).unref();
  return timer;
}
