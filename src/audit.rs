//! A tenant's log of calls. Each record's hash covers the one before it, so an edit or a gap breaks the chain.

use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};
use tenantbox_fs::{self as fs, Timestamp, Volume, VolumeError};

use crate::error::Result;
use crate::input::{Input, LARGEST_INTEGER};
use crate::redact::Redactor;

/// No index but the key: each would cost every call another page to write.
pub const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS audit (
    seq INTEGER PRIMARY KEY, created_at INTEGER NOT NULL, tenant_id TEXT NOT NULL, session_id TEXT NOT NULL,
    kind TEXT NOT NULL, subject TEXT NOT NULL, exit_code INTEGER, duration_ms REAL, reason TEXT, changes TEXT,
    version INTEGER NOT NULL, hash TEXT NOT NULL, method TEXT
) STRICT";
/// What the first record follows.
const NO_HASH: &str = "0000000000000000000000000000000000000000000000000000000000000000";
const PAGE_RECORDS: i64 = 1000;

/// What a call says of itself. Its texts are already redacted.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub created_at: i64,
    pub tenant_id: String,
    pub session_id: String,
    pub kind: String,
    pub subject: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Change>>,
}

impl Entry {
    pub fn now(tenant_id: &str, session_id: &str, kind: &str, subject: String) -> Self {
        Self {
            created_at: Timestamp::now().0 / 1_000_000,
            tenant_id: tenant_id.into(),
            session_id: session_id.into(),
            kind: kind.into(),
            subject,
            ..Self::default()
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    path: String,
    kind: ChangeKind,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ChangeKind {
    Created,
    Modified,
    Deleted,
}

impl Change {
    pub fn redacted(change: &fs::Change, redactor: &Redactor) -> Self {
        let kind = match change.kind {
            fs::ChangeKind::Created => ChangeKind::Created,
            fs::ChangeKind::Modified => ChangeKind::Modified,
            fs::ChangeKind::Deleted => ChangeKind::Deleted,
        };
        Self { path: redactor.text(&change.path[..]), kind }
    }
}

#[derive(Serialize)]
pub struct Record {
    seq: i64,
    #[serde(flatten)]
    entry: Entry,
    /// The state of the tree that was stored with the record.
    #[serde(skip)]
    version: i64,
    hash: String,
}

fn hash(previous: &str, seq: i64, version: i64, entry: &Entry) -> rusqlite::Result<String> {
    Ok(blake3::hash(to_json(&(previous, seq, version, entry))?.as_bytes()).to_hex().to_string())
}

fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

/// Call it inside the transaction that stores `version`.
pub fn append(database: &Connection, version: u64, entries: &[Entry]) -> rusqlite::Result<()> {
    let mut last = database.prepare_cached("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1")?;
    let last = last.query_row([], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
    let (mut seq, mut head): (i64, String) = last.unwrap_or_else(|| (0, NO_HASH.into()));
    let mut insert = database.prepare_cached("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    let version = version.cast_signed();
    for entry in entries {
        seq = seq.saturating_add(1);
        head = hash(&head, seq, version, entry)?;
        let Entry { created_at, tenant_id, session_id, kind, subject, method, exit_code, duration_ms, reason, changes } =
            entry;
        let changes = changes.as_ref().map(to_json).transpose()?;
        insert.execute(params![
            seq,
            created_at,
            tenant_id,
            session_id,
            kind,
            subject,
            exit_code,
            duration_ms,
            reason,
            changes,
            version,
            head,
            method
        ])?;
    }
    Ok(())
}

#[derive(Default)]
pub struct Filter {
    session_id: Option<String>,
    kind: Option<String>,
    after: i64,
    limit: i64,
}

impl Filter {
    pub fn read(options: Input) -> Result<Self> {
        let [session_id, kind, after, limit] = options.fields(["sessionId", "kind", "after", "limit"])?;
        Ok(Self {
            session_id: session_id.optional(Input::text)?,
            kind: kind.optional(Input::text)?,
            after: after.optional(|after| after.integer(0, LARGEST_INTEGER))?.map_or(0, u64::cast_signed),
            limit: limit.optional(Input::positive)?.map_or(PAGE_RECORDS, u64::cast_signed),
        })
    }
}

pub fn list(volume: &Volume, filter: &Filter) -> std::result::Result<Vec<Record>, VolumeError> {
    volume.with_database(|database| {
        let mut select = database.prepare_cached(
            "SELECT * FROM audit WHERE seq > ?1 AND (?2 IS NULL OR session_id = ?2) AND (?3 IS NULL OR kind = ?3)
             ORDER BY seq LIMIT ?4",
        )?;
        select.query_map(params![filter.after, filter.session_id, filter.kind, filter.limit], read_record)?.collect()
    })
}

/// A value that we could not have written is read as one that fails the record's hash.
fn read_record(row: &Row) -> rusqlite::Result<Record> {
    let changes: Option<String> = row.get("changes")?;
    let changes = changes.map(|json| serde_json::from_str(&json));
    let exit_code = row.get("exit_code");
    let is_readable = exit_code.is_ok() && !matches!(changes, Some(Err(_)));
    let entry = Entry {
        created_at: row.get("created_at")?,
        tenant_id: row.get("tenant_id")?,
        session_id: row.get("session_id")?,
        kind: row.get("kind")?,
        subject: row.get("subject")?,
        method: row.get("method")?,
        exit_code: exit_code.unwrap_or_default(),
        duration_ms: row.get("duration_ms")?,
        reason: row.get("reason")?,
        changes: changes.and_then(serde_json::Result::ok),
    };
    let version = if is_readable { row.get("version")? } else { -1 };
    Ok(Record { seq: row.get("seq")?, entry, version, hash: row.get("hash")? })
}

#[derive(Serialize)]
pub struct Verification {
    ok: bool,
    records: u64,
    head: String,
}

/// `earlier_head` finds what the chain alone cannot: a log that was cut short, or rewritten with new hashes.
pub fn verify(volume: &Volume, earlier_head: Option<&str>) -> std::result::Result<Verification, VolumeError> {
    let mut verification = Verification { ok: true, records: 0, head: NO_HASH.into() };
    let mut has_earlier_head = earlier_head.is_none_or(|head| head == NO_HASH);
    // A page at a time, so that the tenant's calls can commit in between.
    let mut page = Filter { after: i64::MIN, limit: PAGE_RECORDS, ..Filter::default() };
    loop {
        let records = list(volume, &page)?;
        let Some(last) = records.last() else { break };
        page.after = last.seq;
        for record in records {
            let expected = hash(&verification.head, record.seq, record.version, &record.entry);
            verification.ok &= expected.is_ok_and(|expected| expected == record.hash);
            has_earlier_head |= earlier_head == Some(&record.hash);
            verification.records += 1;
            verification.head = record.hash;
        }
    }
    verification.ok &= has_earlier_head;
    Ok(verification)
}
