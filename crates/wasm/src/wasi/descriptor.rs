//! What a guest's descriptor refers to, and how a file is described to it.

use std::io::{Cursor, Read, Seek, SeekFrom};

use tenantbox_command::{Bytes, Errno, Process, Result, Stream};
use tenantbox_fs::{FileKind, Metadata};

#[derive(Clone)]
pub(super) struct Descriptor {
    source: Source,
    /// Absolute. An inherited stream has none.
    pub path: Option<Vec<u8>>,
    pub flags: u16,
    /// A directory's entries as WASI encodes them, from when the guest began to read it.
    pub listing: Vec<Vec<u8>>,
}

#[derive(Clone)]
enum Source {
    Stream(Stream),
    Library(Cursor<Bytes>),
    Root,
}

impl From<Stream> for Descriptor {
    fn from(stream: Stream) -> Self {
        Self::new(Source::Stream(stream))
    }
}

impl Descriptor {
    pub const APPENDS: u16 = 1;
    pub const NEVER_WAITS: u16 = 4;

    fn new(source: Source) -> Self {
        Self { source, path: None, flags: 0, listing: Vec::new() }
    }

    pub fn root() -> Self {
        Self { path: Some(b"/".into()), ..Self::new(Source::Root) }
    }

    pub fn library(content: Bytes) -> Self {
        Self::new(Source::Library(Cursor::new(content)))
    }

    pub fn stream(&self) -> Result<&Stream> {
        if let Source::Stream(stream) = &self.source { Ok(stream) } else { Err(Errno::BadDescriptor.into()) }
    }

    pub fn is_pipe(&self) -> bool {
        self.stream().is_ok_and(Stream::is_pipe)
    }

    /// Reads once. What does not fit is left for the next reader.
    pub fn read(&mut self, into: &mut [u8]) -> Result<usize> {
        if let Source::Library(content) = &mut self.source {
            return Ok(content.read(into)?);
        }
        let stream = self.stream()?;
        if self.flags & Self::NEVER_WAITS != 0 && !stream.wait_until_readable(std::time::Instant::now())? {
            return Err(Errno::TryAgain.into());
        }
        let mut chunk = stream.read()?;
        let taken = chunk.split_to(chunk.len().min(into.len()));
        into[..taken.len()].copy_from_slice(&taken);
        stream.unread(chunk);
        Ok(taken.len())
    }

    pub fn seek(&mut self, to: SeekFrom) -> Result<u64> {
        Ok(match &mut self.source {
            Source::Library(content) => content.seek(to).map_err(|_| Errno::Invalid)?,
            Source::Stream(stream) if stream.is_pipe() => return Err(Errno::IllegalSeek.into()),
            Source::Stream(stream) => stream.file().map_or(Ok(0), |file| file.seek(to))?,
            Source::Root => 0,
        })
    }

    pub fn metadata(&self, process: &Process) -> Result<Metadata> {
        let device = || process.files.stat(b"/dev/null");
        Ok(match &self.source {
            Source::Root => process.files.stat(b"/")?,
            Source::Library(content) => {
                let size = content.get_ref().len() as u64;
                Metadata { kind: FileKind::File, mode: 0o444, size, inode: u64::from(u32::MAX), ..device()? }
            }
            Source::Stream(stream) => match stream.file() {
                Some(file) => file.metadata()?,
                None if stream.is_pipe() => Metadata { kind: FileKind::Fifo, mode: 0o600, inode: 0, ..device()? },
                None => device()?,
            },
        })
    }
}

pub(super) fn file_type(kind: FileKind) -> u8 {
    match kind {
        FileKind::Fifo => 0,
        FileKind::CharDevice => 2,
        FileKind::Directory => 3,
        FileKind::File => 4,
        FileKind::Symlink => 7,
    }
}

/// A `filestat`. It has no place for a mode or an owner, so they go above the device, at bits 32 and 48.
pub(super) fn encode_metadata(metadata: &Metadata) -> Vec<u8> {
    let format = match metadata.kind {
        FileKind::Fifo => 0o01_0000,
        FileKind::CharDevice => 0o02_0000,
        FileKind::Directory => 0o04_0000,
        FileKind::File => 0o10_0000,
        FileKind::Symlink => 0o12_0000,
    };
    let device = metadata.device | u64::from(format | metadata.mode) << 32 | u64::from(metadata.owner) << 48;
    let head = [device, metadata.inode, file_type(metadata.kind).into(), metadata.links.into(), metadata.size];
    let times = [metadata.accessed, metadata.modified, metadata.changed].map(|time| time.0.max(0).cast_unsigned());
    head.into_iter().chain(times).flat_map(u64::to_le_bytes).collect()
}
