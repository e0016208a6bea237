// A home's `audit`, and its `onAudit` hook.
import type { Audit, AuditRecord, TenantHomeOptions } from "../index.js";
import { invalid } from "./error.js";
import type { HomeHandle } from "./native.js";
import { request } from "./requests.js";

export function createAudit(handle: HomeHandle): Audit {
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

/** The hook is not waited for, and its faults cost neither a call nor the process. */
export function auditListener(onAudit: NonNullable<TenantHomeOptions["onAudit"]>): (records: AuditRecord[]) => void {
  const tell = async (record: AuditRecord) => onAudit(record);
  const warn = (cause: unknown) => process.emitWarning(new Error("tenantbox: onAudit failed", { cause }));
  return (records) => {
    for (const record of records) tell(record).catch(warn);
  };
}
