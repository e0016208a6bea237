//! What Windows can tell of a file: no modes, hard links or holes.

use std::fs::{File, Metadata};
use std::io;
use std::ops::Range;
use std::path::Path;

pub fn mode(metadata: &Metadata) -> u32 {
    match (metadata.is_dir(), metadata.permissions().readonly()) {
        (true, _) => 0o755,
        (false, true) => 0o444,
        (false, false) => 0o644,
    }
}

pub fn id(_: &Metadata) -> Option<(u64, u64)> {
    None
}

pub use self::id as shared_id;

pub fn link_target(target: &Path) -> Vec<u8> {
    target.to_string_lossy().replace('\\', "/").into_bytes()
}

pub fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn next_data(_: &File, metadata: &Metadata, offset: u64) -> Option<Range<u64>> {
    Some(offset..metadata.len()).filter(|range| !range.is_empty())
}
