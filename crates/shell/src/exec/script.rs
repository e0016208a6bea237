//! Running text, and ending a process.

use bstr::ByteSlice;
use tenantbox_command::{Bytes, Errno, OpenOptions, Reader, Status, Stop, Stream, signal};

use super::traps::EXIT;
use crate::flow::{Flow, Unwind};
use crate::options::Flag;
use crate::shell::{Origin, Shell};
use crate::source::Source;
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
        Ok(self.parse_start(text, rule)?.filter(|(_, end)| *end == text.len()).map(|(parsed, _)| parsed))
    }

    /// Applies one rule to the start of `text`, and says where it ended.
    pub(crate) fn parse_start<T>(
        &self,
        text: &[u8],
        rule: impl FnOnce(&mut Parser) -> Result<T, ParseError>,
    ) -> Flow<Option<(T, usize)>> {
        let mut parser = Parser::new(text, self.line, self.dialect(), &self.budget);
        match rule(&mut parser) {
            Ok(parsed) => Ok(Some((parsed, text.len().saturating_sub(parser.rest().len())))),
            Err(ParseError::Stopped(stop)) => Err(stop.into()),
            Err(ParseError::Syntax { .. }) => Ok(None),
        }
    }

    /// Parses and runs a line at a time. A syntax error ends it with status 2.
    pub(crate) fn run_text(&mut self, text: &[u8], kind: Text) -> Flow<Status> {
        self.run_source(text.into(), kind, None)
    }

    /// Runs a script that came on standard input, where its commands can read the lines that follow them.
    pub(crate) fn run_stdin(&mut self, text: Bytes) -> Flow<Status> {
        let stdin = Stream::from_bytes(Bytes::new());
        self.process.descriptors.set(0, Some(stdin.clone()));
        self.run_source(Source::from(&text), Text::Script, Some((&stdin, &text)))
    }

    pub(crate) fn run_source(
        &mut self,
        mut source: Source,
        kind: Text,
        shared: Option<(&Stream, &Bytes)>,
    ) -> Flow<Status> {
        let text = source.text();
        self.budget.reserve(text.len())?;
        let (line, builtin_name) = (self.line, self.builtin_name.take());
        let first_line = if matches!(kind, Text::Script | Text::Sourced) { 1 } else { line };
        let mut parser = Parser::new(text, first_line, Dialect::default(), &self.budget);
        let outcome = self.deeper(|shell| shell.run_lines(&mut parser, &mut source, kind, shared));
        (self.line, self.builtin_name) = (line, builtin_name);
        outcome
    }

    fn run_lines(
        &mut self,
        parser: &mut Parser,
        source: &mut Source,
        kind: Text,
        shared: Option<(&Stream, &Bytes)>,
    ) -> Flow<Status> {
        let mut status = 0;
        loop {
            let start = parser.position();
            parser.set_dialect(self.dialect());
            let parsed = source.take_line(parser).map_or_else(|| parser.next_line(), |list| Ok(Some(list)));
            if self.options.has(Flag::VERBOSE) && kind != Text::Substitution && parser.position() > start {
                let line = parser.since(start);
                self.print_error(&[line.strip_suffix(b"\n").unwrap_or(line), b"\n"].concat());
            }
            for (line, warning) in std::mem::take(&mut parser.warnings) {
                self.line = line;
                self.report(warning);
            }
            status = match parsed {
                Ok(None) => return Ok(status),
                Ok(Some(list)) => match sharing_input(parser, shared, || self.run_list(&list)) {
                    Err(Unwind::Failed | Unwind::Abandoned) if self.subshell_depth > 0 => return Err(Unwind::Exit(1)),
                    Err(Unwind::Failed | Unwind::Abandoned) => self.conclude(1),
                    outcome => outcome?,
                },
                Err(ParseError::Stopped(stop)) => return Err(stop.into()),
                Err(ParseError::Syntax { line, message, quoted_line }) => {
                    self.report_syntax_error(kind, line, &message);
                    quoted_line.into_iter().for_each(|text| self.report_syntax_error(kind, line, &format!("`{text}'")));
                    if !parser.recover() {
                        let is_fatal = kind != Text::Script && self.options.has(Flag::POSIX);
                        return if is_fatal { Err(Unwind::Exit(2)) } else { Ok(2) };
                    }
                    self.conclude(1)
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
        self.say(format_args!("{}: {within}line {line}: {message}", self.source_name().as_bstr()));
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

/// Offers the unparsed end of the script on its stream while `run` runs, and then skips what was read of it.
fn sharing_input<T>(parser: &mut Parser, shared: Option<(&Stream, &Bytes)>, run: impl FnOnce() -> T) -> T {
    let Some((stream, text)) = shared else { return run() };
    let offered = parser.rest().len().min(text.len());
    stream.unread(text.slice(text.len() - offered..));
    let outcome = run();
    parser.skip(offered.saturating_sub(stream.read().map_or(0, |left| left.len())));
    outcome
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
