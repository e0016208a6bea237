//! What Linux and macOS can tell of a file.

use std::fs::{File, Metadata};
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode()
}

pub fn id(metadata: &Metadata) -> Option<(u64, u64)> {
    Some((metadata.dev(), metadata.ino()))
}

/// Only for a file that has several names.
pub fn shared_id(metadata: &Metadata) -> Option<(u64, u64)> {
    id(metadata).filter(|_| metadata.nlink() > 1)
}

pub fn link_target(target: &Path) -> Vec<u8> {
    target.as_os_str().as_encoded_bytes().to_vec()
}

/// Neither follows a symlink nor waits for a named pipe that has taken the file's place.
pub fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

/// The first stretch from `offset` on that is not a hole.
pub fn next_data(file: &File, metadata: &Metadata, offset: u64) -> Option<Range<u64>> {
    let size = metadata.len();
    let has_holes = metadata.blocks().saturating_mul(512) < size;
    let range = match has_holes.then(|| seek(file, offset, libc::SEEK_DATA)) {
        Some(Ok(start)) => start..seek(file, start, libc::SEEK_HOLE).map_or(size, |end| end.min(size)),
        Some(Err(error)) if error.raw_os_error() == Some(libc::ENXIO) => return None,
        // A filesystem that cannot tell gives its holes as zeros.
        Some(Err(_)) | None => offset..size,
    };
    Some(range).filter(|range| !range.is_empty())
}

#[expect(unsafe_code, reason = "the standard library cannot seek to data or to a hole")]
fn seek(file: &File, offset: u64, whence: libc::c_int) -> io::Result<u64> {
    let offset = libc::off_t::try_from(offset).map_err(io::Error::other)?;
    // SAFETY: it takes no pointer, and `file` keeps the descriptor open.
    let found = unsafe { libc::lseek(file.as_raw_fd(), offset, whence) };
    u64::try_from(found).map_err(|_| io::Error::last_os_error())
}
