//! The script's open files and pipes.

use std::io::SeekFrom;

use serde::Deserialize;
use tenantbox_command::fs::Metadata;
use tenantbox_command::{Bytes, Errno, Error, OpenOptions, Reader, Stream};

use crate::reply::Failure;
use crate::system::System;

const FIRST_OWN: i32 = 3;
/// As `ulimit -n` usually has it.
const MOST_OPEN: i32 = 1024;

type Result<T> = std::result::Result<T, Failure>;

#[derive(Deserialize)]
pub struct Open {
    path: String,
    read: bool,
    write: bool,
    append: bool,
    create: bool,
    exclusive: bool,
    truncate: bool,
    mode: u32,
}

impl System {
    pub fn stream(&self, fd: i32) -> Result<Stream> {
        Ok(self.process.borrow().descriptors.get(fd).cloned().ok_or(Errno::BadDescriptor)?)
    }

    fn number(&self, stream: Stream) -> Result<i32> {
        let descriptors = &mut self.process.borrow_mut().descriptors;
        let mut candidates = self.lowest_free.get().max(FIRST_OWN)..MOST_OPEN;
        let fd = candidates.find(|&fd| descriptors.get(fd).is_none()).ok_or(Failure::code("EMFILE"))?;
        self.lowest_free.set(fd + 1);
        descriptors.set(fd, Some(stream));
        Ok(fd)
    }

    pub fn open(&self, request: &Open) -> Result<i32> {
        let &Open { ref path, read, write, append, create, exclusive, truncate, mode } = request;
        let options = OpenOptions { read, write, append, create, exclusive, truncate, mode, ..OpenOptions::READ };
        let stream = self.process.borrow().open(path.as_bytes(), options)?;
        self.number(stream)
    }

    pub fn pipe(&self) -> Result<[i32; 2]> {
        let (reader, writer) = Stream::pipe(&self.budget);
        let reader = self.number(reader)?;
        Ok([reader, self.number(writer).inspect_err(|_| _ = self.close(reader))?])
    }

    pub fn close(&self, fd: i32) -> Result<Stream> {
        self.lowest_free.update(|lowest| lowest.min(fd));
        Ok(self.process.borrow_mut().descriptors.set(fd, None).ok_or(Errno::BadDescriptor)?)
    }

    /// Fills `length` from a file. From a pipe it takes what is there, and waits only for the first byte.
    pub fn read(&self, fd: i32, length: usize, position: Option<u64>) -> Result<Bytes> {
        let stream = self.stream(fd)?;
        at_position(&stream, position, || {
            let mut data = Vec::new();
            while data.len() < length {
                self.budget.poll()?;
                let mut chunk = stream.read()?;
                stream.unread(chunk.split_off(chunk.len().min(length - data.len())));
                if stream.file().is_none() {
                    return Ok(chunk);
                } else if chunk.is_empty() {
                    break;
                }
                self.budget.grow(&mut data, chunk.len())?;
                data.extend_from_slice(&chunk);
            }
            Ok(data.into())
        })
    }

    pub fn read_to_end(&self, fd: i32) -> Result<Bytes> {
        Ok(Reader::new(self.stream(fd)?, &self.budget).read_to_end()?)
    }

    /// Once nobody reads stdout or stderr, the script ends. It may catch the same of a child's stdin.
    pub fn write(&self, fd: i32, data: Bytes, position: Option<u64>) -> Result<()> {
        let stream = self.stream(fd)?;
        at_position(&stream, position, || match stream.write(&data) {
            Err(Error::BrokenPipe) if fd >= FIRST_OWN => Err(Failure::code("EPIPE")),
            outcome => Ok(outcome?),
        })
    }

    pub fn truncate(&self, fd: i32, size: u64) -> Result<()> {
        Ok(self.stream(fd)?.file().ok_or(Errno::Invalid)?.set_len(size)?)
    }

    pub fn copy(&self, from: i32, to: i32) -> Result<()> {
        match (self.stream(from)?.file(), self.stream(to)?.file()) {
            (Some(source), Some(target)) => Ok(target.copy_from(source)?),
            _ => self.write(to, self.read_to_end(from)?, None),
        }
    }

    pub fn fstat(&self, fd: i32) -> Result<Metadata> {
        match self.stream(fd)?.file() {
            Some(file) => Ok(file.metadata()?),
            None => Ok(self.process.borrow().stat(format!("/dev/fd/{fd}").as_bytes())?),
        }
    }
}

/// As `pread` and `pwrite` do: with a position, the file's own offset stays where it was.
fn at_position<T>(stream: &Stream, position: Option<u64>, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let Some(position) = position else { return work() };
    let file = stream.file().ok_or(Errno::IllegalSeek)?;
    let offset = file.seek(SeekFrom::Current(0))?;
    file.seek(SeekFrom::Start(position))?;
    let outcome = work();
    file.seek(SeekFrom::Start(offset))?;
    outcome
}
