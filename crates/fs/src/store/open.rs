//! Opening a volume's database, and creating one.

use std::cell::RefCell;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::file::{self, APPLICATION_ID, FORMAT};
use super::{ChunkCache, Database, History, OwnerLock, Result, Store, Totals, VolumeError, rows};
use crate::node::{Body, Directory, Node, ROOT};
use crate::sqlite_heap;

/// The page cache is small because nodes and chunks have caches of their own.
const SETTINGS: &str = "
    PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -256;
    PRAGMA temp_store = MEMORY;
    PRAGMA journal_size_limit = 16777216;
    PRAGMA trusted_schema = OFF;";
/// On macOS, only `fullfsync` reaches the disk itself.
const SYNCED_SETTINGS: &str = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;";

/// Finds damage to the top of each table that a first call would read.
const FIRST_ROWS: &str = "SELECT (SELECT 1 FROM entry), (SELECT 1 FROM extent), (SELECT 1 FROM chunk_data)";

pub(super) const EXISTING: OpenFlags = OpenFlags::SQLITE_OPEN_READ_WRITE;
pub(super) const EXISTING_OR_NEW: OpenFlags = EXISTING.union(OpenFlags::SQLITE_OPEN_CREATE);

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_as(OwnerLock::acquire(path)?)
    }

    pub(super) fn open_as(owner: OwnerLock) -> Result<Self> {
        let is_new = !file::check_header(&owner.volume)?;
        let database = connect(&owner.volume, EXISTING_OR_NEW)?;
        // Closing a file that turns out to be damaged or too new must not write its log to it.
        let has_log = file::length(&file::beside(&owner.volume, "-wal")) > 0;
        database.0.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
        if is_new {
            // One write of one page marks the file as ours. The rest goes through the log, so no kill can tear it.
            database.0.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")?;
            mark_as_volume(&database)?;
        }
        let format = database.pragma("user_version")?;
        file::check_format(format)?;
        database.0.pragma_update(None, "journal_mode", "WAL")?;
        if format == 0 {
            // Nothing is lost with an empty volume, so its first write need not wait for the disk.
            database.0.execute_batch("PRAGMA synchronous = OFF")?;
            database.transaction(|| create_empty(&database))?;
        }
        let store = Self::on(database, Some(owner))?;
        if format > 0 {
            store.connection()?.query_row(FIRST_ROWS, (), |_| Ok(())).map_err(as_damage)?;
            store.upgrade()?;
            // Asking takes the reserve, and only a small one where there is plenty of room.
            _ = store.room();
        }
        store.connection()?.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        Ok(store)
    }

    pub fn in_memory() -> Result<Self> {
        let database = connect_in_memory()?;
        mark_as_volume(&database)?;
        database.transaction(|| create_empty(&database))?;
        Self::on(database, None)
    }

    pub(super) fn on(database: Database, owner: Option<OwnerLock>) -> Result<Self> {
        database.0.execute_batch(SETTINGS)?;
        let history = History::load(&database).map_err(as_damage)?;
        let last_chunk = "SELECT coalesce(max(id), 0) + 1 FROM chunk";
        let next_chunk = database.0.query_row(last_chunk, (), |row| row.get(0)).map_err(as_damage)?;
        rows::read_node(&database, ROOT).map_err(as_damage)?.ok_or(VolumeError::Corrupt("it has no root".into()))?;
        Ok(Self {
            database: database.into(),
            cache: ChunkCache::new(),
            read_ahead: RefCell::default(),
            history,
            next_chunk,
            is_synced: false,
            owner,
        })
    }

    /// The earliest volumes have no place for a call's journal.
    fn upgrade(&self) -> Result<()> {
        let connection = self.connection()?;
        if !connection.column_exists(None, "version", "journal")? {
            connection.execute_batch("ALTER TABLE version ADD COLUMN journal BLOB")?;
        }
        Ok(())
    }

    pub(super) fn wake(&self) -> Result<Database> {
        let database = connect(&self.owner.as_ref().ok_or(VolumeError::Closed)?.volume, EXISTING)?;
        database.0.execute_batch(SETTINGS)?;
        if self.is_synced {
            database.0.execute_batch(SYNCED_SETTINGS)?;
        }
        if History::load(&database)?.version() != self.version() {
            return Err(VolumeError::Corrupt("the file was replaced while it was open".into()));
        }
        Ok(database)
    }

    /// Makes all that is stored, and each later commit, survive a power failure.
    pub fn sync_commits(&mut self) -> Result<()> {
        if let Some(owner) = self.owner.as_ref().filter(|_| !self.is_synced) {
            self.connection()?.execute_batch(SYNCED_SETTINGS)?;
            self.connection()?.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")?;
            file::sync_folders(&owner.volume);
            self.is_synced = true;
        }
        Ok(())
    }
}

pub(super) fn connect(path: &Path, flags: OpenFlags) -> Result<Database> {
    sqlite_heap::install();
    Ok(Database::new(Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?))
}

pub(super) fn connect_in_memory() -> Result<Database> {
    connect(":memory:".as_ref(), EXISTING_OR_NEW)
}

/// For reading the host's tables of a volume, which any process may own meanwhile.
pub fn open_reader(path: &Path) -> Result<Connection> {
    if file::length(path) == 0 {
        return Err(VolumeError::Missing);
    }
    // SQLite makes a log if there is none, and only a connection that may write removes it again.
    let flags = if file::beside(path, "-wal").exists() { OpenFlags::SQLITE_OPEN_READ_ONLY } else { EXISTING };
    let database = connect(&std::path::absolute(path)?, flags)?;
    database.0.execute_batch("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF")?;
    if database.pragma("application_id")? != APPLICATION_ID {
        return Err(VolumeError::Foreign);
    }
    file::check_format(database.pragma("user_version")?)?;
    Ok(database.0)
}

/// A table or a row that every volume has is missing or unreadable.
fn as_damage(error: rusqlite::Error) -> VolumeError {
    match VolumeError::from(error) {
        VolumeError::Database(error) => VolumeError::Corrupt(error.to_string()),
        other => other,
    }
}

/// Writes the first page, which also settles that the file can shrink.
pub(super) fn mark_as_volume(database: &Database) -> rusqlite::Result<()> {
    database.0.execute_batch(&format!(
        "BEGIN; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA application_id = {APPLICATION_ID}; COMMIT"
    ))
}

pub(super) fn create_tables(database: &Database) -> rusqlite::Result<()> {
    database.0.execute_batch(include_str!("schema.sql"))?;
    database.0.pragma_update(None, "user_version", FORMAT)
}

fn create_empty(database: &Database) -> rusqlite::Result<()> {
    create_tables(database)?;
    let root = Node { links: 2, ..Node::new(Body::Directory(Directory::new(ROOT, 0)), 0o755) };
    rows::write_node(database, ROOT, &root)?;
    History::default().extend(database, Totals { used_bytes: 0, nodes: 1, next_node: ROOT + 1 }, 0, None).map(drop)
}
