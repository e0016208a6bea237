//! Many lines held in memory at once.

use memchr::memchr_iter;
use tenantbox_command::{Budget, Reader, Result};

/// Byte strings stored end to end, so that one costs no allocation of its own.
pub struct Lines {
    /// Each string, followed by one byte that ends it.
    bytes: Vec<u8>,
    /// Where each string starts, and where the next would.
    starts: Vec<usize>,
}

impl Default for Lines {
    fn default() -> Self {
        Self { bytes: Vec::new(), starts: vec![0] }
    }
}

impl Lines {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.starts[index]..self.starts[index + 1] - 1]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    pub fn push(&mut self, line: &[u8], budget: &Budget) -> Result<()> {
        self.push_with(budget, |bytes| {
            budget.grow(bytes, line.len() + 1)?;
            bytes.extend_from_slice(line);
            Ok(())
        })
    }

    /// Adds the string that `append` writes.
    #[inline]
    pub fn push_with(&mut self, budget: &Budget, append: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        append(&mut self.bytes)?;
        budget.grow(&mut self.bytes, 1)?;
        budget.grow(&mut self.starts, 1)?;
        self.bytes.push(0);
        self.starts.push(self.bytes.len());
        Ok(())
    }

    /// Adds all the lines that `reader` has left.
    pub fn read(&mut self, reader: &mut Reader, line_end: u8, budget: &Budget) -> Result<()> {
        while let Some(chunk) = reader.chunk()? {
            let offset = self.bytes.len();
            budget.grow(&mut self.bytes, chunk.len())?;
            self.bytes.extend_from_slice(&chunk);
            for end in memchr_iter(line_end, &chunk) {
                budget.poll()?;
                budget.grow(&mut self.starts, 1)?;
                self.starts.push(offset + end + 1);
            }
        }
        if self.starts.last() == Some(&self.bytes.len()) { Ok(()) } else { self.push(b"", budget) }
    }
}
