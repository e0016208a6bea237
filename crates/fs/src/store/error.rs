use std::io;

use rusqlite::{ErrorCode, ffi};

use super::disk;
use crate::Errno;

#[derive(Debug, thiserror::Error)]
pub enum VolumeError {
    #[error("another process has the volume open")]
    Locked,
    #[error("the file is not a volume")]
    Foreign,
    #[error("the file is not a volume, but a database of AgentFS")]
    AgentFs,
    #[error("there is no such volume")]
    Missing,
    #[error("the volume exists already")]
    Exists,
    #[error("the volume is damaged: {0}")]
    Corrupt(String),
    #[error("the volume has format {found}, and this version reads up to format {supported}")]
    TooNew { found: i64, supported: i64 },
    #[error("No space left on device")]
    DiskFull,
    #[error("the process has too many open files")]
    TooManyFiles,
    #[error("the volume is closed")]
    Closed,
    #[error(transparent)]
    Io(io::Error),
    #[error(transparent)]
    Database(rusqlite::Error),
}

impl From<io::Error> for VolumeError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => Self::DiskFull,
            _ if disk::is_out_of_descriptors(&error) => Self::TooManyFiles,
            _ => Self::Io(error),
        }
    }
}

impl From<rusqlite::Error> for VolumeError {
    fn from(error: rusqlite::Error) -> Self {
        let Some(failure) = error.sqlite_error() else { return Self::Database(error) };
        match (failure.code, failure.extended_code.get()) {
            // SQLite reports a user's disk quota, or a limit on the size of files, as a write that failed.
            (ErrorCode::DiskFull, _) | (_, ffi::SQLITE_IOERR_WRITE | ffi::SQLITE_IOERR_SHMSIZE) => Self::DiskFull,
            (ErrorCode::DatabaseBusy, _) => Self::Locked,
            (ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase, _) => Self::Corrupt(error.to_string()),
            // It does not say why, but the system call that failed has left its reason.
            (ErrorCode::CannotOpen, _) => io::Error::last_os_error().into(),
            (ErrorCode::ReadOnly, _) => Self::Io(io::ErrorKind::PermissionDenied.into()),
            _ => Self::Database(error),
        }
    }
}

/// A script learns no more than it would from a disk, so the cause goes to the log.
impl From<VolumeError> for Errno {
    fn from(error: VolumeError) -> Self {
        tracing::warn!(%error, "the volume failed");
        if matches!(error, VolumeError::DiskFull) { Self::NoSpace } else { Self::Io }
    }
}
