//! What can go wrong in the shell, and how it words that.

use std::fmt::Display;

use rusqlite::{ErrorCode, ffi};
use tenantbox_command::{Context, Errno, Error, Status, Stop};

pub type Result<T> = std::result::Result<T, Failure>;

pub enum Failure {
    Prepare(rusqlite::Error),
    Step(rusqlite::Error),
    /// Printed as it is, unless it is empty because all has been said.
    Message(String),
    /// Ends the shell.
    Fatal(Error),
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        Self::error(message_of(&error))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Os(errno) => errno.into(),
            fatal => Self::Fatal(fatal),
        }
    }
}

impl From<Errno> for Failure {
    fn from(errno: Errno) -> Self {
        Self::error(if errno == Errno::NoSpace { "database or disk is full".into() } else { errno.to_string() })
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::Fatal(stop.into())
    }
}

impl Failure {
    pub fn error(message: impl Display) -> Self {
        Self::Message(format!("Error: {message}"))
    }

    /// For a command that was an argument. Returns the exit status.
    pub fn report(self, context: &mut Context) -> tenantbox_command::Result<Status> {
        self.report_as(context, "Error: in prepare,", "Error: stepping,")
    }

    /// For a command that starts on this line of a script.
    pub fn report_at(self, context: &mut Context, line: u64) -> tenantbox_command::Result<Status> {
        self.report_as(context, &format!("Parse error near line {line}:"), &format!("Runtime error near line {line}:"))
    }

    fn report_as(self, context: &mut Context, preparing: &str, stepping: &str) -> tenantbox_command::Result<Status> {
        let (text, status) = match self {
            Self::Prepare(error) => (format!("{preparing} {}", describe(&error)), code_of(&error)),
            Self::Step(error) => (format!("{stepping} {}", describe(&error)), code_of(&error)),
            Self::Message(text) => (text, 1),
            Self::Fatal(error) => return Err(error),
        };
        if !text.is_empty() {
            context.write_stderr(format!("{text}\n").as_bytes());
        }
        Ok(status)
    }
}

fn code_of(error: &rusqlite::Error) -> u8 {
    match error {
        rusqlite::Error::SqliteFailure(error, _) | rusqlite::Error::SqlInputError { error, .. } => {
            error.extended_code.get() as u8
        }
        _ => 1,
    }
}

pub fn message_of(error: &rusqlite::Error) -> String {
    match error {
        rusqlite::Error::SqliteFailure(ffi::Error { code: ErrorCode::AuthorizationForStatementDenied, .. }, _) => {
            "not authorized: in this sandbox, SQL cannot name a file or change where SQLite keeps its data".into()
        }
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    }
}

fn describe(error: &rusqlite::Error) -> String {
    let code = if code_of(error) > 1 { format!(" ({})", code_of(error)) } else { String::new() };
    let place = match error {
        rusqlite::Error::SqlInputError { sql, offset, .. } => point_at(sql, usize::try_from(*offset).unwrap_or(0)),
        _ => String::new(),
    };
    format!("{}{code}{place}", message_of(error))
}

/// The text round `offset`, and an arrow under it.
fn point_at(sql: &str, offset: usize) -> String {
    let start = sql.ceil_char_boundary(offset.saturating_sub(50).max(sql.len() - sql.trim_start().len()));
    let shown =
        sql[start..sql.floor_char_boundary(start + 78)].replace(|letter: char| letter.is_ascii_whitespace(), " ");
    match offset.saturating_sub(start) {
        column @ ..25 => format!("\n  {shown}\n  {}^--- error here", " ".repeat(column)),
        column => format!("\n  {shown}\n  {}error here ---^", " ".repeat(column - 14)),
    }
}
