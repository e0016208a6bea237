// A home's snapshots, diffs, undo and forks.
import type { History } from "../index.js";

export type HistoryHandle = object;

export function createHistory(_handle: HistoryHandle): History {
  return {};
}
