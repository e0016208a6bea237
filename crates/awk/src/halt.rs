//! The ways in which running code is cut short.

use std::fmt::Display;

use tenantbox_command::{Error, Stop, abridged};

pub type Run<T> = Result<T, Halt>;

/// Unwinds to the main loop, through any functions on the way.
pub enum Halt {
    Next,
    NextFile,
    Exit,
    /// Boxed, so that every `Run` stays small.
    Failed(Box<Failure>),
}

pub enum Failure {
    /// The program is at fault. It is reported with its place in the source and the input.
    Fatal(String),
    /// Passed up to the shell as it is.
    Command(Error),
}

#[cold]
pub fn fatal(message: impl Display) -> Halt {
    Halt::Failed(Box::new(Failure::Fatal(abridged(message))))
}

impl From<Error> for Halt {
    #[cold]
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(Failure::Command(error)))
    }
}

impl From<Stop> for Halt {
    #[cold]
    fn from(stop: Stop) -> Self {
        Error::from(stop).into()
    }
}
