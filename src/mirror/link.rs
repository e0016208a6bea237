//! One script on a machine, for a thread that may block. Its output is cut into sections by marks.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, Bytes};
use futures_util::{StreamExt, stream};
use tenantbox_machine::{self as machine, Event, Input, Machine};
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::mark::{Mark, Piece, Scanner};

const PIECES_AHEAD: usize = 8;
/// The two streams keep no order between them, so a command's first words may come before the mark of its start.
const MOST_UNHEARD_BYTES: usize = 16 << 20;
/// For our own steps, which a machine under any load should get on with.
const LONGEST_SILENCE: Duration = Duration::from_secs(120);
const LONGEST_STEP: Duration = Duration::from_secs(30 * 60);
const FAREWELL: Duration = Duration::from_secs(10);

/// How many marks stderr has had when a command has exited, and when its jobs can print no more.
pub const EXITED: usize = 1;
pub const DRAINED: usize = 2;

/// Why a link gave no more.
#[derive(Clone, Debug)]
pub enum Break {
    Aborted,
    Late,
    /// The provider would not start the script.
    Refused(machine::Error),
    Broken(machine::Error),
    Exited,
    /// What came makes no sense, or is too long.
    Garbled,
}

pub type Listener = Box<dyn Fn(&[u8])>;

pub struct Link {
    runtime: Handle,
    input: Option<mpsc::Sender<Bytes>>,
    events: mpsc::Receiver<Result<Event, Break>>,
    tasks: Vec<AbortOnDropHandle<()>>,
    stdout: Scanner,
    stderr: Scanner,
    unheard: Vec<u8>,
    listener: Option<Listener>,
    ending: Option<Break>,
    patience: Patience,
}

struct Patience {
    deadline: Instant,
    silence: Duration,
    abort: CancellationToken,
}

impl Default for Patience {
    fn default() -> Self {
        Self { deadline: Instant::now() + LONGEST_STEP, silence: LONGEST_SILENCE, abort: CancellationToken::new() }
    }
}

impl Patience {
    fn wait<T>(&self, runtime: &Handle, work: impl Future<Output = T>) -> Result<T, Break> {
        let now = Instant::now();
        // A timeout alone would never end work that is always ready.
        if now >= self.deadline {
            return Err(Break::Late);
        }
        let until = self.deadline.min(now + self.silence);
        let done = runtime.block_on(self.abort.run_until_cancelled(async { timeout_at(until, work).await }));
        done.ok_or(Break::Aborted)?.map_err(|_| Break::Late)
    }
}

impl Link {
    pub fn open(runtime: &Handle, machine: &Arc<dyn Machine>, nonce: &str, script: String) -> Self {
        let (input, mut pieces) = mpsc::channel(PIECES_AHEAD);
        let (sender, events) = mpsc::channel(PIECES_AHEAD);
        let machine = machine.clone();
        let pump = runtime.spawn(async move {
            let input = stream::poll_fn(move |context| pieces.poll_recv(context)).fuse().boxed();
            match machine.start(&script, input).await {
                Err(error) => _ = sender.send(Err(Break::Refused(error))).await,
                Ok(mut events) => {
                    while let Some(event) = events.next().await
                        && sender.send(event.map_err(Break::Broken)).await.is_ok()
                    {}
                }
            }
        });
        Self {
            runtime: runtime.clone(),
            input: Some(input),
            events,
            tasks: vec![AbortOnDropHandle::new(pump)],
            stdout: Scanner::new(nonce),
            stderr: Scanner::new(nonce),
            unheard: Vec::new(),
            listener: None,
            ending: None,
            patience: Patience::default(),
        }
    }

    pub fn give_up_on(&mut self, abort: &CancellationToken) {
        self.patience.abort = abort.clone();
    }

    /// From now on it waits this long in all, however silent the machine is.
    pub fn allow(&mut self, time: Duration) {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        (self.patience.deadline, self.patience.silence) = (Instant::now() + time.min(YEAR), YEAR);
    }

    /// From now on it waits as for a step of our own, and through an abort.
    pub fn be_patient(&mut self) {
        self.patience = Patience::default();
    }

    /// If it fails, the next read says why.
    pub fn send(&mut self, bytes: impl Into<Bytes>) -> io::Result<()> {
        let input = self.input.as_ref().ok_or(io::ErrorKind::BrokenPipe)?;
        match self.patience.wait(&self.runtime, input.send(bytes.into())) {
            Ok(Ok(())) => return Ok(()),
            Ok(Err(_)) => self.input = None,
            Err(cause) => self.ending = Some(cause),
        }
        Err(io::ErrorKind::BrokenPipe.into())
    }

    pub fn end_input(&mut self) {
        self.input = None;
    }

    /// The rest of the input, which goes as the script takes it.
    pub fn feed(&mut self, mut rest: Input) {
        let Some(input) = self.input.take() else { return };
        self.tasks.push(AbortOnDropHandle::new(self.runtime.spawn(async move {
            while let Some(piece) = rest.next().await
                && input.send(piece).await.is_ok()
            {}
        })));
    }

    /// `listener` gets stderr, from its start until it is drained.
    pub fn listen(&mut self, listener: Listener) {
        listener(&std::mem::take(&mut self.unheard));
        self.listener = Some(listener);
    }

    /// What is on stderr, where no command has started.
    pub fn complaint(&self) -> &[u8] {
        &self.unheard
    }

    pub fn hear_stderr_until(&mut self, marks: usize) {
        while self.stderr.marks < marks && self.receive().is_ok() && self.stdout.buffer.len() < MOST_UNHEARD_BYTES {}
    }

    fn receive(&mut self) -> Result<(), Break> {
        if let Some(ending) = &self.ending {
            return Err(ending.clone());
        }
        match self.patience.wait(&self.runtime, self.events.recv())?.unwrap_or(Err(Break::Garbled)) {
            Ok(Event::Stdout(bytes)) => self.stdout.buffer.extend_from_slice(&bytes),
            Ok(Event::Stderr(bytes)) => self.hear(&bytes),
            Ok(Event::Exit(_)) => self.ending = Some(Break::Exited),
            Err(cause) => self.ending = Some(cause),
        }
        Ok(())
    }

    fn hear(&mut self, bytes: &[u8]) {
        if self.stderr.marks < DRAINED {
            self.stderr.buffer.extend_from_slice(bytes);
        }
        while self.stderr.marks < DRAINED
            && let Some(piece) = self.stderr.take()
        {
            let Piece::Data(data) = piece else { continue };
            match &self.listener {
                Some(listener) => listener(&data),
                None if self.unheard.len() < MOST_UNHEARD_BYTES => self.unheard.extend_from_slice(&data),
                None => {}
            }
        }
    }

    fn next(&mut self) -> Result<Piece, Break> {
        loop {
            match self.stdout.take() {
                Some(piece) => return Ok(piece),
                None => self.receive()?,
            }
        }
    }

    /// Gives `sink` the rest of the section, and returns the mark that ends it.
    pub fn pour(&mut self, sink: impl Fn(&[u8])) -> Result<Mark, Break> {
        loop {
            match self.next()? {
                Piece::Data(data) => sink(&data),
                Piece::Mark(mark) => return Ok(mark),
            }
        }
    }

    pub fn mark(&mut self) -> Result<Mark, Break> {
        self.pour(|_| {})
    }

    pub fn collect(&mut self, most_bytes: usize) -> Result<(Vec<u8>, Mark), Break> {
        let mut section = Vec::new();
        loop {
            match self.next()? {
                Piece::Data(data) if section.len() + data.len() > most_bytes => return Err(Break::Garbled),
                Piece::Data(data) => section.extend_from_slice(&data),
                Piece::Mark(mark) => return Ok((section, mark)),
            }
        }
    }

    pub fn section(&mut self) -> Section<'_> {
        Section { link: self, unread: Bytes::new(), end: None }
    }

    /// Lets a script that has said all end in its own time, which nobody need wait for.
    pub fn release(self) {
        let Self { runtime, mut events, tasks, .. } = self;
        runtime.spawn(async move {
            _ = timeout(FAREWELL, async { while events.recv().await.is_some() {} }).await;
            drop(tasks);
        });
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(Bytes::copy_from_slice(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The output up to the next mark.
pub struct Section<'a> {
    link: &'a mut Link,
    unread: Bytes,
    /// `None` until it has been read to its end.
    pub end: Option<Result<Mark, Break>>,
}

impl Read for Section<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() && self.end.is_none() {
            match self.link.next() {
                Ok(Piece::Data(data)) => self.unread = data,
                Ok(Piece::Mark(mark)) => self.end = Some(Ok(mark)),
                Err(cause) => self.end = Some(Err(cause)),
            }
        }
        let count = buffer.len().min(self.unread.len());
        self.unread.copy_to_slice(&mut buffer[..count]);
        Ok(count)
    }
}
