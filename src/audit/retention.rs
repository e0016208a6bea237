//! Dropping old records. Each time, a checkpoint goes into the chain, with the number and hash of the last one dropped.

use rusqlite::{Connection, OptionalExtension};

use super::{Entry, PAGE_RECORDS};
use crate::error::Result;
use crate::input::{Input, LARGEST_INTEGER};

const CHECKPOINT: &str = "checkpoint";

/// A record goes once it is past either limit.
#[derive(Clone, Copy)]
pub struct Retention {
    records: Option<i64>,
    milliseconds: Option<i64>,
}

impl Retention {
    pub fn read(options: Input) -> Result<Self> {
        let [records, age] = options.fields(["keepRecords", "keepMs"])?;
        Ok(Self {
            records: records.optional(|records| records.integer(10, LARGEST_INTEGER))?.map(u64::cast_signed),
            milliseconds: age.optional(Input::positive)?.map(u64::cast_signed),
        })
    }

    /// Returns the checkpoint to append, if records were dropped. They go in batches, once a limit is passed by a
    /// quarter, so that checkpoints are few, and a page at most, so that no call pays for a long backlog.
    pub(super) fn prune(self, database: &Connection, newest: &Entry) -> rusqlite::Result<Option<Entry>> {
        if self.records.is_none() && self.milliseconds.is_none() {
            return Ok(None);
        }
        let mut ends = database
            .prepare_cached("SELECT seq, created_at, (SELECT max(seq) FROM audit) FROM audit ORDER BY seq LIMIT 1")?;
        let (first, oldest, last): (i64, i64, i64) = ends.query_row([], |row| row.try_into())?;
        let has_too_many =
            self.records.is_some_and(|kept| last.saturating_sub(first) >= kept + (kept / 4).min(PAGE_RECORDS));
        let has_too_old =
            self.milliseconds.is_some_and(|kept| newest.created_at.saturating_sub(oldest) > kept + kept / 4);
        if !has_too_many && !has_too_old {
            return Ok(None);
        }
        let first_kept = self.records.map_or(first, |kept| last.saturating_sub(kept - 1));
        let oldest_kept = self.milliseconds.map_or(i64::MIN, |kept| newest.created_at - kept);
        let mut select =
            database.prepare_cached("SELECT seq, created_at, hash FROM audit WHERE seq < ? ORDER BY seq LIMIT ?")?;
        let candidates = select
            .query_map([last, PAGE_RECORDS], |row| row.try_into())?
            .collect::<rusqlite::Result<Vec<(i64, i64, String)>>>()?;
        let dropped =
            candidates.into_iter().take_while(|(seq, created_at, _)| *seq < first_kept || *created_at < oldest_kept);
        let Some((seq, _, hash)) = dropped.last() else { return Ok(None) };
        database.prepare_cached("DELETE FROM audit WHERE seq <= ?")?.execute([seq])?;
        Ok(Some(Entry::now(&newest.tenant_id, &newest.session_id, CHECKPOINT, format!("{seq} {hash}"))))
    }
}

/// The hash of record `seq`, if the last checkpoint says that the records up to it were dropped.
pub(super) fn pruned_head(database: &Connection, seq: i64) -> rusqlite::Result<Option<String>> {
    let mut select = database.prepare_cached("SELECT subject FROM audit WHERE kind = ? ORDER BY seq DESC LIMIT 1")?;
    let subject: Option<String> = select.query_row([CHECKPOINT], |row| row.get(0)).optional()?;
    Ok(subject.and_then(|subject| subject.strip_prefix(&format!("{seq} ")).map(str::to_owned)))
}
