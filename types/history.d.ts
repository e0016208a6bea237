import type { Audit, FileChange, TenantHome, TenantHomeOptions, TenantLocation } from "../index.js";

export interface StorageOptions {
  /**
   * With `"normal"`, the default, a call that has returned survives the death of the process. With `"full"` it also
   * survives a power failure, and each call waits for the disk.
   */
  durability?: "normal" | "full" | undefined;
}

export interface Snapshot {
  id: string;
  label?: string;
  /** Milliseconds since the Unix epoch. */
  createdAt: number;
}

/** An audit record, or its `seq`. */
export type CallName = number | { readonly seq: number; readonly hash?: string | undefined };

export interface History {
  /** Marks the files as they are now. It copies no content, and is kept until it is deleted. */
  snapshot(label?: string): Promise<Snapshot>;
  /** Oldest first. */
  listSnapshots(): Promise<Snapshot[]>;
  deleteSnapshot(id: string): Promise<void>;
  /** Puts back the files alone. The audit gets a `restore` record, which can be undone. */
  restore(id: string): Promise<void>;
  /** A redacted unified diff for `git apply` or `patch -p1`, between two snapshots or from one to the present. */
  diff(fromId: string, toId?: string): Promise<string>;
  /** The same, of what one call changed. */
  diffCall(call: CallName): Promise<string>;
  /** Takes back one call's changes. If a later call changed one of its paths, it rejects and changes nothing. */
  undo(call: CallName): Promise<{ changes: FileChange[] }>;
  /** Opens a new tenant with these files and options. Its volume goes beside this one, unless `place` is given. */
  fork(tenantId: string, place?: Pick<TenantHomeOptions, "dataDir" | "volumePath">): Promise<TenantHome>;
}

export interface AuditReader extends Audit, AsyncDisposable {
  close(): Promise<void>;
}

/** Reads a tenant's audit without opening its home, so it works while another process has the volume. */
export function openAudit(options: TenantLocation): Promise<AuditReader>;
