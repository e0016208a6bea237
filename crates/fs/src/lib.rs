//! The sandbox's filesystem and the volume that stores it.

mod errno;
mod file;
mod files;
mod guard;
mod host;
mod metadata;
pub mod path;

pub use errno::{Errno, Result};
pub use file::{Device, File, OpenOptions, Opened};
pub use files::Files;
pub use guard::{Guard, Protection, TreeChange};
pub use host::{Call, Change, ChangeKind, Commit, Mounts, Programs, Quotas, Volume, VolumeError};
pub use metadata::{DirEntry, FileKind, Metadata, Timestamp, USER_ID, Usage};
