// A home's snapshots, diffs, undo and forks.
import type { CallName, History, TenantHome, TenantHomeOptions } from "../index.js";
import { request } from "./requests.js";

export interface HistoryHandle {
  snapshot(request: number, label: unknown): void;
  listSnapshots(request: number): void;
  deleteSnapshot(request: number, id: unknown): void;
  restore(request: number, id: unknown): void;
  diff(request: number, from: unknown, to: unknown): void;
  diffCall(request: number, seq: unknown, hash: unknown): void;
  undo(request: number, seq: unknown, hash: unknown): void;
  fork(request: number, options: unknown, place: unknown): void;
}

/** Asks the addon for a home with these options. */
export type Opener = (request: number, options: unknown) => void;

export function createHistory(
  handle: HistoryHandle,
  options: TenantHomeOptions,
  openHome: (options: TenantHomeOptions, start: Opener) => Promise<TenantHome>,
): History {
  // A seed would bring back the files that have been deleted since.
  const inherited = { ...options, workspaceFiles: undefined };
  return {
    snapshot: (label) => request((id) => handle.snapshot(id, label)),
    listSnapshots: () => request((id) => handle.listSnapshots(id)),
    deleteSnapshot: (snapshot) => request((id) => handle.deleteSnapshot(id, snapshot)),
    restore: (snapshot) => request((id) => handle.restore(id, snapshot)),
    diff: (from, to) => request((id) => handle.diff(id, from, to)),
    diffCall: (call) => request((id) => handle.diffCall(id, ...identify(call))),
    undo: (call) => request((id) => handle.undo(id, ...identify(call))),
    fork: (tenantId, place) => openHome({ ...inherited, tenantId }, (id, given) => handle.fork(id, given, place)),
  };
}

function identify(call: CallName): [seq: unknown, hash: unknown] {
  return typeof call === "object" ? [call?.seq, call?.hash] : [call, undefined];
}
