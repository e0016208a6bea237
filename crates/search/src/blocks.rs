//! Reads an input as blocks of whole lines, and notices when it is binary.

use std::io::SeekFrom;

use memchr::{memchr, memrchr};
use tenantbox_command::{Budget, Bytes, Reader, Result, Stream};

pub(crate) struct Blocks<'a> {
    reader: &'a mut Reader,
    terminator: u8,
    detects_binary: bool,
    budget: &'a Budget,
    /// The start of a line that the last chunk left unfinished.
    partial: Vec<u8>,
    /// What is left of the last chunk.
    chunk: Bytes,
    bytes_read: u64,
    /// The offset of the first NUL byte read, which may be ahead of the last block.
    pub(crate) first_nul: Option<u64>,
}

impl<'a> Blocks<'a> {
    /// With `detects_binary`, each NUL becomes a newline, since a binary file may have none for a long way.
    pub(crate) fn new(reader: &'a mut Reader, terminator: u8, detects_binary: bool, budget: &'a Budget) -> Self {
        let (partial, chunk) = (Vec::new(), Bytes::new());
        Self { reader, terminator, detects_binary, budget, partial, chunk, bytes_read: 0, first_nul: None }
    }

    pub(crate) fn next(&mut self) -> Result<Option<Bytes>> {
        loop {
            if self.chunk.is_empty() && !self.refill()? {
                return Ok((!self.partial.is_empty()).then(|| std::mem::take(&mut self.partial).into()));
            }
            if self.partial.is_empty()
                && let Some(last) = memrchr(self.terminator, &self.chunk)
            {
                return Ok(Some(self.take(last + 1)));
            }
            let end = memchr(self.terminator, &self.chunk);
            let piece = self.take(end.map_or(self.chunk.len(), |end| end + 1));
            self.keep(&piece)?;
            if end.is_some() {
                return Ok(Some(std::mem::take(&mut self.partial).into()));
            }
        }
    }

    /// All that is left, as one block.
    pub(crate) fn rest(&mut self) -> Result<Option<Bytes>> {
        while !self.chunk.is_empty() || self.refill()? {
            let chunk = std::mem::take(&mut self.chunk);
            self.keep(&chunk)?;
        }
        self.next()
    }

    fn keep(&mut self, piece: &[u8]) -> Result<()> {
        self.budget.grow(&mut self.partial, piece.len())?;
        self.partial.extend_from_slice(piece);
        Ok(())
    }

    fn take(&mut self, length: usize) -> Bytes {
        if length == self.chunk.len() { std::mem::take(&mut self.chunk) } else { self.chunk.split_to(length) }
    }

    fn refill(&mut self) -> Result<bool> {
        let Some(mut chunk) = self.reader.chunk()? else { return Ok(false) };
        if self.detects_binary
            && let Some(nul) = memchr(0, &chunk)
        {
            self.first_nul.get_or_insert(self.bytes_read + nul as u64);
            self.budget.reserve(chunk.len())?;
            chunk = chunk.iter().map(|&byte| if byte == 0 { b'\n' } else { byte }).collect::<Vec<_>>().into();
        }
        self.bytes_read += chunk.len() as u64;
        self.chunk = chunk;
        Ok(true)
    }

    /// Leaves a file's offset this far from where reading began. A pipe cannot go back.
    pub(crate) fn rewind_to(self, offset: u64) {
        _ = self.reader.seek(SeekFrom::Current(offset as i64 - self.bytes_read as i64));
    }
}

/// A search of the file that its own output goes to would never end.
pub(crate) fn is_same_file(input: &Stream, output: &Stream) -> bool {
    let metadata = |stream: &Stream| stream.file()?.metadata().ok();
    metadata(output).is_some_and(|output| metadata(input).is_some_and(|input| input.is_same_file(&output)))
}
