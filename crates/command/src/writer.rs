use std::{fmt, io};

use bytes::Bytes;
use tenantbox_budget::Budget;

use crate::{Error, Result, Stream};

const BUFFER_BYTES: usize = 32 << 10;

/// Buffers writes to a stream, polling the budget as it goes. `write!` works on it.
///
/// It does not flush when dropped, where a failure would go unseen. A command's stdout is flushed for it.
pub struct Writer {
    stream: Stream,
    budget: Budget,
    buffer: Vec<u8>,
}

impl Writer {
    pub fn new(stream: Stream, budget: &Budget) -> Self {
        Self { stream, budget: budget.clone(), buffer: Vec::new() }
    }

    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    #[inline]
    pub fn write(&mut self, data: &[u8]) -> Result<()> {
        if self.buffer.len() + data.len() > BUFFER_BYTES {
            return self.write_past_buffer(data);
        }
        self.buffer.extend_from_slice(data);
        Ok(())
    }

    #[cold]
    fn write_past_buffer(&mut self, data: &[u8]) -> Result<()> {
        self.flush()?;
        if data.len() >= BUFFER_BYTES {
            self.stream.write(data)?;
        } else {
            self.buffer.extend_from_slice(data);
        }
        Ok(self.budget.poll()?)
    }

    #[inline]
    pub fn write_byte(&mut self, byte: u8) -> Result<()> {
        self.write(&[byte])
    }

    /// Writes `data` and a newline.
    #[inline]
    pub fn write_line(&mut self, data: &[u8]) -> Result<()> {
        self.write(data)?;
        self.write_byte(b'\n')
    }

    /// Writes `byte` `count` times, in constant memory.
    pub fn write_repeated(&mut self, byte: u8, mut count: usize) -> Result<()> {
        let run = [byte; 256];
        while count > 0 {
            let piece = count.min(run.len());
            self.write(&run[..piece])?;
            count -= piece;
        }
        Ok(())
    }

    /// Passes a chunk on at once, without a copy.
    pub fn write_chunk(&mut self, chunk: Bytes) -> Result<()> {
        self.flush()?;
        self.stream.write_chunk(chunk)?;
        Ok(self.budget.poll()?)
    }

    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) -> Result<()> {
        io::Write::write_fmt(self, arguments).map_err(Error::from)
    }

    pub fn flush(&mut self) -> Result<()> {
        let outcome = self.stream.write(&self.buffer);
        self.buffer.clear();
        outcome
    }
}

impl io::Write for Writer {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        Writer::write(self, data)?;
        Ok(data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(Writer::flush(self)?)
    }
}
