//! A tenant's log of calls. Each record's hash covers the one before it, so an edit or a gap breaks the chain.

mod query;
mod reader;
mod retention;
mod verify;

use std::sync::Mutex;

use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};
use tenantbox_budget::uncharged;
use tenantbox_fs::{self as fs, Version, Volume, VolumeError};

pub use self::query::{Filter, Source, find, list};
pub use self::reader::Reader;
pub use self::retention::Retention;
pub use self::verify::{Verification, verify};
use crate::clock::now_ms;
use crate::redact::Redactor;
use crate::sync::lock;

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
#[derive(Clone, Default, Serialize, utoipa::ToSchema)]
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
            created_at: now_ms(),
            tenant_id: tenant_id.into(),
            session_id: session_id.into(),
            kind: kind.into(),
            subject,
            ..Self::default()
        }
    }
}

#[derive(Clone, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Change {
    path: String,
    kind: ChangeKind,
}

#[derive(Clone, Copy, Serialize, Deserialize, utoipa::ToSchema)]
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

#[derive(Serialize, utoipa::ToSchema)]
pub struct Record {
    seq: i64,
    #[serde(flatten)]
    entry: Entry,
    /// The state of the tree that was stored with the record.
    #[serde(skip)]
    version: Version,
    hash: String,
}

impl Record {
    pub fn seq(&self) -> i64 {
        self.seq
    }

    pub fn hash(&self) -> &str {
        &self.hash
    }

    /// The version that was committed for this call, if it changed anything.
    pub fn version_of_changes(&self) -> Option<Version> {
        self.entry.changes.as_ref().is_some_and(|changes| !changes.is_empty()).then_some(self.version)
    }
}

fn hash(previous: &str, seq: i64, version: Version, entry: &Entry) -> rusqlite::Result<String> {
    Ok(blake3::hash(to_json(&(previous, seq, version, entry))?.as_bytes()).to_hex().to_string())
}

fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

/// Hears of records once they are stored. It must not wait.
pub type Listener = Box<dyn Fn(Vec<Record>) + Send>;

/// Writes within the transaction that stores the files. It runs again if the transaction does.
pub type Also<'a> = &'a mut dyn FnMut(&Connection, &fs::Commit) -> rusqlite::Result<()>;

/// How one home writes to its tenant's log.
pub struct Writer {
    pub retention: Retention,
    /// Locked from before a commit until it has been told, so that it hears of records in order.
    pub listener: Option<Mutex<Listener>>,
}

impl Writer {
    /// Stores the files, what `prepare` writes, and `entries` as it leaves them: all or none.
    pub fn commit(
        &self,
        volume: &Volume,
        call: &fs::Call,
        entries: &mut [Entry],
        prepare: impl FnMut(&Connection, &fs::Commit, &mut [Entry]) -> rusqlite::Result<()>,
    ) -> Result<fs::Commit, VolumeError> {
        self.commit_with(entries, prepare, |also| Ok(volume.commit(call, also)?.0))
    }

    /// The same, where `commit` stores the files. If some had to be taken back, it fails though the records are stored.
    pub fn commit_with<E: From<VolumeError>>(
        &self,
        entries: &mut [Entry],
        mut prepare: impl FnMut(&Connection, &fs::Commit, &mut [Entry]) -> rusqlite::Result<()>,
        commit: impl FnOnce(Also) -> Result<fs::Commit, E>,
    ) -> Result<fs::Commit, E> {
        let listener = self.listener.as_ref().map(lock);
        let mut records = Vec::new();
        let commit = commit(&mut |database, commit| {
            records.clear();
            prepare(database, commit, entries)?;
            if let Some(own) = entries.last_mut().filter(|_| commit.has_lost_changes) {
                own.reason = Some(VolumeError::DiskFull.to_string());
            }
            // The records are freed on the listener's thread.
            let mut keep = |record: &dyn Fn() -> Record| uncharged(|| records.extend(listener.is_some().then(record)));
            append(database, commit.version, entries, &mut keep)?;
            let checkpoint = entries.last().map(|last| self.retention.prune(database, last)).transpose()?.flatten();
            checkpoint.map_or(Ok(()), |checkpoint| append(database, commit.version, &[checkpoint], &mut keep))
        })?;
        if let Some(listener) = listener {
            uncharged(|| listener(records));
        }
        if commit.has_lost_changes { Err(VolumeError::DiskFull.into()) } else { Ok(commit) }
    }
}

fn append(
    database: &Connection,
    version: Version,
    entries: &[Entry],
    keep: &mut impl FnMut(&dyn Fn() -> Record),
) -> rusqlite::Result<()> {
    let mut last = database.prepare_cached("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1")?;
    let last = last.query_row([], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
    let (mut seq, mut head): (i64, String) = last.unwrap_or_else(|| (0, NO_HASH.into()));
    let mut insert = database.prepare_cached("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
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
        keep(&|| Record { seq, entry: entry.clone(), version, hash: head.clone() });
    }
    Ok(())
}
