//! Cutting a stream into records.

use std::ops::Range;
use std::rc::Rc;

use tenantbox_command::{Budget, Reader, Result};

use crate::regex::Regex;

/// Up to this size, a record whose end is not in sight is searched again after every read.
const SHORT_RECORD_BYTES: usize = 64 << 10;

/// What `RS` asks for.
pub enum Terminator {
    Byte(u8),
    BlankLines,
    Regex(Rc<Regex>),
}

/// It keeps a buffer of its own, since a regex must see past the end of a record to know that it is the end.
pub struct RecordReader {
    reader: Reader,
    budget: Budget,
    buffer: Vec<u8>,
    used: usize,
    is_at_end: bool,
}

impl RecordReader {
    pub fn new(reader: Reader, budget: &Budget) -> Self {
        Self { reader, budget: budget.clone(), buffer: Vec::new(), used: 0, is_at_end: false }
    }

    /// The next record, and the text that ended it.
    #[inline]
    pub fn next_record(&mut self, terminator: &Terminator) -> Result<Option<(&[u8], &[u8])>> {
        let end = loop {
            let found = match terminator {
                Terminator::Byte(byte) => {
                    memchr::memchr(*byte, &self.buffer[self.used..]).map(|at| self.used + at..self.used + at + 1)
                }
                Terminator::BlankLines => self.find_blank_lines(),
                Terminator::Regex(regex) => {
                    regex.find_nonempty(&self.buffer, self.used)?.filter(|end| self.is_final(end))
                }
            };
            match found {
                Some(end) => break end,
                None if !self.is_at_end => self.read_more()?,
                None if self.used == self.buffer.len() => return Ok(None),
                None => break self.buffer.len()..self.buffer.len(),
            }
        };
        let start = std::mem::replace(&mut self.used, end.end);
        Ok(Some((&self.buffer[start..end.start], &self.buffer[end])))
    }

    /// Whether more input could not make this terminator longer.
    fn is_final(&self, terminator: &Range<usize>) -> bool {
        self.is_at_end || terminator.end < self.buffer.len()
    }

    fn find_blank_lines(&mut self) -> Option<Range<usize>> {
        let skip_newlines = |from: usize| from + self.buffer[from..].iter().take_while(|&&byte| byte == b'\n').count();
        self.used = skip_newlines(self.used);
        let rest = &self.buffer[self.used..];
        let last_newline = || rest.strip_suffix(b"\n").map(<[u8]>::len);
        let start = self.used + memchr::memmem::find(rest, b"\n\n").or_else(last_newline)?;
        Some(start..skip_newlines(start)).filter(|end| self.is_final(end))
    }

    /// Doubles a long record before it is searched again, which keeps the searching linear.
    fn read_more(&mut self) -> Result<()> {
        // One used byte stays, so that `^` matches only at the start of the stream.
        self.buffer.drain(..self.used.saturating_sub(1));
        self.used = self.used.min(1);
        let wanted = if self.buffer.len() < SHORT_RECORD_BYTES { self.buffer.len() + 1 } else { self.buffer.len() * 2 };
        while self.buffer.len() < wanted && !self.is_at_end {
            let available = self.reader.peek()?;
            let count = available.len().min(SHORT_RECORD_BYTES);
            self.budget.grow(&mut self.buffer, count)?;
            self.buffer.extend_from_slice(&available[..count]);
            self.reader.advance(count);
            self.is_at_end = count == 0;
        }
        Ok(())
    }
}
