import type { BaseSandbox } from "deepagents";
import type { Session } from "../../index.js";

/** For the `backend` of `createDeepAgent`. */
export function deepagentsSandbox(session: Session): BaseSandbox;
