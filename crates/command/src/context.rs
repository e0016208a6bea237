use std::borrow::Cow;
use std::fmt::Display;

use bstr::ByteSlice;
use bytes::Bytes;
use tenantbox_budget::{Budget, Stop};
use tenantbox_format::quote;
use tenantbox_fs::{self as fs, Files, OpenOptions, path};

use crate::options::Parsed;
use crate::{Args, Env, Error, Process, Reader, Result, Runnable, Status, Usage, Writer, abridged, signal};

/// All that a running command has. The references outlive any borrow of the context, so copy them out freely.
pub struct Context<'a> {
    /// What the command was run as: the shell's `$0`.
    pub argv0: &'a [u8],
    pub args: &'a [Vec<u8>],
    pub process: &'a Process,
    pub files: &'a Files,
    pub env: &'a Env,
    pub budget: &'a Budget,
    pub stdout: Writer,
    has_failed: bool,
}

impl<'a> Context<'a> {
    pub(crate) fn new(process: &'a Process, argv: &'a [Vec<u8>]) -> Self {
        let budget = process.budget();
        Self {
            argv0: argv.first().map_or(&[], Vec::as_slice),
            args: argv.get(1..).unwrap_or_default(),
            process,
            files: &process.files,
            env: &process.env,
            budget,
            stdout: Writer::new(process.stream(1), budget),
            has_failed: false,
        }
    }

    /// Runs `command`, and turns however it ends into messages and a status.
    pub(crate) fn run(mut self, command: &dyn Runnable) -> std::result::Result<Status, Stop> {
        let outcome = match command.run(&mut self) {
            Err(Error::Exit(status)) => Ok(status),
            other => other,
        };
        let flushed = self.stdout.flush();
        self.budget.check()?;
        match outcome.and_then(|status| flushed.map(|()| status)) {
            Ok(0) if self.has_failed => Ok(command.failure_status()),
            Ok(status) => Ok(status),
            Err(Error::Stopped(stop)) => Err(stop),
            Err(Error::BrokenPipe) => Ok(128 + signal::PIPE),
            Err(error) => {
                self.warn(&error);
                if matches!(error, Error::Usage(_)) {
                    self.write_stderr(format!("Try '{} --help' for more information.\n", self.name()).as_bytes());
                }
                Ok(command.failure_status())
            }
        }
    }

    pub fn name(&self) -> Cow<'a, str> {
        path::basename(self.argv0).to_str_lossy()
    }

    /// Parses the arguments as GNU does, and answers `--help` and `--version`.
    pub fn parse(&mut self, usage: &'static Usage) -> Result<Args<'a>> {
        self.parse_from(usage, self.args)
    }

    /// For a command that first rewrites an old spelling, such as `head -5`.
    pub fn parse_from<'b>(&mut self, usage: &'static Usage, args: &'b [Vec<u8>]) -> Result<Args<'b>> {
        let name = self.name();
        self.budget.reserve(Args::most_bytes(args))?;
        match usage.parse(args)? {
            Parsed::Args(args) => return Ok(args),
            Parsed::Help => self.stdout.write(usage.help(&name).as_bytes())?,
            Parsed::Version => {
                writeln!(self.stdout, "{name} (tenantbox, GNU-compatible) {}", env!("CARGO_PKG_VERSION"))?
            }
        }
        Err(Error::Exit(0))
    }

    pub fn stdin(&self) -> Reader {
        Reader::new(self.process.stream(0), self.budget)
    }

    /// Opens an operand for reading. `-` is standard input.
    pub fn open_input(&self, operand: &[u8]) -> fs::Result<Reader> {
        if operand == b"-" { Ok(self.stdin()) } else { self.open_reader(operand, OpenOptions::READ) }
    }

    pub fn open_reader(&self, path: &[u8], options: OpenOptions) -> fs::Result<Reader> {
        Ok(Reader::new(self.process.open(path, options)?, self.budget))
    }

    pub fn open_writer(&self, path: &[u8], options: OpenOptions) -> fs::Result<Writer> {
        Ok(Writer::new(self.process.open(path, options)?, self.budget))
    }

    /// The whole of an operand. `-` is standard input.
    pub fn read_input(&self, operand: &[u8]) -> Result<Bytes> {
        self.open_input(operand)?.read_to_end()
    }

    /// Hands `each` every operand in turn, or standard input if there is none. One that cannot be opened or read is
    /// reported as "NAME: operand: cause", and the rest still run.
    pub fn for_each_input(
        &mut self,
        operands: &[&[u8]],
        mut each: impl FnMut(&mut Self, &[u8], &mut Reader) -> Result<()>,
    ) -> Result<()> {
        const STDIN_ONLY: &[&[u8]] = &[b"-"];
        for &operand in if operands.is_empty() { STDIN_ONLY } else { operands } {
            let opened = self.open_input(operand).map_err(Error::from);
            if let Err(error) = opened.and_then(|mut reader| each(self, operand, &mut reader)) {
                self.fail(format_args!("{}: {}", quote::if_needed(operand), error.errno()?));
            }
        }
        Ok(())
    }

    /// Writes "NAME: message" to stderr.
    pub fn warn(&mut self, message: impl Display) {
        self.write_stderr(format!("{}: {}\n", self.name(), abridged(message)).as_bytes());
    }

    /// Warns, and turns a later `Ok(0)` into the command's failure status.
    pub fn fail(&mut self, message: impl Display) {
        self.has_failed = true;
        self.warn(message);
    }

    /// Flushes stdout first, so that the two keep their order in one file.
    pub fn write_stderr(&mut self, text: &[u8]) {
        self.has_failed |= self.stdout.flush().is_err();
        // After a stop, failures are only its echoes.
        if self.budget.check().is_ok() {
            _ = self.process.stream(2).write(text);
        }
    }
}
