// The names that a user and a session come to. They are computed, so that every process arrives at the same ones.
import { createHash } from "node:crypto";
import type { SandboxAddress } from "../../index.js";
import { invalid } from "../error.js";

const MOST_ID_BYTES = 200;
/** Starts the id of the tenant that a session with no user gets. No user's id may start with it. */
const NO_USER = "tenantbox:session:";

export interface Identity extends SandboxAddress {
  type: string;
  /** The sandbox's, which no other user's or session's has. */
  id: string;
  tenantId: string;
  /** That of the session which the sandbox is. */
  ownSessionId: string;
}

export function identify({ sessionId, userId: given }: SandboxAddress, type: string): Identity {
  const userId = given ?? undefined;
  checkId("sessionId", sessionId);
  if (userId !== undefined) checkId("userId", userId);
  if (userId?.startsWith(NO_USER)) throw invalid(`userId must not start with ${NO_USER}, which is reserved.`);
  // Visitors who have not signed in must not share their files.
  const tenantId = userId ?? NO_USER + digest(sessionId);
  const id = `${type}-${digest(JSON.stringify([tenantId, sessionId]))}`;
  return { type, id, sessionId, userId, tenantId, ownSessionId: ownSessionId(sessionId, type, id) };
}

/** `base` is the very session that `openSession` gives, unless its id could pass for another type's. */
function ownSessionId(sessionId: string, type: string, id: string): string {
  if (type === "base" && !sessionId.includes("#")) return sessionId;
  const readable = `${sessionId}#${type}`;
  return Buffer.byteLength(readable) <= MOST_ID_BYTES ? readable : `#${id}`;
}

function checkId(name: string, id: unknown): void {
  if (typeof id === "string" && id !== "" && id.isWellFormed() && Buffer.byteLength(id) <= MOST_ID_BYTES) return;
  throw invalid(`${name} must be a non-empty string of up to ${MOST_ID_BYTES} bytes, with no lone surrogate.`);
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}
