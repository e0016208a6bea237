use std::fmt::{self, Write};
use std::io;

use tenantbox_budget::{NoMoreTasks, Stop};
use tenantbox_fs::Errno;

const LONGEST_MESSAGE: usize = 64 << 10;

pub type Status = u8;
pub type Result<T> = std::result::Result<T, Error>;

/// Why a command ends early. It travels up with `?`, and is reported in one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    Stopped(Stop),
    /// Nobody reads the output any more: a quiet exit, as by SIGPIPE.
    BrokenPipe,
    /// Opening or reading failed. Most commands name the file, remember the failure and go on.
    Os(Errno),
    /// Writing failed, which is reported as "write error".
    Write(Errno),
    /// Reported as "NAME: message".
    Failed(Box<str>),
    /// Reported as "NAME: message", with a pointer to `--help`.
    Usage(Box<str>),
    /// All has been said: exit with this status.
    Exit(Status),
}

impl Error {
    pub fn failed(message: impl fmt::Display) -> Self {
        Self::Failed(abridged(message).into())
    }

    pub fn usage(message: impl fmt::Display) -> Self {
        Self::Usage(abridged(message).into())
    }

    /// The cause of a failed open or read. Any other error comes back, to be passed on with `?`.
    pub fn errno(self) -> Result<Errno> {
        match self {
            Self::Os(errno) => Ok(errno),
            other => Err(other),
        }
    }

    /// Makes a failed open or read fatal, as "NAME: subject: cause".
    pub fn about(self, subject: impl fmt::Display) -> Self {
        match self {
            Self::Os(errno) => Self::failed(format_args!("{subject}: {errno}")),
            other => other,
        }
    }
}

/// A message quotes what a script gave it, which may fill the call's memory already. So its end may be left off.
pub fn abridged(message: impl fmt::Display) -> String {
    struct Bounded(String);

    impl Write for Bounded {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            let fitting = piece.floor_char_boundary(LONGEST_MESSAGE - self.0.len());
            self.0.push_str(&piece[..fitting]);
            if fitting == piece.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    let mut text = Bounded(String::new());
    if write!(text, "{message}").is_ok() { text.0 } else { text.0 + "..." }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stopped(stop) => stop.fmt(f),
            Self::BrokenPipe => f.write_str("Broken pipe"),
            Self::Os(errno) => errno.fmt(f),
            Self::Write(errno) => write!(f, "write error: {errno}"),
            Self::Failed(message) | Self::Usage(message) => f.write_str(message),
            Self::Exit(status) => write!(f, "exit status {status}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl From<Errno> for Error {
    fn from(errno: Errno) -> Self {
        Self::Os(errno)
    }
}

impl From<NoMoreTasks> for Error {
    fn from(_: NoMoreTasks) -> Self {
        Self::failed(format_args!("fork: {}", Errno::TryAgain))
    }
}

/// An `Error` passes through a library's `Read` and `Write` and comes out as itself.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::failed)
    }
}
