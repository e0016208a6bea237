//! Running text, and ending a process.

use bstr::ByteSlice;
use tenantbox_command::{Bytes, Errno, OpenOptions, Reader, Status, Stop, signal};

use super::traps::EXIT;
use crate::flow::{Flow, Unwind};
use crate::options::Flag;
use crate::shell::{Origin, Shell};
use crate::syntax::{Dialect, ParseError, Parser};

/// Where some text came from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Text {
    Script,
    Sourced,
    Eval,
    Trap,
    Substitution,
}

impl Shell {
    fn dialect(&self) -> Dialect {
        let expands_aliases = self.options.has(Flag::EXPAND_ALIASES) && !self.aliases.is_empty();
        Dialect { extglob: self.options.has(Flag::EXT_GLOB), aliases: expands_aliases.then(|| self.aliases.clone()) }
    }

    /// Applies one rule of the grammar to all of `text`. `None` if it does not fit.
    pub(crate) fn parse_whole<T>(
        &self,
        text: &[u8],
        rule: impl FnOnce(&mut Parser) -> Result<T, ParseError>,
    ) -> Flow<Option<T>> {
        let mut parser = Parser::new(text, self.line, self.dialect(), &self.budget);
        match rule(&mut parser) {
            Ok(parsed) => Ok(parser.rest().is_empty().then_some(parsed)),
            Err(ParseError::Stopped(stop)) => Err(stop.into()),
            Err(ParseError::Syntax { .. }) => Ok(None),
        }
    }

    /// Parses and runs a line at a time. A syntax error ends it with status 2.
    pub(crate) fn run_text(&mut self, text: &[u8], kind: Text) -> Flow<Status> {
        self.budget.reserve(text.len())?;
        let (line, builtin_name) = (self.line, self.builtin_name.take());
        let first_line = if matches!(kind, Text::Script | Text::Sourced) { 1 } else { line };
        let mut parser = Parser::new(text, first_line, Dialect::default(), &self.budget);
        let outcome = self.deeper(|shell| shell.run_lines(&mut parser, kind));
        (self.line, self.builtin_name) = (line, builtin_name);
        outcome
    }

    fn run_lines(&mut self, parser: &mut Parser, kind: Text) -> Flow<Status> {
        let mut status = 0;
        loop {
            let start = parser.position();
            parser.set_dialect(self.dialect());
            let parsed = parser.next_line();
            if self.options.has(Flag::VERBOSE) && kind != Text::Substitution && parser.position() > start {
                let source = parser.source_since(start);
                self.print_error(&[source.strip_suffix(b"\n").unwrap_or(&source), b"\n"].concat());
            }
            for (line, warning) in std::mem::take(&mut parser.warnings) {
                self.line = line;
                self.report(warning);
            }
            status = match parsed {
                Ok(None) => return Ok(status),
                Ok(Some(list)) => match self.run_list(&list) {
                    Err(Unwind::Failed | Unwind::Abandoned) if self.subshell_depth > 0 => return Err(Unwind::Exit(1)),
                    Err(Unwind::Failed | Unwind::Abandoned) => self.conclude(1),
                    outcome => outcome?,
                },
                Err(ParseError::Stopped(stop)) => return Err(stop.into()),
                Err(ParseError::Syntax { line, message, quoted_line }) => {
                    self.report_syntax_error(kind, line, &message);
                    quoted_line.into_iter().for_each(|text| self.report_syntax_error(kind, line, &format!("`{text}'")));
                    return Ok(2);
                }
            };
        }
    }

    fn report_syntax_error(&self, kind: Text, line: u32, message: &str) {
        let within = match kind {
            Text::Script if self.script.origin == Origin::Argument => "-c: ",
            Text::Script | Text::Sourced => "",
            Text::Eval => "eval: ",
            Text::Trap => "trap: ",
            Text::Substitution => "command substitution: ",
        };
        self.print_error(format!("{}: {within}line {line}: {message}\n", self.source_name().as_bstr()).as_bytes());
    }

    /// The outer error is a stop, and the inner one is the file's.
    pub(crate) fn read_file(&self, path: &[u8]) -> Flow<Result<Bytes, Errno>> {
        let opened = self.process.open(path, OpenOptions::READ).map_err(Into::into);
        let content = opened.and_then(|stream| Reader::new(stream, &self.budget).read_to_end());
        self.budget.check()?;
        match content {
            Ok(content) => Ok(Ok(content)),
            Err(error) => error.errno().map(Err).map_err(|error| self.unwind_for(error)),
        }
    }

    /// Like `finish`, and closes the process's descriptors.
    pub(crate) fn run_to_exit(mut self, body: impl FnOnce(&mut Self) -> Flow<Status>) -> Result<Status, Stop> {
        self.finish(body)
    }

    /// Runs `body` as the whole life of this process, and then its EXIT trap.
    pub(crate) fn finish(&mut self, body: impl FnOnce(&mut Self) -> Flow<Status>) -> Result<Status, Stop> {
        let outcome = self.deeper(body).and_then(|status| self.run_pending_traps().map(|()| status));
        match exit_status(outcome) {
            Err(Stop::Killed(signal)) if signal != signal::KILL && !self.traps.is_empty() => self.finish_killed(signal),
            status => self.run_exit_trap(status?),
        }
    }

    /// The whole task was killed. Traps still get their turn, and then the killing goes on.
    fn finish_killed(&mut self, signal: u8) -> Result<Status, Stop> {
        self.budget.survive_signal();
        let status = exit_status(self.run_trap(signal).map(|()| 128 + signal))?;
        self.run_exit_trap(status)?;
        self.budget.task_id().into_iter().for_each(|task| self.budget.kill(task, signal));
        Err(Stop::Killed(signal))
    }

    fn run_exit_trap(&mut self, status: Status) -> Result<Status, Stop> {
        (self.status, self.is_tested) = (status, false);
        exit_status(self.run_trap(EXIT).map(|()| status))
    }
}

fn exit_status(outcome: Flow<Status>) -> Result<Status, Stop> {
    match outcome {
        Ok(status) | Err(Unwind::Exit(status) | Unwind::Return(status)) => Ok(status),
        Err(Unwind::Break(_) | Unwind::Continue(_)) => Ok(0),
        Err(Unwind::Failed | Unwind::Abandoned) => Ok(1),
        Err(Unwind::Misused) => Ok(2),
        Err(Unwind::Stopped(stop)) => Err(stop),
    }
}
