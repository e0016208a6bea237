//! The files and commands that a program has opened by name.

use hashbrown::HashMap;
use tenantbox_command::budget::Task;
use tenantbox_command::{Budget, Context, Env, Errno, Error, OpenOptions, Reader, Result, Stop, Stream, Writer};

use super::RecordReader;
use crate::data::{ArrayRef, Key, NumberFormat, Text, Value};
use crate::halt::Run;
use crate::syntax::tree::Channel;

/// A killed gawk loses what it has buffered. Here little is lost, but thousands of files must not delay the end.
const MOST_FLUSHED_AFTER_STOP: usize = 256;

pub struct Redirections {
    /// `ENVIRON`, which commands inherit as it is when they start.
    environment: ArrayRef,
    open: HashMap<(Text, u8), Connection>,
    opened_count: u64,
}

#[derive(Default)]
struct Connection {
    serial: u64,
    writer: Option<Writer>,
    reader: Option<RecordReader>,
    command: Option<Task<u16>>,
}

/// A name may be open in each of these ways at once. `>` and `>>` share one connection.
const KINDS: [Channel; 5] =
    [Channel::WriteFile, Channel::ToCommand, Channel::Coprocess, Channel::ReadFile, Channel::FromCommand];

fn identity(name: &Text, channel: Channel) -> (Text, u8) {
    (name.clone(), if channel == Channel::AppendFile { Channel::WriteFile } else { channel } as u8)
}

impl Redirections {
    pub fn new(environment: ArrayRef) -> Self {
        Self { environment, open: HashMap::new(), opened_count: 0 }
    }

    pub fn writer(&mut self, context: &mut Context, name: &Text, channel: Channel) -> Result<&mut Writer> {
        self.connect(context, name, channel)?.writer.as_mut().ok_or(Errno::BadDescriptor.into())
    }

    pub fn reader(&mut self, context: &mut Context, name: &Text, channel: Channel) -> Result<&mut RecordReader> {
        let connection = self.connect(context, name, channel)?;
        connection.flush()?;
        connection.reader.as_mut().ok_or(Errno::BadDescriptor.into())
    }

    fn connect(&mut self, context: &mut Context, name: &Text, channel: Channel) -> Result<&mut Connection> {
        let identity = identity(name, channel);
        if !self.open.contains_key(&identity) {
            if !matches!(channel, Channel::ReadFile | Channel::WriteFile | Channel::AppendFile) {
                // The command may read what was written so far.
                self.flush_all(context)?;
            }
            self.opened_count += 1;
            let connection = Connection { serial: self.opened_count, ..self.open_anew(context, name, channel)? };
            self.open.insert(identity.clone(), connection);
        }
        self.open.get_mut(&identity).ok_or(Errno::BadDescriptor.into())
    }

    fn open_anew(&self, context: &Context, name: &[u8], channel: Channel) -> Result<Connection> {
        let budget = context.budget;
        let mut connection = Connection::default();
        match channel {
            Channel::ReadFile => connection.reader = Some(RecordReader::new(context.open_input(name)?, budget)),
            Channel::WriteFile => connection.writer = Some(context.open_writer(name, OpenOptions::WRITE)?),
            Channel::AppendFile => connection.writer = Some(context.open_writer(name, OpenOptions::APPEND)?),
            _ => {
                let (mut stdin, mut stdout) = (context.process.stream(0), context.stdout.stream().clone());
                if channel != Channel::FromCommand {
                    let (reading, writing) = Stream::pipe(budget);
                    (stdin, connection.writer) = (reading, Some(Writer::new(writing, budget)));
                }
                if channel != Channel::ToCommand {
                    let (reading, writing) = Stream::pipe(budget);
                    (stdout, connection.reader) =
                        (writing, Some(RecordReader::new(Reader::new(reading, budget), budget)));
                }
                connection.command = Some(self.start(context, name, stdin, stdout)?);
            }
        }
        Ok(connection)
    }

    /// `system`.
    pub fn run_command(&mut self, context: &mut Context, command: &[u8]) -> Result<u16> {
        self.flush_all(context)?;
        Ok(self.start(context, command, context.process.stream(0), context.stdout.stream().clone())?.join()?)
    }

    /// The task gives the exit status, or 256 more than the signal that killed it.
    fn start(&self, context: &Context, command: &[u8], stdin: Stream, stdout: Stream) -> Result<Task<u16>> {
        const CANNOT_RUN: u16 = 127;
        let mut process = context.process.clone();
        process.env = self.exported(context.budget).map_err(|_| Error::failed("fatal: cannot export ENVIRON"))?;
        process.descriptors.set(0, Some(stdin));
        process.descriptors.set(1, Some(stdout));
        context.budget.reserve(command.len())?;
        let argv = vec![b"/bin/sh".to_vec(), b"-c".to_vec(), command.to_vec()];
        Ok(context.budget.spawn(move || match process.exec(argv) {
            Ok(status) => status.into(),
            Err(Error::Stopped(Stop::Killed(signal))) => 256 + u16::from(signal),
            Err(_) => CANNOT_RUN,
        })?)
    }

    fn exported(&self, budget: &Budget) -> Run<Env> {
        let environment = self.environment.borrow();
        let export = |(name, value): (Key, Value)| {
            let mut text = Vec::new();
            value.append_to(&mut text, &NumberFormat::default(), budget)?;
            Ok((name.to_text().to_vec(), text))
        };
        environment.entries(budget)?.into_iter().map(export).collect()
    }

    /// Says whether anything of that name is open for writing.
    pub fn flush(&mut self, name: &Text) -> Result<bool> {
        let mut is_open = false;
        for channel in KINDS {
            if let Some(connection) = self.open.get_mut(&identity(name, channel)) {
                is_open |= connection.writer.is_some();
                connection.flush()?;
            }
        }
        Ok(is_open)
    }

    pub fn flush_all(&mut self, context: &mut Context) -> Result<()> {
        context.stdout.flush()?;
        self.open.values_mut().try_for_each(Connection::flush)
    }

    /// Ends a coprocess's input, and says whether there is such a coprocess.
    pub fn close_input_of(&mut self, name: &Text) -> Result<bool> {
        let connection = self.open.get_mut(&identity(name, Channel::Coprocess));
        connection.map_or(Ok(false), |connection| connection.close_writer().map(|()| true))
    }

    /// Closes what was last opened under `name`. Gives a command's exit status, 0 for a file, or `None` for neither.
    pub fn close(&mut self, name: &Text) -> Result<Option<u16>> {
        let identities = KINDS.into_iter().map(|channel| identity(name, channel));
        let newest = identities.max_by_key(|identity| self.open.get(identity).map(|connection| connection.serial));
        newest.and_then(|identity| self.open.remove(&identity)).map(Connection::close).transpose()
    }

    /// Closes all, the newest first, even if some fail.
    pub fn close_all(&mut self, budget: &Budget) -> Result<()> {
        let mut connections: Vec<_> = self.open.drain().map(|(_, connection)| connection).collect();
        connections.sort_unstable_by_key(|connection| connection.serial);
        if budget.check().is_err() {
            connections.truncate(MOST_FLUSHED_AFTER_STOP);
        }
        let outcomes: Vec<_> = connections.into_iter().rev().map(Connection::close).collect();
        outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))
    }
}

impl Connection {
    /// A command that has stopped reading is no fault until more is printed to it.
    fn flush(&mut self) -> Result<()> {
        match self.writer.as_mut().map(Writer::flush) {
            Some(Err(error)) if error != Error::BrokenPipe => Err(error),
            _ => Ok(()),
        }
    }

    fn close_writer(&mut self) -> Result<()> {
        let flushed = self.flush();
        self.writer = None;
        flushed
    }

    fn close(mut self) -> Result<u16> {
        self.close_writer()?;
        self.reader = None;
        Ok(self.command.map_or(Ok(0), Task::join)?)
    }
}
