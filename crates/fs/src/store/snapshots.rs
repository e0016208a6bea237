//! Versions that outlast the history.
//!
//! Taking a snapshot writes one row. Before history is pruned, the newest snapshot takes from it the first old row of
//! each key into its *layer*. So a layer has what differs between its snapshot and the next, once, however often it
//! changed in between. A layer's rows carry the number after the snapshot's version, and are read as history is.

use rusqlite::Result;

use super::rows::{self, ENTRY, EXTENT, INODE, TABLES, Table};
use super::{Database, Past, Store, Version};
use crate::Timestamp;

pub struct Snapshot {
    pub id: String,
    pub label: Option<String>,
    pub created: Timestamp,
}

impl Store {
    /// Of the stored tree.
    pub fn take_snapshot(&self, label: Option<String>) -> super::Result<Snapshot> {
        let created = Timestamp::now();
        let id = self.write(|database| {
            if !has_tables(database)? {
                database.0.execute_batch(include_str!("snapshots.sql"))?;
            }
            catch_up(database, self.version())?;
            let sql = "INSERT INTO snapshot VALUES (NULL, lower(hex(randomblob(8))), ?1, ?2, ?3, ?3) RETURNING id";
            database.0.query_row(sql, (&label, created.0, self.version()), |row| row.get(0))
        })?;
        Ok(Snapshot { id, label, created })
    }

    /// Oldest first.
    pub fn snapshots(&self) -> super::Result<Vec<Snapshot>> {
        let database = self.database()?;
        if !has_tables(database)? {
            return Ok(Vec::new());
        }
        Ok(database.all("SELECT id, label, created_at FROM snapshot ORDER BY number", (), |row| {
            Ok(Snapshot { id: row.get(0)?, label: row.get(1)?, created: Timestamp(row.get(2)?) })
        })?)
    }

    pub fn count_snapshots(&self) -> super::Result<u32> {
        let database = self.database()?;
        let count = || database.0.query_row("SELECT count(*) FROM snapshot", (), |row| row.get(0));
        Ok(if has_tables(database)? { count()? } else { 0 })
    }

    pub fn snapshot_version(&self, id: &str) -> super::Result<Option<Version>> {
        let database = self.database()?;
        let find = || database.first("SELECT version FROM snapshot WHERE id = ?", [id], |row| row.get(0));
        Ok(if has_tables(database)? { find()? } else { None })
    }

    /// For reading the snapshot at `version`, any later one, and the present.
    pub fn past_of_snapshots(&self, version: Version) -> super::Result<Past<'_>> {
        self.write(|database| catch_up(database, self.version()))?;
        Past::load(self, "snapshot", version)
    }

    pub fn delete_snapshot(&self, id: &str, version: Version) -> super::Result<()> {
        self.write(|database| {
            catch_up(database, self.version())?;
            database.run("DELETE FROM snapshot WHERE id = ?", [id])?;
            mark_caught_up(database, self.version())?;
            let sql = "SELECT max(version) FROM snapshot WHERE version <= ?";
            match database.0.query_row(sql, [version], |row| row.get::<_, Option<Version>>(0))? {
                Some(earlier) if earlier == version => Ok(()),
                earlier => dissolve(database, version + 1, earlier.map(|earlier| earlier + 1)),
            }
        })?;
        _ = self.shrink();
        Ok(())
    }
}

fn has_tables(database: &Database) -> Result<bool> {
    database.0.table_exists(None, "snapshot")
}

/// Brings the newest snapshot's layer up to the present.
pub(super) fn catch_up(database: &Database, present: Version) -> Result<()> {
    if !has_tables(database)? {
        return Ok(());
    }
    let sql = "SELECT version + 1, caught_up FROM snapshot ORDER BY number DESC LIMIT 1";
    let newest: Option<(Version, Version)> = database.first(sql, (), |row| row.try_into())?;
    let Some(range) = newest.filter(|&(_, caught_up)| caught_up < present) else { return Ok(()) };
    let copy = |Table { name, key, values, .. }| {
        format!(
            "INSERT OR IGNORE INTO {name}_snapshot
             SELECT ?1, {key}, {values} FROM {name}_history WHERE version > ?2 ORDER BY version"
        )
    };
    database.run(&copy(INODE), range)?;
    database.run(&copy(ENTRY), range)?;
    for chunk in rows::chunks_of(database, &(copy(EXTENT) + " RETURNING chunk"), range)? {
        rows::retain_chunk(database, chunk)?;
    }
    for table @ Table { name, key, .. } in TABLES {
        let changed = format!("({key}) IN (SELECT {key} FROM {name}_history WHERE version > ?2)");
        database.run(&format!("{} AND {changed}", delete_passing(&table)), range)?;
    }
    mark_caught_up(database, present)
}

fn mark_caught_up(database: &Database, present: Version) -> Result<()> {
    database.run("UPDATE snapshot SET caught_up = ? WHERE number = (SELECT max(number) FROM snapshot)", [present])
}

/// Hands the layer before `layer` the rows that it relied on, and deletes the rest.
fn dissolve(database: &Database, layer: Version, earlier: Option<Version>) -> Result<()> {
    if let Some(earlier) = earlier {
        for Table { name, .. } in TABLES {
            let sql = format!("UPDATE OR IGNORE {name}_snapshot SET version = ? WHERE version = ?");
            database.run(&sql, (earlier, layer))?;
        }
    }
    for chunk in rows::chunks_of(database, "SELECT chunk FROM extent_snapshot WHERE version = ?", [layer])? {
        rows::release_chunk(database, chunk)?;
    }
    for table in TABLES {
        database.run(&format!("DELETE FROM {}_snapshot WHERE version = ?", table.name), [layer])?;
        if let Some(earlier) = earlier {
            database.run(&delete_passing(&table), [earlier])?;
        }
    }
    Ok(())
}

/// The statement that clears layer `?1` of keys which exist at neither of its ends. Without it, every temporary file
/// would leave a row for as long as the snapshot is kept.
fn delete_passing(Table { name, key, witness, .. }: &Table) -> String {
    let own_key = key.split(", ").map(|column| format!("own.{column}")).collect::<Vec<_>>().join(", ");
    format!(
        "DELETE FROM {name}_snapshot AS own WHERE version = ?1 AND {witness} IS NULL AND NOT coalesce(
           (SELECT {witness} IS NOT NULL FROM {name}_snapshot
            WHERE ({key}) = ({own_key}) AND version > ?1 ORDER BY version LIMIT 1),
           EXISTS (SELECT 1 FROM {name} WHERE ({key}) = ({own_key})))"
    )
}
