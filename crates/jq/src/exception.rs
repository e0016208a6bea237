//! The ways in which a filter ends early.

use std::fmt::Display;

use tenantbox_command::{Error, Stop};

use crate::value::{Text, Value};

pub type Result<T> = std::result::Result<T, Exception>;

/// Boxed, so that a result is no larger than a value.
pub struct Exception(Box<Cause>);

pub enum Cause {
    /// What `error` raises and `try` catches.
    Error(Value),
    /// A consumer such as `first` has had all that it wants, and catches this itself.
    Enough,
    /// Ends the command: `halt`, a failed write or a spent budget.
    Fatal(Error),
}

impl Exception {
    #[cold]
    pub fn new(cause: Cause) -> Self {
        Self(Box::new(cause))
    }

    pub fn cause(&self) -> &Cause {
        &self.0
    }

    /// The value that `catch` gets. Anything else comes back, to be passed on with `?`.
    pub fn caught(self) -> Result<Value> {
        match *self.0 {
            Cause::Error(value) => Ok(value),
            _ => Err(self),
        }
    }

    /// Like `caught`, for an error of our own making.
    pub fn message(self) -> Result<Text> {
        self.caught().map(|caught| caught.as_text().cloned().unwrap_or_else(|| caught.excerpt().into()))
    }
}

#[cold]
pub fn error(message: impl Display) -> Exception {
    Exception::new(Cause::Error(message.to_string().into()))
}

impl From<Stop> for Exception {
    fn from(stop: Stop) -> Self {
        Error::from(stop).into()
    }
}

impl From<Error> for Exception {
    fn from(error: Error) -> Self {
        Self::new(Cause::Fatal(error))
    }
}

impl From<Exception> for Error {
    fn from(exception: Exception) -> Self {
        match *exception.0 {
            Cause::Error(Value::String(message)) => Self::failed(message),
            Cause::Error(other) => Self::failed(other.excerpt()),
            Cause::Enough => Self::Exit(0),
            Cause::Fatal(error) => error,
        }
    }
}
