pub type Result<T> = std::result::Result<T, Errno>;

/// A failed file operation. It displays as glibc's `strerror` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Errno {
    #[error("No such file or directory")]
    NotFound,
    #[error("Permission denied")]
    PermissionDenied,
    #[error("Operation not permitted")]
    NotPermitted,
    #[error("File exists")]
    Exists,
    #[error("Not a directory")]
    NotDirectory,
    #[error("Is a directory")]
    IsDirectory,
    #[error("Directory not empty")]
    NotEmpty,
    #[error("Too many levels of symbolic links")]
    SymlinkLoop,
    #[error("File name too long")]
    NameTooLong,
    #[error("Invalid argument")]
    Invalid,
    #[error("Invalid cross-device link")]
    CrossDevice,
    #[error("Read-only file system")]
    ReadOnly,
    #[error("No space left on device")]
    NoSpace,
    #[error("File too large")]
    FileTooLarge,
    #[error("Device or resource busy")]
    Busy,
    #[error("No such device or address")]
    NoDevice,
    #[error("Bad file descriptor")]
    BadDescriptor,
    #[error("Illegal seek")]
    IllegalSeek,
    #[error("Exec format error")]
    NotExecutable,
    #[error("Resource temporarily unavailable")]
    TryAgain,
    #[error("Input/output error")]
    Io,
}
