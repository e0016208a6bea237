// What the adapters to a framework's own idea of a sandbox share.
import type { BashResult, Session } from "../../index.js";
import { SandboxError } from "../error.js";
import type { Setting } from "../session.js";
import { settingOf, truncationNotice } from "../tools.js";

/** Where a command starts, for the frameworks that take each to be a new process. */
export const WORKSPACE = "/workspace";

export function shellSettingOf(session: Session): Setting {
  const setting = settingOf(session);
  if (setting.hasShell) return setting;
  throw new SandboxError("UNSUPPORTED", "This home has no shell. Leave out sandbox: false to get one.");
}

/** A framework hands on whatever timeout its model asked for. */
export function allowedTimeout(askedMs: number | null | undefined, { limits }: Setting): number | undefined {
  return askedMs && askedMs > 0 ? Math.min(askedMs, limits.maxTimeoutMs) : undefined;
}

export function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** For a framework whose result has no place for `truncated`. */
export function stderrWithNotice({ stderr, truncated }: BashResult, setting: Setting): string {
  return truncated ? stderr + truncationNotice(setting) : stderr;
}
