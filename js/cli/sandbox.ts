// The flags of the commands that run scripts.
import { randomBytes } from "node:crypto";
import type { SandboxOptions } from "../../index.js";
import { type Format, repeated, single, toggle, type Values } from "./flags.js";
import { duration, size, text } from "./formats.js";

/** The library's own limit is for a model. A person's output is streamed, and may go to a file. */
export const STREAMED_OUTPUT_BYTES = 128 << 20;
const MOST_TOOL_TIMEOUT_MS = 300_000;

const hostVariable: Format<string> = {
  placeholder: "NAME",
  expected: "the name of a variable that is set",
  parse: (name) => (Object.hasOwn(process.env, name) ? process.env[name] : undefined),
};

const assignment: Format<[name: string, value: string]> = {
  placeholder: "NAME[=VALUE]",
  expected: `NAME=VALUE, or ${hostVariable.expected}`,
  parse(given) {
    const [, name, value = name && hostVariable.parse(name)] = /^([^=]+)(?:=(.*))?$/s.exec(given) ?? [];
    return name === undefined || value === undefined ? undefined : [name, value];
  },
};

export const QUOTA_FLAG = { quota: single(size, "The most that /workspace may hold. Default: 1G") };

export const SANDBOX_FLAGS = {
  session: { ...single(text("ID"), "Resume this session's directory and exported variables"), short: "s" },
  timeout: single(duration, "For each call. Default: 30"),
  env: { ...repeated(assignment, "Set a variable, or pass on one of yours"), short: "e" },
  "secret-env": repeated(hostVariable, "Redact the value of this variable of yours"),
  javascript: toggle("Add node and js-exec"),
  python: toggle("Add python3"),
  "allow-host": repeated(text("HOST"), "Let curl reach a name, *.name or name:port"),
  "allow-method": repeated(text("METHOD"), "Allow this HTTP method, in place of GET and HEAD"),
  "allow-private": toggle("Let an allowed name resolve to a private address"),
  "block-command": repeated(text("NAME"), "Refuse to run this command"),
  protect: repeated(text("GLOB"), "Make these files unreadable"),
  memory: single(size, "For each call. Default: 512M"),
  ...QUOTA_FLAG,
};

export function sandboxOf(flags: Values<typeof SANDBOX_FLAGS>, outputBytes?: number): SandboxOptions {
  const unlessEmpty = (list: string[]) => (list.length > 0 ? list : undefined);
  return {
    env: Object.fromEntries(flags.env),
    secrets: flags["secret-env"],
    javascript: flags.javascript,
    python: flags.python,
    allowedHosts: unlessEmpty(flags["allow-host"]),
    allowedMethods: unlessEmpty(flags["allow-method"]),
    allowPrivateAddresses: flags["allow-private"] || undefined,
    blockedCommands: flags["block-command"],
    protectedPaths: flags.protect,
    limits: {
      timeoutMs: flags.timeout,
      maxTimeoutMs: Math.max(flags.timeout ?? 0, MOST_TOOL_TIMEOUT_MS),
      memoryBytes: flags.memory,
      volumeBytes: flags.quota,
      outputBytes,
    },
  };
}

/** So that a `cd` in one run does not move the next. The audit shows the prefix. */
export function newSessionId(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString("hex")}`;
}
