//! Reading records.

use rusqlite::{Connection, Row, named_params};
use tenantbox_fs::{Volume, VolumeError};

use super::{Entry, PAGE_RECORDS, Record};
use crate::error::Result;
use crate::input::{Input, LARGEST_INTEGER, Value};

pub struct Filter {
    session_id: Option<String>,
    /// A JSON array.
    kinds: Option<String>,
    /// Both are excluded.
    seqs: (i64, i64),
    /// The first is included.
    times: (i64, i64),
    is_newest_first: bool,
    limit: i64,
}

impl Filter {
    pub(super) fn page_after(seq: i64) -> Self {
        let (seqs, times) = ((seq, i64::MAX), (i64::MIN, i64::MAX));
        Self { session_id: None, kinds: None, seqs, times, is_newest_first: false, limit: PAGE_RECORDS }
    }

    pub fn read(options: Input) -> Result<Self> {
        let [session_id, kind, after, before, since, until, order, limit] =
            options.fields(["sessionId", "kind", "after", "before", "since", "until", "order", "limit"])?;
        let bound = |bound: Input, none: i64| {
            bound.optional(|bound| bound.integer(0, LARGEST_INTEGER)).map(|bound| bound.map_or(none, u64::cast_signed))
        };
        let kinds = kind.optional(|kind| {
            let kinds = if matches!(kind.value, Value::List(_)) { kind.list()? } else { vec![kind] };
            kinds.into_iter().map(Input::text).collect::<Result<serde_json::Value>>()
        })?;
        Ok(Self {
            session_id: session_id.optional(Input::text)?,
            kinds: kinds.map(|kinds| kinds.to_string()),
            seqs: (bound(after, 0)?, bound(before, i64::MAX)?),
            times: (bound(since, i64::MIN)?, bound(until, i64::MAX)?),
            is_newest_first: match &order.value {
                Value::Missing => false,
                Value::Text(text) if text == "oldest" || text == "newest" => text == "newest",
                _ => return Err(order.must_be("\"oldest\" or \"newest\"")),
            },
            limit: limit.optional(Input::positive)?.map_or(PAGE_RECORDS, u64::cast_signed),
        })
    }

    pub(super) fn select(&self, database: &Connection) -> rusqlite::Result<Vec<Record>> {
        let mut select = database.prepare_cached(&format!(
            "SELECT * FROM audit WHERE seq > :after AND seq < :before AND created_at >= :since AND created_at < :until
             AND (:session IS NULL OR session_id = :session)
             AND (:kinds IS NULL OR kind IN (SELECT value FROM json_each(:kinds)))
             ORDER BY seq {} LIMIT :limit",
            if self.is_newest_first { "DESC" } else { "ASC" }
        ))?;
        let parameters = named_params! {
            ":after": self.seqs.0, ":before": self.seqs.1, ":since": self.times.0, ":until": self.times.1,
            ":session": self.session_id, ":kinds": self.kinds, ":limit": self.limit,
        };
        select.query_map(parameters, read_record)?.collect()
    }
}

/// Where a log can be read.
pub trait Source {
    /// What `work` reads is all of one moment.
    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> std::result::Result<T, VolumeError>;
}

impl Source for Volume {
    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> std::result::Result<T, VolumeError> {
        self.with_database(work)
    }
}

impl Source for Connection {
    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> std::result::Result<T, VolumeError> {
        Ok(work(&*self.unchecked_transaction()?)?)
    }
}

pub fn list(source: &impl Source, filter: &Filter) -> std::result::Result<Vec<Record>, VolumeError> {
    source.read(|database| filter.select(database))
}

pub fn find(source: &impl Source, seq: i64) -> std::result::Result<Option<Record>, VolumeError> {
    Ok(list(source, &Filter { seqs: (seq - 1, seq + 1), ..Filter::page_after(0) })?.pop())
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
