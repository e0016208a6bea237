// The hard cases of keeping a machine's /workspace and the volume the same.
import { describe } from "node:test";
import { open as openHome } from "../support.mjs";
import { commands } from "./sync-commands.mjs";
import { files } from "./sync-files.mjs";
import { guards } from "./sync-guards.mjs";

/** `hasGnuTools`: whether its find, sort and tar take names that end with NUL. */
export function syncCases(name, { provider, skip, hasGnuTools = true }) {
  const open = (t, { sandbox, ...options } = {}) =>
    openHome(t, { ...options, sandbox: { ...sandbox, provider, limits: { timeoutMs: 120_000, ...sandbox?.limits } } });
  const inTurn = { concurrency: 1 };
  describe(`the sync on ${name}`, { skip, concurrency: true }, () => {
    describe("files", inTurn, () => files(open, hasGnuTools));
    describe("limits and guards", inTurn, () => guards(open));
    describe("commands", inTurn, () => commands(open));
  });
}
