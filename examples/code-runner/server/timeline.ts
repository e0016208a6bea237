// The audit as a list of calls, each with its diff and its undo.
import type { AuditRecord, Session } from "tenantbox";
import { z } from "zod";
import type { Call, Excerpt, TimelinePage } from "../shared/protocol.js";
import { excerpt, some } from "./cut.js";
import { type Exchange, readJson, readQuery } from "./http.js";
import { fromCommand } from "./script.js";
import type { Tenant } from "./tenants.js";

const PAGE_RECORDS = 50;
const MAX_SUBJECT_CHARACTERS = 10_000;

const Seq = z.coerce.number().int().positive();

/** A blocked script leaves two records, one after the other. The timeline shows them as one call. */
function isBlockOf(block: AuditRecord | undefined, script: AuditRecord | undefined): block is AuditRecord {
  return (
    block?.kind === "guardrail_block" &&
    script?.kind === "bash" &&
    block.sessionId === script.sessionId &&
    block.subject === script.subject
  );
}

function toCall(record: AuditRecord, block: AuditRecord | undefined, agent: Session): Call {
  const { seq, createdAt, kind, exitCode, durationMs, hash } = record;
  const script = kind === "bash" ? fromCommand(record.subject) : undefined;
  return {
    seq,
    createdAt,
    kind,
    byAgent: record.sessionId === agent.id,
    language: script?.language,
    subject: excerpt(script?.code ?? record.subject, MAX_SUBJECT_CHARACTERS),
    exitCode,
    durationMs,
    isBlocked: block !== undefined || kind === "guardrail_block",
    reason: (block ?? record).reason,
    changes: some(record.changes ?? []),
    undoes: kind === "undo" ? Number(record.subject) : undefined,
    hash,
  };
}

export async function listCalls({ home, agent }: Tenant, exchange: Exchange): Promise<TimelinePage> {
  const { before } = readQuery(exchange, z.object({ before: Seq.optional() }));
  // Two more than a page: one may be the other half of its last call, and the next says whether there are more.
  const records = await home.audit.list({ before, order: "newest", limit: PAGE_RECORDS + 2 });
  const calls: Call[] = [];
  let record = records.shift();
  for (let taken = 0; record && taken < PAGE_RECORDS; record = records.shift()) {
    const block = isBlockOf(records[0], record) ? records.shift() : undefined;
    calls.push(toCall(record, block, agent));
    taken += block ? 2 : 1;
  }
  return { calls, next: record && record.seq + 1 };
}

export async function diffCall({ home }: Tenant, exchange: Exchange): Promise<Excerpt> {
  return excerpt(await home.diffCall(readQuery(exchange, z.object({ seq: Seq })).seq));
}

export async function undoCall({ home }: Tenant, exchange: Exchange): Promise<void> {
  await home.undo((await readJson(exchange, z.object({ seq: Seq }))).seq);
}
