// A home's `audit`, its `onAudit` hook, and the audit that is read without a home.
import type { Audit, AuditReader, AuditRecord, TenantHomeOptions, TenantLocation } from "../index.js";
import { invalid, SandboxError } from "./error.js";
import { guardHook } from "./hook.js";
import type { HomeHandle } from "./native.js";
import { engineFor } from "./remote/tenants.js";
import { request } from "./requests.js";

export interface AuditEngine {
  openAudit(request: number, options: unknown): void;
}

export type AuditHandle = Pick<HomeHandle, "listAudit" | "verifyAudit">;

export async function openAudit(options: TenantLocation): Promise<AuditReader> {
  let handle: AuditHandle | undefined = await request<AuditHandle>((id) => engineFor(options).openAudit(id, options));
  const whileOpen = () => {
    if (!handle) throw new SandboxError("CLOSED", "This audit is closed. Call openAudit again.");
    return handle;
  };
  const close = async () => {
    handle = undefined;
  };
  const audit = createAudit({
    listAudit: (...args) => whileOpen().listAudit(...args),
    verifyAudit: (...args) => whileOpen().verifyAudit(...args),
  });
  return { ...audit, close, [Symbol.asyncDispose]: close };
}

export function createAudit(handle: AuditHandle): Audit {
  const list: Audit["list"] = (filter) => request((id) => handle.listAudit(id, filter));
  return {
    list,
    verify: (options) => request((id) => handle.verifyAudit(id, options)),
    async *export(filter = {}) {
      if ("limit" in filter || "order" in filter) throw invalid("export takes no limit or order. Use list.");
      for (let page = await list(filter); page.length > 0; page = await list({ ...filter, after: page.at(-1)?.seq })) {
        for (const record of page) yield `${JSON.stringify(record)}\n`;
      }
    },
  };
}

export function auditListener(onAudit: NonNullable<TenantHomeOptions["onAudit"]>): (records: AuditRecord[]) => void {
  const tell = guardHook("onAudit", onAudit);
  return (records) => {
    for (const record of records) tell(record);
  };
}
