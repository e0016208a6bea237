//! Copies the whole volume, page by page: files, history, snapshots and audit.

use std::path::Path;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, ErrorCode, ffi};

use super::Job;
use super::host::Target;
use crate::error::{Error, Result};

const PAGES_PER_STEP: i32 = 256;

/// `source` must stay as it is. `volume` is its file, if it has one.
pub fn write(source: &Connection, volume: Option<&Path>, path: &Path, job: &Job) -> Result<()> {
    let target = Target::create(path, volume)?;
    copy(source, &target.partial, job).map_err(|error| match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt) => Error::volume(volume.unwrap_or(Path::new(":memory:")), error.into()),
        Some(ErrorCode::DiskFull) => target.failed(std::io::ErrorKind::StorageFull.into()),
        _ => target.failed(std::io::Error::other(error)),
    })?;
    target.publish()
}

fn copy(source: &Connection, to: &Path, job: &Job) -> rusqlite::Result<()> {
    let failure = |code| rusqlite::Error::SqliteFailure(ffi::Error::new(code), None);
    let size = |pragma| source.pragma_query_value(None, pragma, |row| row.get::<_, u32>(0)).map(u64::from);
    let page_bytes = size("page_size")?;
    job.expect_bytes(size("page_count")? * page_bytes);

    let mut copy = Connection::open(to)?;
    // A copy that fails is thrown away, and one that is whole is synced once.
    copy.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    let backup = Backup::new(source, &mut copy)?;
    let mut pages_counted = 0;
    loop {
        let step = backup.step(PAGES_PER_STEP)?;
        let pages_copied = backup.progress().pagecount.abs_diff(backup.progress().remaining);
        let pages = pages_copied.saturating_sub(std::mem::replace(&mut pages_counted, pages_copied));
        job.count_bytes(u64::from(pages) * page_bytes).map_err(|_| failure(ffi::SQLITE_INTERRUPT))?;
        match step {
            StepResult::Done => return Ok(()),
            StepResult::More => {}
            _ => return Err(failure(ffi::SQLITE_BUSY)),
        }
    }
}
