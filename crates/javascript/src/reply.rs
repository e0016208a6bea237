//! How a request ends.

use std::borrow::Cow;

use serde::Serialize;
use tenantbox_command::{Bytes, Errno, Error, Stop};

pub type Answer = Result<Reply, Failure>;

pub enum Reply {
    Nothing,
    Json(String),
    Bytes(Bytes),
}

pub enum Failure {
    /// The script may catch it. It is an errno's name, or else a sentence.
    Thrown(Cow<'static, str>),
    /// It ends the script.
    Fatal(Error),
}

pub fn json(value: impl Serialize) -> Answer {
    serde_json::to_string(&value).map(Reply::Json).map_err(Failure::thrown)
}

/// The answer to a request that has only an effect.
pub fn done<T>(outcome: Result<T, impl Into<Failure>>) -> Answer {
    outcome.map(|_| Reply::Nothing).map_err(Into::into)
}

impl Failure {
    pub const fn code(code: &'static str) -> Self {
        Self::Thrown(Cow::Borrowed(code))
    }

    pub fn thrown(cause: impl ToString) -> Self {
        Self::Thrown(cause.to_string().into())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Os(errno) | Error::Write(errno) => errno.into(),
            other => Self::Fatal(other),
        }
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::Fatal(stop.into())
    }
}

impl From<Errno> for Failure {
    fn from(errno: Errno) -> Self {
        Self::code(match errno {
            Errno::NotFound => "ENOENT",
            Errno::PermissionDenied => "EACCES",
            Errno::NotPermitted => "EPERM",
            Errno::Exists => "EEXIST",
            Errno::NotDirectory => "ENOTDIR",
            Errno::IsDirectory => "EISDIR",
            Errno::NotEmpty => "ENOTEMPTY",
            Errno::SymlinkLoop => "ELOOP",
            Errno::NameTooLong => "ENAMETOOLONG",
            Errno::Invalid => "EINVAL",
            Errno::CrossDevice => "EXDEV",
            Errno::ReadOnly => "EROFS",
            Errno::NoSpace => "ENOSPC",
            Errno::FileTooLarge => "EFBIG",
            Errno::Busy => "EBUSY",
            Errno::NoDevice => "ENXIO",
            Errno::BadDescriptor => "EBADF",
            Errno::IllegalSeek => "ESPIPE",
            Errno::NotExecutable => "ENOEXEC",
            Errno::TryAgain => "EAGAIN",
            Errno::Io => "EIO",
        })
    }
}
