//! The sandbox's filesystem and the volume that stores it.

mod errno;
mod file;
mod files;
mod metadata;
pub mod path;

pub use errno::{Errno, Result};
pub use file::{Device, File, OpenOptions, Opened};
pub use files::Files;
pub use metadata::{DirEntry, FileKind, Metadata, Timestamp, USER_ID, Usage};
