// What the adapters to a framework's own idea of a sandbox share.
import type { Setting } from "../session.js";

/** Where a command starts, for the frameworks that take each to be a new process. */
export const WORKSPACE = "/workspace";

/** A framework hands on whatever timeout its model asked for. */
export function allowedTimeout(askedMs: number | null | undefined, { limits }: Setting): number | undefined {
  return askedMs && askedMs > 0 ? Math.min(askedMs, limits.maxTimeoutMs) : undefined;
}

export function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
