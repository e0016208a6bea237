//! The words, letters and numbers by which commands show a file's metadata.

use tenantbox_command::fs::{FileKind, Metadata, USER_ID, path};
use tenantbox_format::mode;

use crate::arguments::parse_number;

/// Space is counted as ext4 would spend it.
pub const BLOCK_BYTES: u64 = 4096;
pub const LONGEST_NAME: usize = 255;
/// A shorter target fits in the inode.
const SHORTEST_STORED_SYMLINK: u64 = 60;
const NOBODY_ID: u32 = 65534;

pub fn allocated_bytes(metadata: &Metadata) -> u64 {
    if metadata.is_symlink() && metadata.size < SHORTEST_STORED_SYMLINK {
        0
    } else {
        metadata.size.div_ceil(BLOCK_BYTES).saturating_mul(BLOCK_BYTES)
    }
}

/// The letter that starts a line of `ls -l`.
pub fn kind_letter(kind: FileKind) -> char {
    match kind {
        FileKind::File => '-',
        FileKind::Directory => 'd',
        FileKind::Symlink => 'l',
        FileKind::CharDevice => 'c',
        FileKind::Fifo => 'p',
    }
}

/// `drwxr-xr-x`
pub fn mode_letters(metadata: &Metadata) -> String {
    format!("{}{}", kind_letter(metadata.kind), mode::render(metadata.mode))
}

/// What `ls -F` puts after a name.
pub fn indicator(kind: FileKind, mode: u32) -> &'static str {
    match kind {
        FileKind::File if mode & 0o111 != 0 => "*",
        FileKind::Directory => "/",
        FileKind::Symlink => "@",
        FileKind::Fifo => "|",
        FileKind::File | FileKind::CharDevice => "",
    }
}

pub fn kind_name(metadata: &Metadata) -> &'static str {
    match metadata.kind {
        FileKind::File if metadata.size == 0 => "regular empty file",
        FileKind::File => "regular file",
        FileKind::Directory => "directory",
        FileKind::Symlink => "symbolic link",
        FileKind::CharDevice => "character special file",
        FileKind::Fifo => "fifo",
    }
}

/// Also the name of the group.
pub fn owner_name(metadata: &Metadata) -> &'static str {
    if metadata.owner == USER_ID { "user" } else { "root" }
}

/// The id of a user or group that is given by name or number.
pub fn owner_id(name: &[u8]) -> Option<u32> {
    match name {
        b"user" => Some(USER_ID),
        b"root" => Some(0),
        b"nobody" | b"nogroup" => Some(NOBODY_ID),
        _ => parse_number(name),
    }
}

/// The major and minor number that Linux gives the device of this name. Zero for any other file.
pub fn device_numbers(path: &[u8], metadata: &Metadata) -> (u64, u64) {
    match path::basename(path) {
        _ if metadata.kind != FileKind::CharDevice => (0, 0),
        b"zero" => (1, 5),
        b"full" => (1, 7),
        b"random" => (1, 8),
        b"urandom" => (1, 9),
        b"tty" => (5, 0),
        _ => (1, 3),
    }
}
