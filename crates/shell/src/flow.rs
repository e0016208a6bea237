//! Leaving a command early, and saying why.

use std::fmt::Display;

use bstr::ByteSlice;
use tenantbox_command::{Error, Status, Stop, abridged, signal};

use crate::options::Flag;
use crate::shell::{Origin, Shell};

pub(crate) type Flow<T> = Result<T, Unwind>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unwind {
    /// Out of this many loops.
    Break(u32),
    Continue(u32),
    Return(Status),
    Exit(Status),
    /// An error that has been reported. In a builtin it is status 1. Elsewhere it abandons the line being run.
    Failed,
    /// Abandons the line being run, even from within a builtin.
    Abandoned,
    /// A builtin was called wrongly, which has been reported. It is status 2.
    Misused,
    Stopped(Stop),
}

impl From<Stop> for Unwind {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl Shell {
    /// Runs one level of a recursion.
    #[inline]
    pub(crate) fn deeper<T>(&mut self, level: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        self.budget.clone().nest(|| level(self))
    }

    /// Runs `work` as the builtin `name`, whose name then leads its messages and whose failure is a status.
    #[inline]
    pub(crate) fn as_builtin(
        &mut self,
        name: &'static str,
        work: impl FnOnce(&mut Self) -> Flow<Status>,
    ) -> Flow<Status> {
        let outer = self.builtin_name.replace(name);
        let outcome = work(self);
        self.builtin_name = outer;
        match outcome {
            Err(Unwind::Failed) => Ok(1),
            Err(Unwind::Misused) => Ok(2),
            other => other,
        }
    }

    pub(crate) fn print(&self, text: &[u8]) -> Flow<()> {
        self.budget.poll()?;
        self.process.stream(1).write(text).map_err(|error| self.unwind_for(error))
    }

    pub(crate) fn print_line(&self, pieces: &[&[u8]]) -> Flow<()> {
        let mut line = Vec::new();
        self.budget.grow(&mut line, pieces.iter().map(|piece| piece.len()).sum::<usize>() + 1)?;
        pieces.iter().for_each(|piece| line.extend_from_slice(piece));
        line.push(b'\n');
        self.print(&line)
    }

    pub(crate) fn print_error(&self, text: &[u8]) {
        // After a stop, failures are only its echoes.
        if self.budget.check().is_ok() {
            _ = self.process.stream(2).write(text);
        }
    }

    /// Writes a line to stderr.
    pub(crate) fn say(&self, message: impl Display) {
        self.print_error((abridged(message) + "\n").as_bytes());
    }

    /// "bash: line 3: message"
    pub(crate) fn report(&self, message: impl Display) {
        match self.line {
            0 => self.say(format_args!("{}: {message}", self.source_name().as_bstr())),
            line => self.say(format_args!("{}: line {line}: {message}", self.source_name().as_bstr())),
        }
    }

    /// Like `report`, with the name of the running builtin.
    pub(crate) fn complain(&self, message: impl Display) {
        match self.builtin_name {
            Some(name) => self.report(format_args!("{name}: {message}")),
            None => self.report(message),
        }
    }

    pub(crate) fn fail(&self, message: impl Display) -> Unwind {
        self.complain(message);
        Unwind::Failed
    }

    /// Like `fail`, for the messages that never name the builtin. Outside one, these honour `set -e`.
    pub(crate) fn fail_plainly(&self, message: impl Display) -> Unwind {
        self.report(message);
        let is_fatal = self.builtin_name.is_none() && self.failure_is_fatal();
        if is_fatal { Unwind::Exit(1) } else { Unwind::Failed }
    }

    pub(crate) fn abandon(&self, message: impl Display) -> Unwind {
        self.complain(message);
        Unwind::Abandoned
    }

    pub(crate) fn misused(&self, message: impl Display) -> Unwind {
        self.complain(message);
        Unwind::Misused
    }

    /// An error that ends a script.
    pub(crate) fn fatal(&self, message: impl Display) -> Unwind {
        self.report(message);
        let is_command_string = self.script.origin == Origin::Argument && self.subshell_depth == 0;
        Unwind::Exit(if is_command_string && !self.options.has(Flag::ERR_EXIT) { 127 } else { 1 })
    }

    pub(crate) fn invalid_identifier(&self, text: &[u8]) -> Unwind {
        self.fail(format_args!("`{}': not a valid identifier", text.as_bstr()))
    }

    pub(crate) fn unwind_for(&self, error: Error) -> Unwind {
        match error {
            Error::Stopped(stop) => stop.into(),
            Error::BrokenPipe if self.traps.command(signal::PIPE).is_none() => Unwind::Exit(128 + signal::PIPE),
            Error::BrokenPipe => self.fail("write error: Broken pipe"),
            other => self.fail(other),
        }
    }
}
