// For code that puts a script together and hands it to a session.
import type { Setting } from "./session.js";

/** Where a command starts, for callers that take each to be a new process. */
export const WORKSPACE = "/workspace";

/** A model may ask for any timeout. */
export function allowedTimeout(askedMs: number | null | undefined, { limits }: Setting): number | undefined {
  return askedMs && askedMs > 0 ? Math.min(askedMs, limits.maxTimeoutMs) : undefined;
}

/** One word for the shell, which stays text whatever it holds. */
export function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
