use std::io;

use bytes::{Buf, Bytes};
use memchr::{memchr, memrchr};
use tenantbox_budget::Budget;

use crate::{Result, Stream};

/// Reads a stream by chunks or by lines, polling the budget as it goes, and copying only a line that spans chunks.
///
/// When it is dropped, a file's offset moves back to the first byte that was not used.
pub struct Reader {
    stream: Stream,
    budget: Budget,
    buffer: Bytes,
    /// How much of `buffer` has been handed out.
    used: usize,
    spanning_line: Vec<u8>,
}

impl Reader {
    pub fn new(stream: Stream, budget: &Budget) -> Self {
        Self { stream, budget: budget.clone(), buffer: Bytes::new(), used: 0, spanning_line: Vec::new() }
    }

    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// What comes next, without using it up. Empty only at the end.
    #[inline]
    pub fn peek(&mut self) -> Result<&[u8]> {
        if self.used == self.buffer.len() {
            self.refill()?;
        }
        Ok(&self.buffer[self.used..])
    }

    /// Uses up `count` of the bytes that `peek` showed.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.used = (self.used + count).min(self.buffer.len());
    }

    /// What has been read from the stream and not yet used. If it is empty, the next read may wait.
    pub fn buffered(&self) -> &[u8] {
        &self.buffer[self.used..]
    }

    fn refill(&mut self) -> Result<()> {
        self.budget.poll()?;
        self.buffer = self.stream.read()?;
        self.used = 0;
        Ok(())
    }

    fn take_buffer(&mut self) -> Bytes {
        let mut rest = std::mem::take(&mut self.buffer);
        rest.advance(std::mem::take(&mut self.used));
        rest
    }

    /// The next piece, of any size but never empty.
    pub fn chunk(&mut self) -> Result<Option<Bytes>> {
        Ok((!self.peek()?.is_empty()).then(|| self.take_buffer()))
    }

    /// The next line with its `delimiter`, which only the last line can lack.
    #[inline]
    pub fn line(&mut self, delimiter: u8) -> Result<Option<&[u8]>> {
        self.budget.poll()?;
        if let Some(end) = memchr(delimiter, self.peek()?) {
            let start = self.used;
            self.used += end + 1;
            return Ok(Some(&self.buffer[start..self.used]));
        }
        self.gather_line(delimiter)?;
        Ok((!self.spanning_line.is_empty()).then_some(&self.spanning_line))
    }

    /// As many whole lines as are at hand, for searching many at once. Only the last can lack its `delimiter`.
    pub fn lines(&mut self, delimiter: u8) -> Result<Option<Bytes>> {
        if let Some(end) = memrchr(delimiter, self.peek()?) {
            let start = self.used;
            self.used += end + 1;
            return Ok(Some(self.buffer.slice(start..self.used)));
        }
        self.gather_line(delimiter)?;
        Ok((!self.spanning_line.is_empty()).then(|| std::mem::take(&mut self.spanning_line).into()))
    }

    fn gather_line(&mut self, delimiter: u8) -> Result<()> {
        self.spanning_line.clear();
        while self.used < self.buffer.len() {
            let rest = &self.buffer[self.used..];
            let end = memchr(delimiter, rest);
            let piece = end.map_or(rest, |end| &rest[..=end]);
            self.budget.grow(&mut self.spanning_line, piece.len())?;
            self.spanning_line.extend_from_slice(piece);
            self.used += piece.len();
            if end.is_some() {
                break;
            }
            self.refill()?;
        }
        Ok(())
    }

    /// All that is left, within the call's memory.
    pub fn read_to_end(&mut self) -> Result<Bytes> {
        let Some(first) = self.chunk()? else { return Ok(Bytes::new()) };
        let Some(second) = self.chunk()? else { return Ok(first) };
        let size = self.stream.file().and_then(|file| file.metadata().ok()).map_or(0, |metadata| metadata.size);
        let mut all = Vec::new();
        self.budget.grow(&mut all, (size as usize).max(first.len()))?;
        all.extend_from_slice(&first);
        let mut next = Some(second);
        while let Some(chunk) = next {
            self.budget.grow(&mut all, chunk.len())?;
            all.extend_from_slice(&chunk);
            next = self.chunk()?;
        }
        Ok(all.into())
    }

    /// Leaves what was not used for the stream's next reader, even in a pipe.
    pub fn give_back(&mut self) {
        let rest = self.take_buffer();
        self.stream.unread(rest);
    }

    /// Moves to another place in a file.
    pub fn seek(&mut self, to: io::SeekFrom) -> Result<u64> {
        let stream = self.stream.clone();
        let file = stream.file().ok_or(tenantbox_fs::Errno::IllegalSeek)?;
        stream.unread(self.take_buffer());
        Ok(file.seek(to)?)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // What a GNU tool has read from a pipe is gone, and scripts can tell.
        if self.stream.file().is_some() {
            self.give_back();
        }
    }
}

impl io::Read for Reader {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.budget.poll().map_err(crate::Error::from)?;
        let count = self.peek()?.read(into)?;
        self.advance(count);
        Ok(count)
    }
}

impl io::BufRead for Reader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.peek()?)
    }

    fn consume(&mut self, count: usize) {
        self.advance(count);
    }
}

impl io::Seek for Reader {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        Ok(Reader::seek(self, to)?)
    }
}
