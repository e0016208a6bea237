//! The numbered versions of the tree, and the bound on how many can be gone back to.

use rusqlite::{Result, Row};

use super::{Database, Store, Totals, Version, rows, snapshots};
use crate::Timestamp;

const KEPT_VERSIONS: i64 = 1000;
const KEPT_BYTES: i64 = 64 << 20;
/// How far past its bounds the history may grow, so that most commits need not prune it.
const SLACK_VERSIONS: i64 = 100;
const SLACK_BYTES: i64 = 4 << 20;

#[derive(Clone, Copy, Default)]
struct Mark {
    version: Version,
    /// All that this version and those before it moved into the history.
    retired_bytes: i64,
}

impl Mark {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self { version: row.get(0)?, retired_bytes: row.get(1)? })
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct History {
    oldest: Mark,
    newest: Mark,
}

impl History {
    pub fn load(database: &Database) -> Result<Self> {
        let read = |sql| database.0.query_row(sql, (), Mark::from_row);
        Ok(Self {
            oldest: read("SELECT number, retired_bytes FROM version ORDER BY number LIMIT 1")?,
            newest: read("SELECT number, retired_bytes FROM version ORDER BY number DESC LIMIT 1")?,
        })
    }

    pub fn version(&self) -> Version {
        self.newest.version
    }

    pub fn bytes(&self) -> i64 {
        self.newest.retired_bytes - self.oldest.retired_bytes
    }

    /// Records the next version, whose rows have been written. The result holds once the transaction commits.
    pub fn extend(
        self,
        database: &Database,
        totals: Totals,
        retired_bytes: i64,
        journal: Option<&[u8]>,
    ) -> Result<Self> {
        let retired_bytes = self.newest.retired_bytes + retired_bytes + journal.map_or(0, <[u8]>::len) as i64;
        let newest = Mark { version: self.version() + 1, retired_bytes };
        let (used_bytes, nodes) = (totals.used_bytes as i64, totals.nodes as i64);
        database.run(
            "INSERT INTO version VALUES (?, ?, ?, ?, ?, ?, ?)",
            (newest.version, Timestamp::now().0, used_bytes, nodes, totals.next_node, retired_bytes, journal),
        )?;
        let extended = Self { newest, ..self };
        if newest.version - self.oldest.version <= KEPT_VERSIONS + SLACK_VERSIONS
            && extended.bytes() <= KEPT_BYTES + SLACK_BYTES
        {
            return Ok(extended);
        }
        // However much the last change replaced, it can be undone.
        let sql = "SELECT number, retired_bytes FROM version
                   WHERE number >= ? AND number < ? AND retired_bytes >= ? ORDER BY number";
        let bounds = (newest.version - KEPT_VERSIONS, newest.version, retired_bytes - KEPT_BYTES);
        extended.prune(database, database.first(sql, bounds, Mark::from_row)?.unwrap_or(self.newest))
    }

    fn prune(self, database: &Database, oldest: Mark) -> Result<Self> {
        snapshots::catch_up(database, self.version())?;
        for chunk in rows::chunks_of(database, "SELECT chunk FROM extent_history WHERE version <= ?", [oldest.version])?
        {
            rows::release_chunk(database, chunk)?;
        }
        for sql in [
            "DELETE FROM inode_history WHERE version <= ?",
            "DELETE FROM entry_history WHERE version <= ?",
            "DELETE FROM extent_history WHERE version <= ?",
            "DELETE FROM version WHERE number < ?",
        ] {
            database.run(sql, [oldest.version])?;
        }
        Ok(Self { oldest, ..self })
    }
}

impl Store {
    pub fn oldest_version(&self) -> Version {
        self.history.oldest.version
    }

    /// Of the call that ended with `version`.
    pub fn journal(&self, version: Version) -> super::Result<Option<Vec<u8>>> {
        let sql = "SELECT journal FROM version WHERE number = ?";
        Ok(self.database()?.first(sql, [version], |row| row.get(0))?.flatten())
    }

    /// Snapshots stay.
    pub(super) fn forget_history(&mut self) -> super::Result<()> {
        self.history = self.write(|database| self.history.prune(database, self.history.newest))?;
        Ok(())
    }
}
