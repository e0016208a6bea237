#![expect(unused_variables, reason = "the interface precedes the tree behind it")]
use std::path::Path;
use std::rc::Rc;

use bytes::Bytes;
use rusqlite::Connection;

use crate::{Files, Guard};

#[derive(Debug, thiserror::Error)]
pub enum VolumeError {
    #[error("another process has the volume open")]
    Locked,
    #[error("the file is not a volume")]
    Foreign,
    #[error("the volume is damaged: {0}")]
    Corrupt(String),
    #[error("the volume has format {found}, and this version reads up to format {supported}")]
    TooNew { found: i32, supported: i32 },
    #[error("the disk that holds the volume is full")]
    DiskFull,
    #[error("the volume is closed")]
    Closed,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Database(rusqlite::Error),
}

/// A tenant's durable `/workspace`. Clones share it, on any thread.
#[derive(Clone)]
pub struct Volume {}

impl Volume {
    /// Creates the file if it is missing. Its folder must exist.
    pub fn open(path: &Path) -> Result<Self, VolumeError> {
        todo!()
    }
    pub fn in_memory() -> Result<Self, VolumeError> {
        todo!()
    }
    /// Stores the tree as it is now, in one transaction with whatever `also` writes.
    pub fn commit<T>(
        &self,
        call: &Call,
        also: impl FnOnce(&Connection, &Commit) -> rusqlite::Result<T>,
    ) -> Result<(Commit, T), VolumeError> {
        todo!()
    }
    /// For the host's own tables: to create and read them. Outside any transaction.
    pub fn with_database<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, VolumeError> {
        todo!()
    }
    /// Gives back the memory of an idle volume.
    pub fn release_memory(&self) {
        todo!()
    }
    /// Stores what is pending and gives up the lock, though clones remain. Dropping the last clone does the same.
    pub fn close(&self) -> Result<(), VolumeError> {
        todo!()
    }
}

/// Collects what one call changes in the volume. Clones share it, on any thread.
#[derive(Clone, Default)]
pub struct Call {}

pub struct Commit {
    /// Names the state of the tree that was stored.
    pub version: u64,
    /// The call's net changes since its last commit, in byte order of the paths.
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: Vec<u8>,
    pub kind: ChangeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
}

/// The content of `/usr/bin`. Build it once: clones share it, on any thread.
#[derive(Clone)]
pub struct Programs {}

impl Programs {
    /// Takes each program's name and content.
    pub fn new(programs: impl IntoIterator<Item = (Vec<u8>, Bytes)>) -> Self {
        todo!()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Quotas {
    /// For `/workspace`.
    pub volume_bytes: u64,
    /// For the rest of the tree, which lives in memory.
    pub scratch_bytes: u64,
}

/// One session's whole tree. Clones share it, on any thread.
#[derive(Clone)]
pub struct Mounts {}

impl Mounts {
    pub fn new(volume: &Volume, programs: &Programs, quotas: Quotas) -> Self {
        todo!()
    }
}

impl Files {
    /// Starts in `/workspace` with a umask of 022. The host's own access has no guard.
    pub fn new(mounts: &Mounts, call: &Call, guard: Option<Rc<dyn Guard>>) -> Self {
        todo!()
    }
}
