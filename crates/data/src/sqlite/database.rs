//! A connection that cannot reach the host, and the sandbox's file that it was loaded from.

use std::io::{Read, SeekFrom};

use bstr::ByteSlice;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, MAIN_DB, OpenFlags, Params, Row, ffi};
use tenantbox_command::fs::{File, Opened, Timestamp, sqlite_heap};
use tenantbox_command::{Budget, Context, Error, OpenOptions, Reader, Stream};

use super::failure::{Failure, Result};
use super::like::{self, CaseSensitivity};
use super::meter::{self, metered};
use super::stretch::LONGEST_VALUE;
use super::{functions, quadratic, snippet};

/// The header's two bytes that are 2 for a file in WAL mode. A database in memory cannot be in that mode.
const JOURNAL_KIND: std::ops::Range<usize> = 18..20;
const HEADER_BYTES: u64 = 100;
const STEPS_BETWEEN_POLLS: i32 = 32;

const LIMITS: [(Limit, i32); 4] = [
    (Limit::SQLITE_LIMIT_WORKER_THREADS, 0),
    // SQLite recurses this deep, on a stack that cannot grow.
    (Limit::SQLITE_LIMIT_EXPR_DEPTH, 400),
    (Limit::SQLITE_LIMIT_TRIGGER_DEPTH, 100),
    // One function call cannot be interrupted, so what it works on is bounded.
    (Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE),
];

/// These reach beyond the connection when they are set.
const FORBIDDEN_PRAGMAS: [&str; 4] =
    ["temp_store_directory", "data_store_directory", "hard_heap_limit", "soft_heap_limit"];

pub struct Database {
    pub connection: Connection,
    pub budget: Budget,
    pub source: Option<Source>,
}

pub struct Source {
    pub path: Vec<u8>,
    pub is_writable: bool,
    stream: Stream,
    /// To notice that someone else has written to it meanwhile.
    changed_at: Timestamp,
    /// As it was loaded. It has a counter that every write changes.
    header: Vec<u8>,
    is_in_wal_mode: bool,
}

impl Database {
    pub fn open(context: &Context, path: &[u8], is_read_only: bool) -> Result<Self> {
        if !sqlite_heap::install() {
            return Err(Failure::error("SQLite's memory cannot be bounded in this process"));
        }
        let mut database = Self { connection: open_in_memory()?, budget: context.budget.clone(), source: None };
        database.connection.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON")?;
        snippet::refuse(&database.connection)?;
        if !matches!(path, b"" | b":memory:") {
            database.load(context, path, is_read_only)?;
        }
        database.confine()?;
        functions::register(&database.connection)?;
        quadratic::register(&database.connection)?;
        Ok(database)
    }

    fn confine(&mut self) -> rusqlite::Result<()> {
        for (limit, value) in LIMITS {
            self.connection.set_limit(limit, value)?;
        }
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, false)?;
        // Off, as in the shell that distributions ship.
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, false)?;
        self.connection.progress_handler(STEPS_BETWEEN_POLLS, Some(meter::must_stop))?;
        let case = CaseSensitivity::default();
        like::register(&self.connection, &case)?;
        self.connection.authorizer(Some(move |context: AuthContext| authorize(context, &case)))
    }

    fn load(&mut self, context: &Context, path: &[u8], is_read_only: bool) -> Result<()> {
        let (file, is_writable) = open_file(context, path, is_read_only)?;
        let metadata = file.metadata()?;
        let stream = Stream::from(file);
        let mut reader = Reader::new(stream.clone(), context.budget);
        let mut header = Vec::new();
        reader.by_ref().take(HEADER_BYTES).read_to_end(&mut header).map_err(Error::from)?;
        let journal_kind = header.get_mut(JOURNAL_KIND).filter(|kind| *kind == [2, 2]);
        let is_in_wal_mode = journal_kind.map(|kind| kind.fill(1)).is_some();
        // SQLite cannot allocate nothing, and a connection starts out empty anyway.
        if metadata.size > 0 {
            let size = usize::try_from(metadata.size).unwrap_or(usize::MAX);
            self.budget.reserve(size)?;
            let loaded =
                self.connection.deserialize_read_exact(MAIN_DB, header.as_slice().chain(reader), size, !is_writable);
            self.budget.check()?;
            loaded?;
        } else if !is_writable {
            self.connection.execute_batch("PRAGMA query_only = ON")?;
        }
        let path = context.files.realpath(path)?;
        self.source = Some(Source { path, is_writable, stream, changed_at: metadata.changed, header, is_in_wal_mode });
        Ok(())
    }

    /// Rolls back what was not committed, and writes the rest to the file in one piece.
    pub fn close(mut self) -> Result<()> {
        let Some(source) = self.source.take().filter(|source| source.is_writable) else { return Ok(()) };
        let Some(file) = source.stream.file() else { return Ok(()) };
        if !self.connection.is_autocommit() {
            self.connection.execute_batch("ROLLBACK")?;
        }
        let is_unchanged = match source.header.as_slice() {
            [] => self.is_empty()?,
            header => self.connection.serialize(MAIN_DB)?.starts_with(header),
        };
        if is_unchanged {
            return Ok(());
        }
        if file.metadata()?.changed != source.changed_at {
            return Err(Failure::error("database is locked: another process wrote to it, so nothing was saved"));
        }
        self.write_to(file, source.is_in_wal_mode)
    }

    fn is_empty(&self) -> Result<bool> {
        Ok(self.connection.pragma_query_value(None, "page_count", |row| row.get::<_, i64>(0))? == 0)
    }

    pub fn write_to(&mut self, file: &File, is_in_wal_mode: bool) -> Result<()> {
        if self.is_empty()? {
            return Ok(file.set_len(0)?);
        }
        let image = self.connection.serialize(MAIN_DB)?;
        file.seek(SeekFrom::Start(0))?;
        file.write(&image)?;
        file.set_len(image.len() as u64)?;
        if is_in_wal_mode {
            file.seek(SeekFrom::Start(JOURNAL_KIND.start as u64))?;
            file.write(&[2, 2])?;
        }
        Ok(())
    }

    pub fn execute(&self, sql: &str) -> Result<()> {
        Ok(metered(&self.budget, || self.connection.execute_batch(sql))??)
    }

    /// For the shell's own small queries.
    pub fn query<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(metered(&self.budget, || self.connection.prepare(sql)?.query_map(parameters, read)?.collect())??)
    }
}

/// With this VFS, even a file that SQLite was talked into opening would be in memory.
pub fn open_in_memory() -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags_and_vfs(":memory:", flags, "memdb")
}

/// Returns the file and whether it is writable.
fn open_file(context: &Context, path: &[u8], is_read_only: bool) -> Result<(File, bool)> {
    let refusal = |cause| Failure::error(format_args!("unable to open database \"{}\": {cause}", path.as_bstr()));
    if context.files.stat(&[path, b"-wal"].concat()).is_ok_and(|log| log.size > 0) {
        return Err(refusal("part of it is in a -wal file, which this sandbox cannot read"));
    }
    let open = |options| match context.files.open(path, options) {
        Ok(Opened::File(file)) if file.metadata().is_ok_and(|metadata| metadata.is_file()) => Some(file),
        _ => None,
    };
    let writable = if is_read_only { None } else { open(OpenOptions { mode: 0o644, ..OpenOptions::READ_WRITE }) };
    let opened = writable.map(|file| (file, true)).or_else(|| Some((open(OpenOptions::READ)?, false)));
    opened.ok_or_else(|| refusal("unable to open database file"))
}

fn authorize(context: AuthContext, case: &CaseSensitivity) -> Authorization {
    let is_allowed = match context.action {
        // VACUUM attaches a database without a name.
        AuthAction::Attach { filename } => matches!(filename, "" | ":memory:"),
        // An attached name that is computed.
        AuthAction::Unknown { code, .. } => code != ffi::SQLITE_ATTACH,
        AuthAction::Pragma { pragma_name, pragma_value: Some(_) } if pragma_name.eq_ignore_ascii_case("temp_store") => {
            return Authorization::Ignore;
        }
        AuthAction::Pragma { pragma_name, pragma_value: Some(value) }
            if pragma_name.eq_ignore_ascii_case("case_sensitive_like") =>
        {
            case.set(value);
            return Authorization::Ignore;
        }
        AuthAction::Pragma { pragma_name, .. } => {
            !FORBIDDEN_PRAGMAS.iter().any(|name| name.eq_ignore_ascii_case(pragma_name))
        }
        _ => true,
    };
    if is_allowed { Authorization::Allow } else { Authorization::Deny }
}
