//! The default store of attachments: a table in the tenant's volume, out of every script's reach.

use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;
use tenantbox_fs as fs;

use crate::error::{Code, Error, Result};
use crate::file_methods::Content;
use crate::home::Home;
use crate::input::{Input, LARGEST_INTEGER};

/// The content comes last, so that a listing does not read through it.
const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS attachment (
    id TEXT NOT NULL UNIQUE, filename TEXT NOT NULL, mime_type TEXT NOT NULL, created_at INTEGER NOT NULL,
    size INTEGER NOT NULL, content BLOB NOT NULL
) STRICT";
const SELECT: &str = "SELECT id, filename, mime_type, created_at, size FROM attachment";
/// What each costs beside its content, so that empty ones are bounded too.
const ROW_BYTES: i64 = 512;

#[derive(Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    id: String,
    filename: String,
    mime_type: String,
    created_at: i64,
    size: i64,
}

impl Attachment {
    pub fn read(attachment: Input) -> Result<Self> {
        let [id, filename, mime_type, created_at, size] =
            attachment.fields(["id", "filename", "mimeType", "createdAt", "size"])?;
        Ok(Self {
            id: id.id()?,
            filename: filename.text()?,
            mime_type: mime_type.text()?,
            created_at: created_at.integer(0, LARGEST_INTEGER)?.cast_signed(),
            size: size.integer(0, LARGEST_INTEGER)?.cast_signed(),
        })
    }

    fn from_row(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            filename: row.get(1)?,
            mime_type: row.get(2)?,
            created_at: row.get(3)?,
            size: row.get(4)?,
        })
    }
}

/// Together they may take as much as `volumeBytes` again.
pub fn put(home: &Home, attachment: &Attachment, content: &[u8]) -> Result<()> {
    let Attachment { id, filename, mime_type, created_at, size } = attachment;
    let most_bytes = home.sandbox.limits.volume_bytes.cast_signed();
    let has_fitted = write(home, |database| {
        let used: i64 =
            database.query_row("SELECT coalesce(sum(size + ?), 0) FROM attachment", [ROW_BYTES], |row| row.get(0))?;
        let fits = used + size + ROW_BYTES <= most_bytes;
        if fits {
            let values = params![id, filename, mime_type, created_at, size, content];
            database.execute("INSERT OR REPLACE INTO attachment VALUES (?, ?, ?, ?, ?, ?)", values)?;
        }
        Ok(fits)
    })?;
    let cure = "Delete some, or raise sandbox.limits.volumeBytes.";
    let message = format_args!("This tenant's attachments would take more than {most_bytes} bytes. {cure}");
    if has_fitted { Ok(()) } else { Err(Error::new(Code::QuotaExceeded, message)) }
}

pub fn get(home: &Home, id: &str) -> Result<Option<(Attachment, Content)>> {
    read(home, |database| {
        let select = "SELECT id, filename, mime_type, created_at, size, content FROM attachment WHERE id = ?";
        database.query_row(select, [id], |row| Ok((Attachment::from_row(row)?, Content::Bytes(row.get(5)?)))).optional()
    })
}

/// Oldest first.
pub fn list(home: &Home) -> Result<Vec<Attachment>> {
    read(home, |database| {
        database.prepare(&format!("{SELECT} ORDER BY rowid"))?.query_map([], Attachment::from_row)?.collect()
    })
}

pub fn delete(home: &Home, id: &str) -> Result<()> {
    write(home, |database| database.execute("DELETE FROM attachment WHERE id = ?", [id]).map(drop))
}

/// Most tenants never have an attachment, so the table is made with the first.
fn read<T: Default>(home: &Home, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
    let tenant = home.tenant();
    let found = tenant.volume.with_database(|database| {
        if database.table_exists(None, "attachment")? { query(database) } else { Ok(T::default()) }
    });
    found.map_err(|error| tenant.failed(error))
}

fn write<T>(home: &Home, change: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
    let tenant = home.tenant();
    let committed = tenant.volume.commit(&fs::Call::default(), |database, _| {
        database.execute_batch(SCHEMA)?;
        change(database)
    });
    committed.map(|(_, outcome)| outcome).map_err(|error| tenant.failed(error))
}
