// One connector's sandboxes. Each is a session of the tenant, in a home of its own, since a home has one image and size.
import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { ProvisionInput, Session, TenantHome, TenantHomeOptions } from "../../index.js";
import { SandboxError } from "../error.js";
import { createTenantHome } from "../home.js";
import type { Caps, Shape } from "./caps.js";
import type { Base } from "./config.js";
import { type Entry, type Holder, Ledger } from "./ledger.js";

const DEFAULT_LIFETIME_MS = 2 * 3600 * 1000;

type Place = Pick<TenantHomeOptions, "tenantId" | "dataDir" | "onAudit">;

interface Sandbox extends Holder {
  session: Promise<Session>;
}

export class Sandboxes {
  readonly #open = new Map<string, Sandbox>();
  #closing: Promise<void> | undefined;

  private constructor(
    private readonly place: Place,
    private readonly base: Base,
    private readonly caps: Caps,
    /** Keeps the volume, and any machines of an earlier process, for as long as the connector is open. */
    private readonly home: TenantHome,
    private readonly ledger: Ledger,
  ) {}

  static async open(place: Place, base: Base, caps: Caps): Promise<Sandboxes> {
    const home = await openHome(place, base, caps.defaults);
    try {
      const ledger = Ledger.join(place, base.provider);
      return new Sandboxes(place, base, caps, home, ledger);
    } catch (thrown) {
      await home.close();
      throw thrown;
    }
  }

  /** Resolves once the machine runs. */
  async provision(request: ProvisionInput, signal: AbortSignal | undefined): Promise<string> {
    await this.#endExpired();
    const id = `sbx-${randomBytes(12).toString("hex")}`;
    const expiresAt = Date.now() + (this.base.provider.lifetimeMs ?? DEFAULT_LIFETIME_MS);
    const { session } = this.#activate(id, { request, expiresAt, isActive: false });
    try {
      const timeoutMs = this.base.limits.maxTimeoutMs;
      const { exitCode, stderr } = await (await session).bash(": os_provision_sandbox", { signal, timeoutMs });
      if (exitCode !== 0) throw new Error(`The sandbox did not start (exit code ${exitCode}). ${stderr}`.trim());
      return id;
    } catch (thrown) {
      await this.#end(id);
      throw thrown;
    }
  }

  async session(id: string): Promise<Session> {
    await this.#endExpired();
    const entry = this.#entry(id);
    return (this.#open.get(id) ?? this.#activate(id, entry)).session;
  }

  async terminate(id: string): Promise<void> {
    await this.#endExpired();
    const { request, isActive } = this.#entry(id);
    // The machine of an earlier process ends when its session closes.
    if (isActive && this.ledger.holdersOf(id).length === 0) this.#hold(id, this.caps.shape(request), request.env);
    await this.#end(id);
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    const own = [...this.#open.keys()];
    await Promise.all([...this.#open.values()].map((sandbox) => sandbox.close()));
    try {
      // The tenant's last home also ends the machines of an earlier process.
      this.ledger.deactivate(this.ledger.isShared ? own : [...this.ledger.entries.keys()]);
    } finally {
      this.ledger.leave();
      await this.home.close();
    }
  }

  #entry(id: string): Entry {
    this.#checkOpen();
    const entry = this.ledger.entries.get(id);
    if (entry && !this.ledger.ending.has(id)) return entry;
    const message = "Sandbox not found: it was terminated, has expired, or never was. Call os_provision_sandbox.";
    throw new SandboxError("SANDBOX_NOT_FOUND", message);
  }

  #checkOpen(): void {
    if (this.#closing) throw new SandboxError("CLOSED", "This connector is closed.");
  }

  /** The caps are checked again for an old id, as the host may have lowered them. */
  #activate(id: string, entry: Entry): Sandbox {
    this.#checkOpen();
    this.caps.check(entry.request);
    if (!entry.isActive) {
      this.caps.checkRoom(this.ledger.idsWhere(({ isActive }) => isActive));
      this.ledger.set(id, { ...entry, isActive: true });
    }
    return this.#hold(id, this.caps.shape(entry.request), entry.request.env);
  }

  #hold(id: string, shape: Shape, env: ProvisionInput["env"]): Sandbox {
    const { base } = this;
    // A pool is for one image and size, and a model's choices must not add to what the host keeps warm.
    const provider = isDeepStrictEqual(shape, this.caps.defaults)
      ? base.provider
      : { ...base.provider, warmPods: undefined };
    // The host's variables win over the model's.
    const home = openHome(this.place, { ...base, provider, env: { ...env, ...provider.env, ...base.env } }, shape);
    const session = home.then((opened) => opened.openSession(id));
    let closed: Promise<void> | undefined;
    const close = async () => {
      // A failure to open is for whoever asked for the session.
      await session.catch(() => {});
      await home.then((opened) => opened.close()).catch(() => {});
      this.#open.delete(id);
      this.ledger.holders.delete(sandbox);
    };
    const sandbox: Sandbox = { id, session, close: () => (closed ??= close()) };
    this.#open.set(id, sandbox);
    this.ledger.holders.add(sandbox);
    return sandbox;
  }

  /** It counts towards the cap until its machine is gone. */
  async #end(id: string): Promise<void> {
    this.ledger.ending.add(id);
    await Promise.all(this.ledger.holdersOf(id).map((holder) => holder.close()));
    this.ledger.ending.delete(id);
    this.ledger.delete(id);
  }

  async #endExpired(): Promise<void> {
    this.#checkOpen();
    await Promise.all(this.ledger.idsWhere(({ expiresAt }) => expiresAt <= Date.now()).map((id) => this.#end(id)));
  }
}

function openHome(place: Place, base: Base, shape: Shape): Promise<TenantHome> {
  return createTenantHome({ ...place, sandbox: { ...base, provider: { ...base.provider, ...shape } } });
}
