//! Recognising a volume, and creating one.

use std::io::{ErrorKind, Read};
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::{ChunkCache, Database, History, OwnerLock, Result, Store, Totals, VolumeError, rows};
use crate::node::{Body, Directory, Node, ROOT};
use crate::sqlite_heap;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"TBox");
const FORMAT: i32 = 1;

/// The page cache is small because nodes and chunks have caches of their own.
const SETTINGS: &str = "
    PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -384;
    PRAGMA temp_store = MEMORY;
    PRAGMA journal_size_limit = 16777216;
    PRAGMA trusted_schema = OFF;";

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        sqlite_heap::install();
        let owner = OwnerLock::acquire(path)?;
        let is_new = !check_header(path)?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        // An absolute path cannot be taken for a URI.
        let connection = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
        // Closing a file that turns out to be damaged or too new must not write to it.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        if is_new {
            // One write of one page marks the file as ours. The rest goes through the log, so no kill can tear it.
            connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")?;
            connection.pragma_update(None, "application_id", APPLICATION_ID)?;
        }
        check_format(format_of(&connection)?)?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        let store = Self::on(connection, Some(owner))?;
        store.connection().set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        Ok(store)
    }

    pub fn in_memory() -> Result<Self> {
        sqlite_heap::install();
        Self::on(Connection::open_in_memory()?, None)
    }

    fn on(connection: Connection, owner: Option<OwnerLock>) -> Result<Self> {
        connection.set_prepared_statement_cache_capacity(48);
        let database = Database(connection);
        if format_of(&database.0)? == 0 {
            // Nothing is lost with an empty volume, so its first write need not wait for the disk.
            database.0.execute_batch("PRAGMA synchronous = OFF")?;
            database.transaction(|| create_schema(&database))?;
        }
        database.0.execute_batch(SETTINGS)?;
        let history = History::load(&database).map_err(as_damage)?;
        let last_chunk = "SELECT coalesce(max(id), 0) + 1 FROM chunk";
        let next_chunk = database.0.query_row(last_chunk, (), |row| row.get(0)).map_err(as_damage)?;
        rows::read_node(&database, ROOT).map_err(as_damage)?.ok_or(VolumeError::Corrupt("it has no root".into()))?;
        Ok(Self { database, cache: ChunkCache::new(), history, next_chunk, _owner: owner })
    }
}

/// Looks at the file before SQLite does, which might write to it. Says whether there is anything in it.
#[expect(clippy::disallowed_types, reason = "the volume is a file on the host")]
fn check_header(path: &Path) -> Result<bool> {
    let mut header = Vec::new();
    match std::fs::File::open(path) {
        Ok(file) => _ = file.take(100).read_to_end(&mut header)?,
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => return Err(error.into()),
    }
    if header.is_empty() {
        return Ok(false);
    }
    let field = |offset: usize| header.get(offset..)?.first_chunk().copied().map(i32::from_be_bytes);
    if !header.starts_with(b"SQLite format 3\0") || field(68) != Some(APPLICATION_ID) {
        return Err(VolumeError::Foreign);
    }
    check_format(field(60).unwrap_or(0)).map(|()| true)
}

fn format_of(connection: &Connection) -> rusqlite::Result<i32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn check_format(found: i32) -> Result<()> {
    if found > FORMAT { Err(VolumeError::TooNew { found, supported: FORMAT }) } else { Ok(()) }
}

/// A table or a row that every volume has is missing or unreadable.
fn as_damage(error: rusqlite::Error) -> VolumeError {
    match VolumeError::from(error) {
        VolumeError::Database(error) => VolumeError::Corrupt(error.to_string()),
        other => other,
    }
}

fn create_schema(database: &Database) -> rusqlite::Result<()> {
    database.0.execute_batch(include_str!("schema.sql"))?;
    database.0.pragma_update(None, "user_version", FORMAT)?;
    let root = Node { links: 2, ..Node::new(Body::Directory(Directory::new(ROOT, 0)), 0o755) };
    rows::write_node(database, ROOT, &root)?;
    History::default().extend(database, Totals { used_bytes: 0, nodes: 1, next_node: ROOT + 1 }, 0).map(drop)
}
