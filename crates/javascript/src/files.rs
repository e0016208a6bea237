//! Operations on names, and what they tell of files.

use serde_json::json;
use tenantbox_command::Files;
use tenantbox_command::fs::{self, DirEntry, FileKind, Metadata, Timestamp, TreeChange};

use crate::reply::{Answer, json};

const NANOSECONDS_PER_MILLISECOND: f64 = 1e6;

/// As in `st_mode`.
fn type_bits(kind: FileKind) -> u32 {
    match kind {
        FileKind::Fifo => 0o010000,
        FileKind::CharDevice => 0o020000,
        FileKind::Directory => 0o040000,
        FileKind::File => 0o100000,
        FileKind::Symlink => 0o120000,
    }
}

pub fn describe(file: Metadata) -> Answer {
    let times = [file.accessed, file.modified, file.changed, file.created];
    json(json!({
        "mode": type_bits(file.kind) | file.mode,
        "size": file.size,
        "device": file.device,
        "inode": file.inode,
        "links": file.links,
        "owner": file.owner,
        "times": times.map(|time| time.0 as f64 / NANOSECONDS_PER_MILLISECOND),
    }))
}

pub fn list(entries: &[DirEntry]) -> Answer {
    json(entries.iter().map(|entry| (String::from_utf8_lossy(&entry.name), type_bits(entry.kind))).collect::<Vec<_>>())
}

pub fn time(milliseconds: f64) -> Option<Timestamp> {
    // By way of microseconds, which a double holds exactly.
    Some(Timestamp(((milliseconds * 1e3).round() as i64).saturating_mul(1000)))
}

/// Tells the guard first when a folder moves, as `mv` does.
pub fn rename(files: &Files, from: &[u8], to: &[u8]) -> fs::Result<()> {
    if files.lstat(from)?.is_dir() {
        files.check_tree_change(from, TreeChange::Whole)?;
    }
    files.rename(from, to)
}

pub fn chdir(files: &mut Files, path: &str) -> Answer {
    files.chdir(path.as_bytes())?;
    json(String::from_utf8_lossy(files.cwd()))
}

/// Gives the mask that there was.
pub fn umask(files: &mut Files, mask: Option<u32>) -> Answer {
    let previous = files.umask();
    files.set_umask(mask.unwrap_or(previous));
    json(previous)
}
