//! A place in input that arrives in chunks.

use memchr::{memchr, memchr_iter, memrchr};
use tenantbox_command::{Budget, Bytes};

use crate::exception::Result;

pub trait Chunks {
    /// Never an empty chunk.
    fn next_chunk(&mut self) -> Result<Option<Bytes>>;
}

impl Chunks for Bytes {
    fn next_chunk(&mut self) -> Result<Option<Bytes>> {
        Ok(Some(std::mem::take(self)).filter(|all| !all.is_empty()))
    }
}

pub struct Cursor<C> {
    pub chunks: C,
    pub budget: Budget,
    chunk: Bytes,
    used: usize,
    /// Where the chunk starts. Places within it are counted only for a message.
    start: Position,
}

#[derive(Clone, Copy)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl<C: Chunks> Cursor<C> {
    pub fn new(chunks: C, budget: &Budget) -> Self {
        Self { chunks, budget: budget.clone(), chunk: Bytes::new(), used: 0, start: Position { line: 1, column: 0 } }
    }

    /// What is left of the current chunk.
    #[inline]
    pub fn rest(&self) -> &[u8] {
        &self.chunk[self.used..]
    }

    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.used += count;
    }

    #[inline]
    pub fn peek(&mut self) -> Result<Option<u8>> {
        match self.chunk.get(self.used) {
            Some(&byte) => Ok(Some(byte)),
            None => self.refill(),
        }
    }

    #[cold]
    fn refill(&mut self) -> Result<Option<u8>> {
        if let Some(next) = self.chunks.next_chunk()? {
            (self.start, self.chunk, self.used) = (self.position(), next, 0);
        }
        Ok(self.rest().first().copied())
    }

    /// Moves bytes to `into` until `find_end` finds a byte to stop at. Returns that byte, which is not yet used.
    pub fn gather(&mut self, into: &mut Vec<u8>, find_end: impl Fn(&[u8]) -> Option<usize>) -> Result<Option<u8>> {
        while self.peek()?.is_some() {
            let end = find_end(self.rest());
            let piece = &self.rest()[..end.unwrap_or(self.rest().len())];
            self.budget.grow(into, piece.len())?;
            into.extend_from_slice(piece);
            self.used += piece.len();
            if end.is_some() {
                break;
            }
        }
        Ok(self.rest().first().copied())
    }

    /// Moves past the next `byte`, and says whether there was one.
    pub fn skip_past(&mut self, byte: u8) -> Result<bool> {
        while self.peek()?.is_some() {
            let found = memchr(byte, self.rest());
            self.used = found.map_or(self.chunk.len(), |offset| self.used + offset + 1);
            if found.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Of the last byte used.
    pub fn position(&self) -> Position {
        let used = &self.chunk[..self.used];
        Position {
            line: self.start.line + memchr_iter(b'\n', used).count(),
            column: memrchr(b'\n', used).map_or(self.start.column + used.len(), |newline| used.len() - newline - 1),
        }
    }
}
