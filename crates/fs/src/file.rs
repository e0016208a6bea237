#![expect(unused_variables, reason = "the interface precedes the tree behind it")]
use std::io::SeekFrom;

use bytes::Bytes;

use crate::{Metadata, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenOptions {
    pub read: bool,
    pub write: bool,
    pub append: bool,
    pub create: bool,
    pub exclusive: bool,
    pub truncate: bool,
    /// For a new file, before the umask.
    pub mode: u32,
    /// The path was found by a recursive walk, not named by the script. A protected file then fails with
    /// `PermissionDenied`, and the call goes on where it would otherwise be blocked.
    pub found_by_walk: bool,
}

impl OpenOptions {
    pub const READ: Self = Self {
        read: true,
        write: false,
        append: false,
        create: false,
        exclusive: false,
        truncate: false,
        mode: 0o666,
        found_by_walk: false,
    };
    pub const READ_IN_WALK: Self = Self { found_by_walk: true, ..Self::READ };
    /// As `>` does.
    pub const WRITE: Self = Self { read: false, write: true, create: true, truncate: true, ..Self::READ };
    /// As `>>` does.
    pub const APPEND: Self = Self { append: true, truncate: false, ..Self::WRITE };
    /// As `<>` does.
    pub const READ_WRITE: Self = Self { write: true, create: true, ..Self::READ };
    pub const CREATE_NEW: Self = Self { exclusive: true, ..Self::WRITE };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Null,
    Zero,
    Full,
    Random,
    /// `/dev/fd/N`, `/dev/stdin` and their like: one of the opener's own descriptors.
    Descriptor(i32),
}

pub enum Opened {
    File(File),
    Device(Device),
}

/// An open file with an offset. It keeps its content after the last link to it is removed.
/// A directory opens for reading, and then fails each read with `IsDirectory`.
pub struct File {}

impl File {
    /// The next piece of the file, shared with the cache and not copied. Empty at the end.
    pub fn read_chunk(&self) -> Result<Bytes> {
        todo!()
    }
    pub fn write(&self, data: &[u8]) -> Result<()> {
        todo!()
    }
    pub fn seek(&self, to: SeekFrom) -> Result<u64> {
        todo!()
    }
    pub fn set_len(&self, size: u64) -> Result<()> {
        todo!()
    }
    pub fn metadata(&self) -> Result<Metadata> {
        todo!()
    }
    /// Replaces this file's content with all of `source`'s, by sharing chunks where it can.
    pub fn copy_from(&self, source: &File) -> Result<()> {
        todo!()
    }
}
