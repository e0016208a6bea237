//! The volume as a file on the host, apart from SQLite.
#![expect(clippy::disallowed_types, clippy::disallowed_methods, reason = "the volume is a file on the host")]

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::{OwnerLock, Result, VolumeError};

pub(super) const APPLICATION_ID: i64 = u32::from_be_bytes(*b"TBox") as i64;
pub(super) const FORMAT: i64 = 1;

/// How much of a foreign database and of its log is searched for a schema that we know.
const SEARCHED_BYTES: u64 = 256 << 10;

pub(super) fn beside(volume: &Path, suffix: &str) -> PathBuf {
    let mut path = volume.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// Zero if the file is missing.
pub(super) fn length(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}

/// Empty if the file is missing.
fn read_start(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    match File::open(path) {
        Ok(file) => file.take(most_bytes).read_to_end(&mut start).map(|_| start),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(start),
        Err(error) => Err(error),
    }
}

/// Looks at the file before SQLite does, which might write to it. Says whether there is anything in it.
///
/// Only for a file that this process has not open, since closing any descriptor drops all of SQLite's locks.
pub(super) fn check_header(path: &Path) -> Result<bool> {
    let header = read_start(path, 100)?;
    if header.is_empty() {
        return Ok(false);
    }
    if !header.starts_with(b"SQLite format 3\0") {
        return Err(VolumeError::Foreign);
    }
    let field = |offset: usize| header.get(offset..)?.first_chunk().map(|&bytes| i32::from_be_bytes(bytes).into());
    match field(68) {
        Some(APPLICATION_ID) => check_format(field(60).unwrap_or(0)).map(|()| true),
        _ if is_agent_fs(path) => Err(VolumeError::AgentFs),
        _ => Err(VolumeError::Foreign),
    }
}

pub(super) fn check_format(found: i64) -> Result<()> {
    if found > FORMAT { Err(VolumeError::TooNew { found, supported: FORMAT }) } else { Ok(()) }
}

fn is_agent_fs(path: &Path) -> bool {
    let names_table = |bytes: &[u8], table: &[u8]| bytes.windows(table.len()).any(|window| window == table);
    let starts = [path, &beside(path, "-wal")].map(|path| read_start(path, SEARCHED_BYTES).unwrap_or_default());
    starts.iter().any(|start| names_table(start, b"fs_inode") && names_table(start, b"fs_dentry"))
}

pub(super) fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// A log that outlived its database would be taken for part of the next one.
fn remove_log(volume: &Path) -> io::Result<()> {
    ["-wal", "-shm"].iter().try_for_each(|suffix| remove(&beside(volume, suffix)))
}

/// Says whether there was a volume.
pub(crate) fn delete(path: &Path) -> Result<bool> {
    if !fs::exists(path)? {
        return Ok(false);
    }
    let owner = OwnerLock::acquire(path)?;
    match check_header(&owner.volume) {
        Ok(_) | Err(VolumeError::TooNew { .. }) => {}
        Err(error) => return Err(error),
    }
    remove_log(&owner.volume)?;
    remove(&owner.volume)?;
    Ok(true)
}

/// Puts a finished database in a volume's place, so that no kill or power failure leaves a part of one there.
pub(super) fn install(draft: &Path, volume: &Path) -> io::Result<()> {
    File::options().write(true).open(draft)?.sync_all()?;
    remove_log(volume)?;
    fs::rename(draft, volume)
}

/// Makes the volume's name last, and those of the folders that may have been made for it. Not every system can.
pub(super) fn sync_folders(volume: &Path) {
    for folder in volume.ancestors().skip(1).take(3) {
        _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
}
