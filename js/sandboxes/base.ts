// The `base` sandbox: a session as it is.
import type { Kind } from "./kind.js";

export const base: Kind = {
  create: ({ session }) => ({ tools: session.tools }),
};
