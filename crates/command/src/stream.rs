use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::io::SeekFrom;
use std::rc::Rc;
use std::time::Instant;

use bytes::Bytes;
use tenantbox_budget::Budget;
use tenantbox_fs::{Errno, File};

use crate::pipe::{PipeReader, PipeWriter, pipe};
use crate::{Error, Result};

/// As on Linux.
const PIPE_BYTES: usize = 64 << 10;
static ZEROS: [u8; 64 << 10] = [0; 64 << 10];

/// Where a call's output ends up.
pub trait Sink {
    fn write(&self, data: &[u8]) -> Result<()>;
}

/// What a descriptor refers to. Clones share one offset, and a pipe's end closes with its last clone.
#[derive(Clone)]
pub struct Stream(Rc<Kind>);

pub(crate) enum Kind {
    Closed,
    Null,
    Zero,
    Full,
    Random,
    File(File),
    Memory(RefCell<Bytes>),
    PipeReader(PipeReader),
    PipeWriter(PipeWriter),
    Sink(Rc<dyn Sink>),
}

impl Stream {
    pub(crate) fn new(kind: Kind) -> Self {
        Self(Rc::new(kind))
    }

    pub fn null() -> Self {
        Self::new(Kind::Null)
    }

    /// Input that is already at hand, such as a here-document.
    pub fn from_bytes(content: impl Into<Bytes>) -> Self {
        Self::new(Kind::Memory(RefCell::new(content.into())))
    }

    pub fn from_sink(sink: Rc<dyn Sink>) -> Self {
        Self::new(Kind::Sink(sink))
    }

    /// The reading end and the writing end. The writer waits while the pipe is full.
    pub fn pipe(budget: &Budget) -> (Self, Self) {
        Self::pipe_of(budget, PIPE_BYTES)
    }

    /// A pipe bounded only by the call's memory, so that one task can write first and read afterwards.
    pub fn capture(budget: &Budget) -> (Self, Self) {
        Self::pipe_of(budget, usize::MAX)
    }

    fn pipe_of(budget: &Budget, capacity: usize) -> (Self, Self) {
        let (reader, writer) = pipe(budget, capacity);
        (Self::new(Kind::PipeReader(reader)), Self::new(Kind::PipeWriter(writer)))
    }

    /// The file behind the stream, for its size or to seek in it.
    pub fn file(&self) -> Option<&File> {
        if let Kind::File(file) = &*self.0 { Some(file) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(*self.0, Kind::Null)
    }

    /// Whether it is the call's own output, with no pipe or file in between.
    pub fn is_sink(&self) -> bool {
        matches!(*self.0, Kind::Sink(_))
    }

    pub fn is_pipe(&self) -> bool {
        matches!(*self.0, Kind::Memory(_) | Kind::PipeReader(_) | Kind::PipeWriter(_) | Kind::Sink(_))
    }

    /// False for a pipe that nobody reads any more.
    pub fn has_reader(&self) -> bool {
        if let Kind::PipeWriter(pipe) = &*self.0 { pipe.has_reader() } else { true }
    }

    /// Waits for input, but not past `until`. Says whether a read would return at once.
    pub fn wait_until_readable(&self, until: Instant) -> Result<bool> {
        if let Kind::PipeReader(pipe) = &*self.0 { pipe.wait_until_readable(Some(until)) } else { Ok(true) }
    }

    /// Whatever comes next, without a copy. Empty at the end.
    pub fn read(&self) -> Result<Bytes> {
        match &*self.0 {
            Kind::Null => Ok(Bytes::new()),
            Kind::Zero | Kind::Full => Ok(Bytes::from_static(&ZEROS)),
            Kind::Random => Ok(random_chunk()),
            Kind::File(file) => Ok(file.read_chunk()?),
            Kind::Memory(content) => Ok(content.take()),
            Kind::PipeReader(pipe) => pipe.read(),
            Kind::Closed | Kind::PipeWriter(_) | Kind::Sink(_) => Err(Errno::BadDescriptor.into()),
        }
    }

    /// Gives back the end of what was last read, for the next reader.
    pub fn unread(&self, rest: Bytes) {
        match &*self.0 {
            _ if rest.is_empty() => {}
            Kind::File(file) => _ = file.seek(SeekFrom::Current(-(rest.len() as i64))),
            Kind::Memory(content) => _ = content.replace(rest),
            Kind::PipeReader(pipe) => pipe.unread(rest),
            _ => {}
        }
    }

    pub fn write(&self, data: &[u8]) -> Result<()> {
        match &*self.0 {
            _ if data.is_empty() => Ok(()),
            Kind::Null | Kind::Zero | Kind::Random => Ok(()),
            Kind::Full => Err(Error::Write(Errno::NoSpace)),
            Kind::File(file) => file.write(data).map_err(Error::Write),
            Kind::PipeWriter(pipe) => pipe.write(data),
            Kind::Sink(sink) => sink.write(data),
            Kind::Closed | Kind::Memory(_) | Kind::PipeReader(_) => Err(Error::Write(Errno::BadDescriptor)),
        }
    }

    /// Like `write`, but a pipe takes the chunk without a copy.
    pub fn write_chunk(&self, chunk: Bytes) -> Result<()> {
        match &*self.0 {
            Kind::PipeWriter(pipe) if !chunk.is_empty() => pipe.write_chunk(chunk),
            _ => self.write(&chunk),
        }
    }
}

impl From<File> for Stream {
    fn from(file: File) -> Self {
        Self::new(Kind::File(file))
    }
}

/// SipHash in counter mode, under a key that the system's generator seeded.
fn random_chunk() -> Bytes {
    let keyed = RandomState::new();
    (0..512u64).flat_map(|counter| keyed.hash_one(counter).to_le_bytes()).collect()
}
