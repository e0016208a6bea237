// Every type of sandbox, by the name that `connect` takes.
import { invalid } from "../error.js";
import { agentbay } from "../sandboxes/agentbay.js";
import { base } from "../sandboxes/base.js";
import { browser } from "../sandboxes/browser.js";
import { code } from "../sandboxes/code.js";
import { dummy } from "../sandboxes/dummy.js";
import { filesystem } from "../sandboxes/filesystem.js";
import { gui } from "../sandboxes/gui.js";
import type { Kind } from "../sandboxes/kind.js";
import { mobile } from "../sandboxes/mobile.js";
import { appworld, bfcl } from "../sandboxes/training.js";

const KINDS = {
  base,
  code,
  filesystem,
  dummy,
  browser,
  gui,
  mobile,
  agentbay,
  bfcl,
  appworld,
};

export const TYPES = Object.keys(KINDS);

export function kindOf(type: unknown): Kind {
  if (typeof type === "string" && Object.hasOwn(KINDS, type)) return KINDS[type as keyof typeof KINDS] as Kind;
  const given = typeof type === "string" ? JSON.stringify(type) : `that is a ${typeof type}`;
  throw invalid(`There is no sandbox type ${given}. Use any of: ${TYPES.join(", ")}.`);
}
