// The host's `approve` callback, which the addon calls as a custom command that has no name.
import type { Approve, CustomCommand } from "../index.js";

/** The addon takes a return for yes, and a throw for no, with its message as the reason. */
export function approvalCommand(approve: Approve): CustomCommand {
  return {
    name: "",
    description: undefined,
    async execute(argv, { cwd, tenantId, sessionId, signal }) {
      const [command = "", ...args] = argv;
      const display = argv.map(quote).join(" ");
      const decision = await approve({ command, args, display, cwd, tenantId, sessionId, signal });
      const { allow, reason } = typeof decision === "object" && decision ? decision : { allow: decision, reason: "" };
      if (allow !== true) throw new Error(reason ?? "");
      return {};
    },
  };
}

/** A person must see what they approve, so characters that hide or reorder text are spelled out. */
function quote(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  const spell = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return `'${word.replace(/['\\]/g, "\\$&").replace(/[\p{C}\p{Zl}\p{Zp}]/gu, spell)}'`;
}
