// The tenants: each has a home of its own, which is opened when it is first used.
import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import { createTenantHome, type Session, type TenantHome } from "tenantbox";
import { MAX_UPLOAD_BYTES, RUN_TIMEOUT_MS, TENANT_ID, TENANT_ID_RULE } from "../shared/protocol.js";
import { Conversation, SOUL } from "./chat.js";
import type { Config } from "./config.js";
import { HttpError } from "./http.js";
import { SAMPLE_SECRET, sampleFiles } from "./samples.js";

const FIRST_TENANTS = ["acme", "globex"];
const EDITOR_SESSIONS = ["editor", "editor-2", "editor-3", "editor-4"];
const MAX_DOWNLOAD_BYTES = 100 * 2 ** 20;

export interface Tenant {
  home: TenantHome;
  /** A session runs one call at a time. With several, neither a second tab nor the file tree waits for a script. */
  editors: Session[];
  files: Session;
  agent: Session;
  busy: Set<Session>;
  /** What is running, by id. */
  jobs: Map<string, AbortController>;
  conversation: Conversation;
  /** Takes the model's key out of a text that did not come through the sandbox. */
  hideKey(text: string): string;
}

async function openTenant(tenantId: string, { dataDir, allowedHosts, model }: Config, isNew: boolean): Promise<Tenant> {
  const home = await createTenantHome({
    tenantId,
    dataDir,
    // Only once, or a sample that the user has deleted would come back.
    workspaceFiles: isNew ? sampleFiles(tenantId) : undefined,
    model: model?.model,
    agent: model && { soul: SOUL },
    sandbox: {
      javascript: true,
      python: true,
      allowedHosts,
      secrets: [SAMPLE_SECRET, model?.apiKey],
      limits: { timeoutMs: RUN_TIMEOUT_MS, writeFileBytes: MAX_UPLOAD_BYTES, readFileBytes: MAX_DOWNLOAD_BYTES },
    },
  });
  return {
    home,
    editors: await Promise.all(EDITOR_SESSIONS.map((id) => home.openSession(id))),
    files: await home.openSession("files"),
    agent: await home.openSession("agent"),
    busy: new Set(),
    jobs: new Map(),
    conversation: new Conversation(),
    hideKey: (text) => (model?.apiKey ? text.replaceAll(model.apiKey, "***REDACTED***") : text),
  };
}

export class Tenants {
  private readonly opened = new Map<string, Promise<Tenant>>();

  private constructor(
    private readonly config: Config,
    private readonly stored: Set<string>,
  ) {}

  /** A real app has its tenants in a database. This one goes by the volumes that it finds. */
  static async load(config: Config): Promise<Tenants> {
    const folder = join(config.dataDir, "tenants");
    await mkdir(folder, { recursive: true });
    const volumes = (await readdir(folder)).filter((name) => name.endsWith(".db"));
    const ids = volumes.map((name) => name.slice(0, -".db".length)).filter((id) => TENANT_ID.test(id));
    const tenants = new Tenants(config, new Set(ids));
    if (ids.length === 0) await Promise.all(FIRST_TENANTS.map((id) => tenants.create(id)));
    return tenants;
  }

  list(): string[] {
    return [...this.stored].sort();
  }

  async create(id: string): Promise<void> {
    if (!TENANT_ID.test(id)) throw new HttpError(400, "INVALID_ARGUMENT", TENANT_ID_RULE);
    if (this.stored.has(id) || this.opened.has(id)) {
      throw new HttpError(409, "EXISTS", `There is already a tenant named ${id}. Choose another name.`);
    }
    await this.open(id, true);
    this.stored.add(id);
  }

  get(id: string): Promise<Tenant> {
    if (!this.stored.has(id)) throw new HttpError(404, "NOT_FOUND", `There is no tenant named ${id}.`);
    return this.opened.get(id) ?? this.open(id, false);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.opened.values()].map(async (tenant) => (await tenant).home.close()));
  }

  private open(id: string, isNew: boolean): Promise<Tenant> {
    const tenant = openTenant(id, this.config, isNew);
    this.opened.set(id, tenant);
    // A volume that another process has locked may be free at the next try.
    tenant.catch(() => this.opened.delete(id));
    return tenant;
  }
}
