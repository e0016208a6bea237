use rusqlite::ErrorCode;

use crate::Errno;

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

impl From<rusqlite::Error> for VolumeError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::DiskFull,
            Some(ErrorCode::DatabaseBusy) => Self::Locked,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Corrupt(error.to_string()),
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
