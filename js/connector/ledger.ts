// A tenant's sandbox ids at one provider, in a file beside the volumes, so that they outlast the process.
//
// Whoever uses a ledger has the tenant's volume open, so no other process does. In this one, every change is made
// without a pause, which is what keeps the count right under concurrent calls.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { ProviderOptions, ProvisionInput, TenantLocation } from "../../index.js";
import { messageOf, SandboxError } from "../error.js";

export interface Entry {
  request: ProvisionInput;
  /** Milliseconds since the Unix epoch. */
  expiresAt: number;
  /** Whether it may have a machine, and so counts towards the cap. */
  isActive: boolean;
}

/** One connector's use of a sandbox. */
export interface Holder {
  readonly id: string;
  close(): Promise<void>;
}

type Tenant = Pick<TenantLocation, "tenantId" | "dataDir">;

const ledgers = new Map<string, Ledger>();

export class Ledger {
  readonly entries: Map<string, Entry>;
  /** Those of all connectors in this process. */
  readonly holders = new Set<Holder>();
  /** The ids that no longer work, but whose machines are not gone yet. */
  readonly ending = new Set<string>();
  #users = 0;

  private constructor(private readonly path: string) {
    this.entries = read(path);
  }

  static join(tenant: Tenant, { name, serverUrl, workerId }: ProviderOptions): Ledger {
    const path = resolve(folderOf(tenant), `${nameFor([name, serverUrl, workerId])}.json`);
    const ledger = ledgers.get(path) ?? new Ledger(path);
    ledgers.set(path, ledger);
    ledger.#users++;
    return ledger;
  }

  leave(): void {
    if (--this.#users === 0) ledgers.delete(this.path);
  }

  /** Takes those of `ids` off the count that no connector holds. */
  deactivate(ids: string[]): void {
    for (const id of ids) {
      const entry = this.entries.get(id);
      if (entry?.isActive && this.holdersOf(id).length === 0) this.set(id, { ...entry, isActive: false });
    }
  }

  get isShared(): boolean {
    return this.#users > 1;
  }

  holdersOf(id: string): Holder[] {
    return [...this.holders].filter((holder) => holder.id === id);
  }

  idsWhere(test: (entry: Entry) => boolean): string[] {
    return [...this.entries].filter(([, entry]) => test(entry)).map(([id]) => id);
  }

  /** If it cannot be stored, nothing has changed. */
  set(id: string, entry: Entry): void {
    write(this.path, new Map(this.entries).set(id, entry));
    this.entries.set(id, entry);
  }

  delete(id: string): void {
    if (this.entries.delete(id)) write(this.path, this.entries);
  }
}

/** For a tenant that is deleted: they hold the variables that its sandboxes were given. */
export function removeLedgers(tenant: Tenant): void {
  const folder = folderOf(tenant);
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch (cause) {
    throw new SandboxError("PERMISSION_DENIED", `Cannot remove ${folder}: ${messageOf(cause)}.`, { cause });
  }
}

function folderOf({ tenantId, dataDir }: Tenant): string {
  return resolve(dataDir ?? "data", "connectors", nameFor(tenantId));
}

function nameFor(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);
}

function read(path: string): Map<string, Entry> {
  try {
    return new Map(Object.entries(JSON.parse(readFileSync(path, "utf8"))));
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code === "ENOENT") return new Map();
    const cause = thrown instanceof SyntaxError ? "it is not JSON" : messageOf(thrown);
    throw new SandboxError("VOLUME_CORRUPT", `Cannot read ${path}: ${cause}. Remove it to forget its sandbox ids.`);
  }
}

function write(path: string, entries: Map<string, Entry>): void {
  try {
    if (entries.size === 0) {
      rmSync(path, { force: true });
      return;
    }
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.new`, JSON.stringify(Object.fromEntries(entries)), { mode: 0o600, flush: true });
    renameSync(`${path}.new`, path);
  } catch (cause) {
    // A model reads this, so it names no path of the host's.
    const message = `The sandbox's id could not be stored (${(cause as NodeJS.ErrnoException).code}). Check dataDir.`;
    throw new SandboxError("PERMISSION_DENIED", message, { cause });
  }
}
