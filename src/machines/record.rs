//! What the volume knows of a machine, so that a later process can find it again, or end it.

use std::time::Duration;

use rusqlite::{Connection, Row, params};

pub const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS machine (
    name TEXT PRIMARY KEY, place TEXT NOT NULL, shape TEXT NOT NULL, session TEXT NOT NULL, id TEXT,
    used_at INTEGER NOT NULL, ends_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID";

/// Times are milliseconds since the Unix epoch.
#[derive(Clone)]
pub struct Record {
    pub name: String,
    pub place: String,
    pub shape: String,
    pub session_id: String,
    /// The provider's, once it has given one.
    pub id: Option<String>,
    pub used_at: i64,
    pub ends_at: i64,
}

pub fn milliseconds(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}

impl Record {
    /// The latest comes last.
    pub fn load_all(database: &Connection, place: &str) -> rusqlite::Result<Vec<Self>> {
        let read = |row: &Row| {
            let (name, place, shape, session_id, id, used_at, ends_at) = row.try_into()?;
            Ok(Self { name, place, shape, session_id, id, used_at, ends_at })
        };
        database.prepare("SELECT * FROM machine WHERE place = ? ORDER BY ends_at")?.query_map([place], read)?.collect()
    }

    pub fn store(&self, database: &Connection) -> rusqlite::Result<usize> {
        let Self { name, place, shape, session_id, id, used_at, ends_at } = self;
        let mut replace = database.prepare_cached("REPLACE INTO machine VALUES (?, ?, ?, ?, ?, ?, ?)")?;
        replace.execute(params![name, place, shape, session_id, id, used_at, ends_at])
    }

    /// It may come late, and does not bring back a record that has been deleted.
    pub fn store_use(&self, database: &Connection) -> rusqlite::Result<usize> {
        database
            .prepare_cached("UPDATE machine SET used_at = ? WHERE name = ?")?
            .execute(params![self.used_at, self.name])
    }

    pub fn delete(&self, database: &Connection) -> rusqlite::Result<usize> {
        database.execute("DELETE FROM machine WHERE name = ?", [&self.name])
    }
}
