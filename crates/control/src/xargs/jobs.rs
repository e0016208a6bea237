//! The commands that are running, and what their endings mean for `xargs`.

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Process, Result, Status, Stop, Stream, quote, signal};

use super::options::Options;
use crate::launch::{self, Child};

const SOME_FAILED: Status = 123;
const ONE_GAVE_UP: Status = 124;
const ONE_WAS_KILLED: Status = 125;

pub struct Jobs<'a> {
    options: &'a Options<'a>,
    process: Process,
    slots: Vec<Option<Child>>,
    /// `None` until a command has started.
    status: Option<Status>,
}

impl<'a> Jobs<'a> {
    pub fn new(context: &Context, options: &'a Options<'a>) -> Self {
        let mut process = context.process.clone();
        if options.input == b"-" {
            process.descriptors.set(0, Some(Stream::null()));
        }
        Self { options, process, slots: (0..options.most_parallel).map(|_| None).collect(), status: None }
    }

    pub fn has_started_any(&self) -> bool {
        self.status.is_some()
    }

    /// Starts a command, then waits until there is a slot for the next.
    pub fn start(&mut self, context: &mut Context, argv: Vec<Vec<u8>>) -> Result<()> {
        if self.options.is_verbose {
            let words: Vec<_> = argv.iter().map(|word| quote::for_shell(word)).collect();
            context.write_stderr((words.join(" ") + "\n").as_bytes());
        }
        let slot = self.slots.iter().position(Option::is_none).unwrap_or(0);
        if let Some(name) = self.options.slot_variable {
            self.process.env.set(name, slot.to_string());
        }
        self.slots[slot] = Some(launch::spawn(&self.process, argv)?);
        self.status.get_or_insert(0);
        // Its first turn shows whether it can start at all.
        context.budget.yield_now()?;
        self.wait_for_fewer_than(context, self.slots.len())
    }

    /// Waits for every command, even after one has ended the run.
    pub fn finish(mut self, context: &mut Context) -> Result<Status> {
        let outcome = self.wait_for_fewer_than(context, 1);
        for child in self.slots.iter().flatten() {
            child.wait(None)?;
        }
        outcome.and(Ok(self.status.unwrap_or(0)))
    }

    fn wait_for_fewer_than(&mut self, context: &mut Context, count: usize) -> Result<()> {
        loop {
            while let Some(child) = self.slots.iter_mut().find_map(|slot| slot.take_if(|child| child.is_finished())) {
                self.judge(context, child.join()?)?;
            }
            if self.slots.iter().flatten().count() < count {
                return Ok(());
            }
            context.budget.wait_for_any_exit(None)?;
        }
    }

    fn judge(&mut self, context: &mut Context, outcome: Result<Status>) -> Result<()> {
        let name = self.options.command[0].as_bstr();
        match outcome {
            Ok(0) => Ok(()),
            Ok(255) => {
                context.warn(format_args!("{name}: exited with status 255; aborting"));
                Err(Error::Exit(ONE_GAVE_UP))
            }
            // A command whose reader has gone ends with the status of SIGPIPE, and the next would fare no better.
            Ok(status) if status == Stop::Killed(signal::PIPE).exit_status() => Err(self.killed(context, signal::PIPE)),
            Err(Error::Stopped(Stop::Killed(signal))) => Err(self.killed(context, signal)),
            Ok(_) => {
                self.status = Some(SOME_FAILED);
                Ok(())
            }
            failure => Err(Error::Exit(launch::status_of(context, failure, name)?)),
        }
    }

    fn killed(&self, context: &mut Context, signal: u8) -> Error {
        context.warn(format_args!("{}: terminated by signal {signal}", self.options.command[0].as_bstr()));
        Error::Exit(ONE_WAS_KILLED)
    }
}
