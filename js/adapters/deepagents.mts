import { BaseSandbox } from "deepagents";
import type { Session } from "../../index.js";
import { sandboxOn } from "./deepagents-sandbox.js";

export const deepagentsSandbox = (session: Session) => sandboxOn(BaseSandbox, session);
