// A home's backup, export and import, and the backup and deletion of a tenant that has no home.
import type { TenantLocation, Transfer, TransferOptions, TransferProgress, TransferSummary } from "../index.js";
import { removeLedgers } from "./connector/ledger.js";
import { invalid } from "./error.js";
import { engineFor } from "./remote/tenants.js";
import { type Control, type Listener, request } from "./requests.js";

export interface TransferEngine {
  backupTenant(request: number, tenant: unknown, hostPath: unknown, options: unknown): void;
  deleteTenant(request: number, tenant: unknown): void;
}

export interface TransferHandle {
  transfer(request: number, method: keyof Transfer, hostPath: unknown, options: unknown): void;
}

export async function backupTenant(
  tenant: TenantLocation,
  hostPath: string,
  options?: TransferOptions,
): Promise<TransferSummary> {
  checkTenant(tenant);
  const engine = engineFor(tenant);
  return run((number) => engine.backupTenant(number, tenant, hostPath, options), options, engine);
}

export async function deleteTenant(tenant: TenantLocation): Promise<boolean> {
  checkTenant(tenant);
  const existed = await request<boolean>((number) => engineFor(tenant).deleteTenant(number, tenant));
  if (tenant.remote == null && tenant.volumePath == null) removeLedgers(tenant);
  return existed;
}

/** On the way to UTF-8, such an id would become another tenant's. */
function checkTenant(tenant: TenantLocation): void {
  if (tenant?.tenantId?.isWellFormed?.() === false) throw invalid("tenantId must not have a lone surrogate.");
}

export function createTransfer(handle: TransferHandle, control: Control): Transfer {
  const method = (name: keyof Transfer) => (hostPath: string, options?: TransferOptions) =>
    run((number) => handle.transfer(number, name, hostPath, options), options, control);
  return {
    backup: method("backup"),
    exportTar: method("exportTar"),
    importTar: method("importTar"),
    importFolder: method("importFolder"),
    importAgentFs: method("importAgentFs"),
  };
}

async function run(
  start: (request: number) => void,
  options: TransferOptions | undefined,
  control: Pick<Control, "abort">,
): Promise<TransferSummary> {
  const { signal, onProgress } = options ?? {};
  if (signal && typeof signal.throwIfAborted !== "function") throw invalid("signal must be an AbortSignal.");
  signal?.throwIfAborted();
  let abort = () => {};
  try {
    return await request<TransferSummary>((number) => {
      start(number);
      abort = () => control.abort(number);
      signal?.addEventListener("abort", abort);
    }, progressListener(onProgress));
  } catch (error) {
    // Any other error says more than that it was aborted.
    if ((error as { code?: string }).code === "CLOSED") signal?.throwIfAborted();
    throw error;
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}

/** A fault in a progress display should cost neither the transfer nor the process. */
function progressListener(onProgress: TransferOptions["onProgress"]): Listener {
  let hasFailed = false;
  const warn = (cause: unknown) => {
    hasFailed = true;
    process.emitWarning(new Error("tenantbox: onProgress failed, and gets no more of this transfer", { cause }));
  };
  const tell = async (progress: TransferProgress) => hasFailed || onProgress?.(progress);
  return { progress: (progress) => void tell(progress).catch(warn) };
}
