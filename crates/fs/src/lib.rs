//! The sandbox's filesystem and the volume that stores it.
//!
//! A command holds [`Files`], which resolves paths, checks permissions and asks the [`Guard`]. Behind it are a
//! session's [`Mounts`]: the tenant's [`Volume`] at `/workspace`, and a scratch tree in memory for the rest. Both are
//! the same structure, a cache of nodes that loads from a backing on demand. The volume's backing is a SQLite file,
//! to which [`Volume::commit`] saves what has changed. The scratch tree's is the system image that [`Programs`] holds.
//! The file also keeps what commits replaced, from which [`Volume::rewind`] restores a snapshot or undoes a call.
//!
//! An operation locks the trees for as long as a system call would take, and never while a script runs.

mod block;
mod changes;
mod content;
mod errno;
mod file;
mod files;
mod guard;
mod history;
mod journal;
mod metadata;
mod mounts;
mod node;
pub mod path;
mod resolve;
pub mod sqlite_heap;
mod store;
mod system;
mod tree;
mod volume;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use changes::{Call, Change, ChangeKind};
pub use errno::{Errno, Result};
pub use file::{Device, File, OpenOptions, Opened};
pub use files::Files;
pub use guard::{Guard, Protection, TreeChange};
pub use history::{Difference, HistoryError, Rewind, Side};
pub use metadata::{DirEntry, FileKind, Metadata, Timestamp, USER_ID, Usage};
pub use mounts::{Mounts, Quotas};
pub use store::{Snapshot, Version, VolumeError, open_reader};
pub use system::Programs;
pub use tree::ENTRY_WEIGHT;
pub use volume::{Commit, Volume};

/// A panic fails one call. It must not shut every later call out of the files.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
