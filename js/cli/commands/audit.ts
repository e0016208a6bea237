import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Audit, AuditFilter, AuditRecord } from "../../../index.js";
import { command, type Group } from "../command.js";
import { repeated, single, UsageError, type Values } from "../flags.js";
import { count, moment, text } from "../formats.js";
import { interrupted } from "../interruption.js";
import { formatTime, plural, print, printResult, toJson, visible } from "../output.js";
import { withAudit } from "../tenant.js";

const PAGE_RECORDS = 500;
const POLL_INTERVAL_MS = 200;
const FOLLOWED_TAIL = 10;

const FILTER_FLAGS = {
  session: { ...single(text("ID"), "Only this session's records"), short: "s" },
  kind: repeated(text("KIND"), "Only this kind, such as bash, network or guardrail_block"),
  after: single(count("SEQ"), "Only the records after this one"),
  since: single(moment, "Only from this date on, or of this age at most, such as 2h"),
  tail: { ...single(count("N"), "Start N records before the end"), short: "n" },
};

const RANGE_FLAGS = {
  ...FILTER_FLAGS,
  before: single(count("SEQ"), "Only the records before this one"),
  until: single(moment, "Only before this date, or of more than this age"),
  limit: single(count("N"), "Stop after N records"),
};

type Selection = Values<typeof FILTER_FLAGS> & Partial<Values<typeof RANGE_FLAGS>>;

const list = command({
  summary: "List the records, oldest first",
  flags: RANGE_FLAGS,
  run: (flags) =>
    withAudit(flags, async (audit) => {
      let opening = "[\n";
      for await (const page of pages(audit, flags)) {
        await print(flags.json ? opening + page.map(toJson).join(",\n") : page.map(toLine).join(""));
        opening = ",\n";
      }
      if (flags.json) await print(opening === "[\n" ? "[]\n" : "\n]\n");
    }),
});

const follow = command({
  summary: "Print records as they are added, until interrupted",
  details: [`It starts with the last ${FOLLOWED_TAIL}, unless a flag says where. With --json, each is a line of JSON.`],
  flags: FILTER_FLAGS,
  run: (flags) =>
    withAudit(flags, async (audit) => {
      const hasStart = flags.after !== undefined || flags.since !== undefined;
      let start = { after: flags.after ?? 0, tail: flags.tail ?? (hasStart ? undefined : FOLLOWED_TAIL) };
      while (!interrupted.aborted) {
        // Going on from the log's end, and not from the last match, reads each record once.
        const [{ seq: last } = { seq: 0 }] = await audit.list({ order: "newest", limit: 1 });
        for await (const page of pages(audit, { ...flags, ...start, before: last + 1 })) {
          await print(page.map(flags.json ? toJsonLine : toLine).join(""));
        }
        start = { after: Math.max(start.after, last), tail: undefined };
        await sleep(POLL_INTERVAL_MS);
      }
      interrupted.throwIfAborted();
    }),
});

const verify = command({
  summary: "Check the chain of hashes",
  details: [
    "It exits with 1 if a record was changed or removed. Keep the head that it prints, for a later --includes.",
  ],
  flags: { includes: single(text("HEAD"), "An earlier head, which also finds a log that was cut or rewritten") },
  run: (flags) =>
    withAudit(flags, async (audit) => {
      const result = await audit.verify({ includes: flags.includes });
      const fault = `FAILED: a record was changed or removed${flags.includes ? ", or that head is not in the log" : ""}`;
      const verdict = result.ok ? `OK: ${plural(result.records, "record")}, head ${visible(result.head)}` : fault;
      await printResult(flags, result, `${verdict}\n`);
      return result.ok ? 0 : 1;
    }),
});

const exportLines = command({
  summary: "Write the records as lines of JSON, to a new file or to stdout",
  operands: ["[FILE]"],
  flags: RANGE_FLAGS,
  run: (flags, [file = "-"]) =>
    withAudit(flags, async (audit) => {
      let records = 0;
      async function* lines() {
        for await (const page of pages(audit, flags)) {
          records += page.length;
          yield page.map(toJsonLine).join("");
        }
      }
      if (file === "-") {
        for await (const page of lines()) await print(page);
        return;
      }
      // Replacing an earlier export could lose the only copy of what retention has since dropped.
      await pipeline(lines(), createWriteStream(file, { flags: "wx", mode: 0o600 })).catch((error) => {
        throw error.code === "EEXIST" ? new UsageError(`${file} exists. Name a new file, or redirect stdout.`) : error;
      });
      await printResult(flags, { records }, `Wrote ${visible(file)}: ${plural(records, "record")}.\n`);
    }),
});

export const audit: Group = {
  summary: "Read the tenant's log of calls",
  details: ["These take no lock, so they work while a server has the tenant open."],
  commands: { list, follow, verify, export: exportLines },
  fallback: list,
};

async function* pages(audit: Audit, selection: Selection): AsyncGenerator<AuditRecord[]> {
  const { session: sessionId, kind, after, before, since, until, tail } = selection;
  const filter: AuditFilter = { sessionId, kind: kind.length > 0 ? kind : undefined, after, before, since, until };
  if (tail === 0) return;
  if (tail !== undefined) {
    const earliest = (await audit.list({ ...filter, order: "newest", limit: tail })).at(-1);
    if (earliest) filter.after = earliest.seq - 1;
  }
  for (let left = selection.limit ?? Infinity; left > 0; ) {
    interrupted.throwIfAborted();
    const page = await audit.list({ ...filter, limit: Math.min(left, PAGE_RECORDS) });
    if (page.length === 0) return;
    yield page;
    [left, filter.after] = [left - page.length, page.at(-1)?.seq];
  }
}

function toJsonLine(record: AuditRecord): string {
  return `${toJson(record)}\n`;
}

/** The columns are of fixed widths, since later records are not known yet. */
function toLine({ seq, createdAt, sessionId, kind, method, subject, exitCode, reason, changes }: AuditRecord): string {
  const columns = [
    String(seq).padStart(5),
    formatTime(createdAt),
    (sessionId || "-").padEnd(14),
    kind.padEnd(15),
    (exitCode === undefined ? "" : `exit ${exitCode}`).padEnd(8),
    (changes?.length ? `${changes.length} changed` : "").padEnd(10),
    [method, subject, reason && `(${reason})`].filter(Boolean).join(" "),
  ];
  return `${visible(columns.join("  "))}\n`;
}
