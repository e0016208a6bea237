import type { TenantHomeOptions } from "../index.js";

export type TenantLocation = Pick<TenantHomeOptions, "tenantId" | "dataDir" | "volumePath" | "remote">;

/** As `home.backup`, but it takes no lock and leaves no audit record, so another process may have the tenant open. */
export function backupTenant(
  tenant: TenantLocation,
  hostPath: string,
  options?: TransferOptions,
): Promise<TransferSummary>;

/**
 * Deletes a tenant's volume, with its history, snapshots, attachments and audit. Resolves to whether there was one.
 * It rejects with `VOLUME_LOCKED` while a home has the tenant open, in this process or another.
 */
export function deleteTenant(tenant: TenantLocation): Promise<boolean>;

/**
 * Moves files between the volume and a path on the host, while the tenant's calls go on. It is the host's own access,
 * with no guard and no redaction, and leaves an audit record. One that fails or is aborted has changed nothing.
 */
export interface Transfer {
  /** Copies the whole volume as it is now, with its snapshots and audit. The copy opens as a `volumePath`. */
  backup(hostPath: string, options?: TransferOptions): Promise<TransferSummary>;
  /** Writes `/workspace` as it is now to a tar archive. */
  exportTar(hostPath: string, options?: ExportOptions): Promise<TransferSummary>;
  /** Unpacks a tar archive, plain or gzipped. */
  importTar(hostPath: string, options?: ImportOptions): Promise<TransferSummary>;
  /** Copies what is in a folder. Symlinks stay symlinks, and are never followed. */
  importFolder(hostPath: string, options?: ImportOptions): Promise<TransferSummary>;
  /** Copies the files of an AgentFS database. Those under its `/workspace` keep their paths. */
  importAgentFs(hostPath: string, options?: ImportOptions): Promise<TransferSummary>;
}

export interface TransferOptions {
  /** Called up to ten times a second, and once at the end. */
  onProgress?: ((progress: TransferProgress) => void) | undefined;
  /** The transfer then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

export interface ExportOptions extends TransferOptions {
  /** Takes only what is in this folder of `/workspace`. */
  from?: string | undefined;
  /** What to leave out, as lines of a `.gitignore`. */
  exclude?: readonly string[] | undefined;
  /** Default: whether the path ends in `.gz` or `.tgz`. */
  gzip?: boolean | undefined;
}

/** Folders are merged, and a file of the same name is replaced. */
export interface ImportOptions extends TransferOptions {
  /** The folder to import into, which is created if it is missing. Default `/workspace`. */
  into?: string | undefined;
  /** Takes only what is in this folder of the source. */
  from?: string | undefined;
  /** What to leave out, as lines of a `.gitignore`. */
  exclude?: readonly string[] | undefined;
}

export interface TransferProgress {
  /** Files, folders and links so far. A backup counts none. */
  entries: number;
  /** Read from the source so far. */
  bytes: number;
  /** Known for a backup, and for the import of an archive. */
  totalBytes?: number;
}

export interface TransferSummary extends Omit<TransferProgress, "totalBytes"> {
  /** The first 1,000 things that an import could not take, such as devices. What `exclude` covers is not listed. */
  skipped: { path: string; reason: string }[];
}
