// A home's backup, export and import, and the deletion of a tenant.
import type {
  deleteTenant as DeleteTenant,
  Transfer,
  TransferOptions,
  TransferProgress,
  TransferSummary,
} from "../index.js";
import { invalid } from "./error.js";
import { engine, type Listener, request } from "./requests.js";

export interface TransferEngine {
  deleteTenant(request: number, options: unknown): void;
}

export interface TransferHandle {
  transfer(request: number, method: keyof Transfer, hostPath: unknown, options: unknown): void;
}

export const deleteTenant: typeof DeleteTenant = async (options) => {
  // On the way to UTF-8 it would become another tenant's id.
  if (options?.tenantId?.isWellFormed?.() === false) throw invalid("tenantId must not have a lone surrogate.");
  return request((number) => engine.deleteTenant(number, options));
};

export function createTransfer(handle: TransferHandle): Transfer {
  const method = (name: keyof Transfer) => (hostPath: string, options?: TransferOptions) =>
    run((number) => handle.transfer(number, name, hostPath, options), options);
  return {
    backup: method("backup"),
    exportTar: method("exportTar"),
    importTar: method("importTar"),
    importFolder: method("importFolder"),
    importAgentFs: method("importAgentFs"),
  };
}

async function run(start: (request: number) => void, options: TransferOptions | undefined): Promise<TransferSummary> {
  const { signal, onProgress } = options ?? {};
  if (signal && typeof signal.throwIfAborted !== "function") throw invalid("signal must be an AbortSignal.");
  signal?.throwIfAborted();
  let abort = () => {};
  try {
    return await request<TransferSummary>((number) => {
      start(number);
      abort = () => engine.abort(number);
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
