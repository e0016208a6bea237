//! Reads AgentFS's SQLite schema, without writing to the file or beside it.

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row};
use tenantbox_fs::Timestamp;

use super::Entry;
use crate::error::{Code, Error, Result};
use crate::transfer::host;
use crate::transfer::staging::Attributes;

pub const ROOT: i64 = 1;
const SQLITE_MAGIC: &[u8; 16] = b"SQLite format 3\0";
const DEFAULT_CHUNK_BYTES: u32 = 4096;
const MOST_ROW_BYTES: i32 = 64 << 20;

pub struct Inode {
    pub attributes: Attributes,
    pub size: u64,
    pub links: i64,
}

pub struct Database {
    connection: Connection,
    path: PathBuf,
    chunk_bytes: u64,
    opened_at: Fingerprint,
}

/// The lengths and times of the database and its log.
type Fingerprint = [Option<(u64, SystemTime)>; 2];

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let (mut file, path) = host::open_source(path)?;
        let mut magic = [0; SQLITE_MAGIC.len()];
        if file.read_exact(&mut magic).is_err() || magic != *SQLITE_MAGIC {
            return Err(unreadable(&path, "it is no SQLite file"));
        }
        let opened_at @ [_, log] = fingerprint(&path);
        let connection = connect(&path, log.is_some()).map_err(|error| unreadable(&path, error))?;
        let chunk_bytes = chunk_bytes(&connection).map_err(|error| unreadable(&path, error))?.into();
        Ok(Self { connection, path, chunk_bytes, opened_at })
    }

    /// Last first, as a stack wants them.
    pub fn entries(&self, folder: i64) -> Result<Vec<Entry>> {
        let sql = "SELECT CAST(name AS BLOB), ino FROM fs_dentry WHERE parent_ino = ? ORDER BY name DESC";
        let read = || self.connection.prepare_cached(sql)?.query_map([folder], |row| row.try_into())?.collect();
        self.checked(read())
    }

    pub fn inode(&self, number: i64) -> Result<Inode> {
        // Earlier versions of the schema lack the link count and the nanoseconds.
        self.row("SELECT * FROM fs_inode WHERE ino = ?", number, |row| {
            let seconds = Timestamp::from_seconds(row.get("mtime")?);
            let modified = Timestamp(seconds.0.saturating_add(row.get("mtime_nsec").unwrap_or(0)));
            Ok(Inode {
                attributes: Attributes { mode: row.get("mode")?, modified },
                size: row.get::<_, i64>("size")?.cast_unsigned(),
                links: row.get("nlink").unwrap_or(1),
            })
        })
    }

    pub fn link_target(&self, number: i64) -> Result<Vec<u8>> {
        self.row("SELECT CAST(target AS BLOB) FROM fs_symlink WHERE ino = ?", number, |row| row.get(0))
    }

    /// Hands `each` the stored pieces of a file of this size, with their offsets.
    pub fn read_content(&self, number: i64, size: u64, mut each: impl FnMut(u64, &[u8]) -> Result<()>) -> Result<()> {
        let sql = "SELECT chunk_index, data FROM fs_data WHERE ino = ? ORDER BY chunk_index";
        let mut select = self.checked(self.connection.prepare_cached(sql))?;
        let mut rows = self.checked(select.query([number]))?;
        while let Some(row) = self.checked(rows.next())? {
            let offset = self.checked(row.get::<_, i64>(0))?.cast_unsigned().saturating_mul(self.chunk_bytes);
            let bytes = self.checked(row.get_ref(1).and_then(|data| Ok(data.as_bytes()?)))?;
            let within_size = size.saturating_sub(offset).min(bytes.len() as u64) as usize;
            each(offset.min(size), &bytes[..within_size])?;
        }
        Ok(())
    }

    /// AgentFS's engine does not share SQLite's locks, so a writer can only be noticed afterwards.
    pub fn check_unchanged(&self) -> Result<()> {
        if fingerprint(&self.path) == self.opened_at {
            return Ok(());
        }
        let fault = "changed while it was being read, so nothing was imported";
        let message = format!("{} {fault}. Stop the program that has it open.", self.path.display());
        Err(Error::new(Code::VolumeLocked, message))
    }

    fn row<T>(&self, sql: &str, number: i64, read: impl FnOnce(&Row) -> rusqlite::Result<T>) -> Result<T> {
        self.checked(self.connection.prepare_cached(sql).and_then(|mut select| select.query_row([number], read)))
    }

    fn checked<T>(&self, outcome: rusqlite::Result<T>) -> Result<T> {
        outcome.or_else(|error| self.check_unchanged().and(Err(unreadable(&self.path, error))))
    }
}

/// An ordinary connection, even one that only reads, creates a `-shm` and a `-wal` file. One that is told that the
/// file never changes does not, but ignores the log, where AgentFS often has everything. One that takes no locks and
/// believes itself alone keeps the log's index in memory.
fn connect(path: &Path, has_log: bool) -> rusqlite::Result<Connection> {
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let without_locks = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };
    let uri = format!("file:{escaped}?{}", if has_log { without_locks } else { "immutable=1" });
    let connection = Connection::open_with_flags(uri, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // A view in a table's place could compute for ever.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MOST_ROW_BYTES)?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA trusted_schema = OFF")?;
    Ok(connection)
}

fn chunk_bytes(connection: &Connection) -> rusqlite::Result<u32> {
    let sql = "SELECT CAST(value AS INTEGER) FROM fs_config WHERE key = 'chunk_size'";
    let stated = connection.query_row(sql, (), |row| row.get(0)).optional()?;
    Ok(stated.filter(|&bytes| bytes > 0).unwrap_or(DEFAULT_CHUNK_BYTES))
}

fn fingerprint(path: &Path) -> Fingerprint {
    [path, &host::with_ending(path, "-wal")].map(|file| {
        let metadata = file.metadata().ok()?;
        Some((metadata.len(), metadata.modified().ok()?))
    })
}

fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error::invalid(format_args!(
        "{} cannot be read as an AgentFS database: {cause}. If it was copied, copy its -wal file too.",
        path.display()
    ))
}
