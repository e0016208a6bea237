// A home's backup, export and import, and the deletion of a tenant.
import type { Transfer } from "../index.js";

export type TransferEngine = object;
export type TransferHandle = object;

export function createTransfer(_handle: TransferHandle): Transfer {
  return {};
}
