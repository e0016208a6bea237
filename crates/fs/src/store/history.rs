//! The numbered versions of the tree, and the bound on how many can be gone back to.

use rusqlite::{Result, Row};

use super::{Database, Totals};
use crate::Timestamp;
use crate::content::ChunkId;

const KEPT_VERSIONS: i64 = 1000;
const KEPT_BYTES: i64 = 64 << 20;
/// How far past its bounds the history may grow, so that most commits need not prune it.
const SLACK_VERSIONS: i64 = 100;
const SLACK_BYTES: i64 = 4 << 20;

#[derive(Clone, Copy, Default)]
struct Version {
    number: i64,
    /// All that this version and those before it moved into the history.
    retired_bytes: i64,
}

impl Version {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self { number: row.get(0)?, retired_bytes: row.get(1)? })
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct History {
    oldest: Version,
    newest: Version,
}

impl History {
    pub fn load(database: &Database) -> Result<Self> {
        let read = |sql| database.0.query_row(sql, (), Version::from_row);
        Ok(Self {
            oldest: read("SELECT number, retired_bytes FROM version ORDER BY number LIMIT 1")?,
            newest: read("SELECT number, retired_bytes FROM version ORDER BY number DESC LIMIT 1")?,
        })
    }

    pub fn version(&self) -> i64 {
        self.newest.number
    }

    /// Records the next version, whose rows have been written. The result holds once the transaction commits.
    pub fn extend(self, database: &Database, totals: Totals, retired_bytes: i64) -> Result<Self> {
        let newest = Version { number: self.version() + 1, retired_bytes: self.newest.retired_bytes + retired_bytes };
        let (used_bytes, nodes) = (totals.used_bytes as i64, totals.nodes as i64);
        database.run(
            "INSERT INTO version VALUES (?, ?, ?, ?, ?, ?)",
            (newest.number, Timestamp::now().0, used_bytes, nodes, totals.next_node, newest.retired_bytes),
        )?;
        let is_too_long = newest.number - self.oldest.number > KEPT_VERSIONS + SLACK_VERSIONS
            || newest.retired_bytes - self.oldest.retired_bytes > KEPT_BYTES + SLACK_BYTES;
        Ok(Self { oldest: if is_too_long { prune(database, newest)? } else { self.oldest }, newest })
    }
}

/// Returns the oldest version that can still be gone back to.
fn prune(database: &Database, newest: Version) -> Result<Version> {
    let sql = "SELECT number, retired_bytes FROM version WHERE number >= ? AND retired_bytes >= ? ORDER BY number";
    let bounds = (newest.number - KEPT_VERSIONS, newest.retired_bytes - KEPT_BYTES);
    let oldest = database.first(sql, bounds, Version::from_row)?.unwrap_or(newest);
    let sql = "SELECT chunk FROM extent_history WHERE version <= ? AND chunk IS NOT NULL";
    for chunk in database.all(sql, [oldest.number], |row| row.get(0))? {
        release_chunk(database, chunk)?;
    }
    for sql in [
        "DELETE FROM inode_history WHERE version <= ?",
        "DELETE FROM entry_history WHERE version <= ?",
        "DELETE FROM extent_history WHERE version <= ?",
        "DELETE FROM version WHERE number < ?",
    ] {
        database.run(sql, [oldest.number])?;
    }
    Ok(oldest)
}

fn release_chunk(database: &Database, id: ChunkId) -> Result<()> {
    if database.first("SELECT refs FROM chunk WHERE id = ?", [id], |row| row.get(0))? == Some(1) {
        database.run("DELETE FROM chunk WHERE id = ?", [id])?;
        database.run("DELETE FROM chunk_data WHERE id = ?", [id])
    } else {
        database.run("UPDATE chunk SET refs = refs - 1 WHERE id = ?", [id])
    }
}
