//! What the host sees as a `SandboxError`.

use std::fmt::Display;

use bstr::ByteSlice;
use serde::Serialize;
use tenantbox_fs::Errno;
use tenantbox_machine::Fault;

pub type Result<T> = std::result::Result<T, Error>;

/// Takes the outcome of work that ends on another thread.
pub type Reply<T> = Box<dyn FnOnce(Result<T>) + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    InvalidArgument,
    Blocked,
    NotFound,
    PermissionDenied,
    TooLarge,
    QuotaExceeded,
    Timeout,
    Closed,
    VolumeLocked,
    VolumeCorrupt,
    VolumeTooNew,
    Unsupported,
    Unauthorized,
    ProviderNotConfigured,
    ProviderUnreachable,
    ImageNotFound,
    SandboxNotFound,
    ResourceLimit,
}

/// The message names the cause, and the cure where there is one.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
}

impl Error {
    pub fn new(code: Code, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    /// A failure on a path inside the sandbox.
    pub fn file(path: &[u8], errno: Errno) -> Self {
        let (code, cure) = match errno {
            Errno::NotFound | Errno::NotDirectory => (Code::NotFound, "List its folder to check the path."),
            Errno::PermissionDenied | Errno::NotPermitted | Errno::ReadOnly => {
                (Code::PermissionDenied, "Check its mode. Only /workspace, /tmp and /home/user are writable.")
            }
            Errno::NoSpace => (Code::QuotaExceeded, "Remove some files, or raise sandbox.limits.volumeBytes."),
            Errno::FileTooLarge => (Code::TooLarge, "Split the file."),
            Errno::Io => (Code::VolumeCorrupt, "Check the disk that holds the volume."),
            _ => (Code::InvalidArgument, "Give the path of a regular file."),
        };
        Self::new(code, format_args!("{}: {errno}. {cure}", path.as_bstr()))
    }
}

impl From<tenantbox_machine::Error> for Error {
    fn from(error: tenantbox_machine::Error) -> Self {
        let code = match error.fault {
            Fault::InvalidSetting => Code::InvalidArgument,
            Fault::Unsupported => Code::Unsupported,
            Fault::NotConfigured => Code::ProviderNotConfigured,
            Fault::Unauthorized => Code::Unauthorized,
            Fault::PermissionDenied => Code::PermissionDenied,
            Fault::Unreachable => Code::ProviderUnreachable,
            Fault::ImageNotFound => Code::ImageNotFound,
            Fault::Gone => Code::SandboxNotFound,
            Fault::TimedOut => Code::Timeout,
            Fault::ResourceLimit | Fault::Throttled => Code::ResourceLimit,
        };
        Self { code, message: error.message }
    }
}
