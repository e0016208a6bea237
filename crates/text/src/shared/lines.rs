//! Many lines held in memory at once.

use tenantbox_command::{Budget, Reader, Result};

use super::marks::Marks;

/// A chunk can be a whole here-document, which is more than a caller with a limit asked for.
const PIECE_BYTES: usize = 64 << 10;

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

    /// A line that was read, with its line end.
    #[inline]
    pub fn get_terminated(&self, index: usize) -> &[u8] {
        &self.bytes[self.starts[index]..self.starts[index + 1]]
    }

    /// The eight bytes from `offset` into a string, the first as the highest, and how many bytes it has from there on.
    /// Those beyond its end are of no meaning.
    #[inline]
    pub fn word_at(&self, index: usize, offset: usize) -> (u64, usize) {
        let start = self.starts[index] + offset;
        let rest = &self.bytes[start..];
        let padded = || std::array::from_fn(|place| rest.get(place).copied().unwrap_or(0));
        (u64::from_be_bytes(rest.first_chunk().copied().unwrap_or_else(padded)), self.starts[index + 1] - 1 - start)
    }

    pub fn byte_count(&self) -> usize {
        self.bytes.len()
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
        while self.read_some(reader, line_end, budget)? {}
        Ok(())
    }

    /// Adds some whole lines, and says whether there may be more.
    pub fn read_some(&mut self, reader: &mut Reader, line_end: u8, budget: &Budget) -> Result<bool> {
        let count = self.len();
        while self.len() == count {
            let piece = reader.peek()?;
            if piece.is_empty() {
                if self.starts[count] < self.bytes.len() {
                    self.append_lines(&[line_end], line_end, budget)?;
                }
                return Ok(false);
            }
            let piece = &piece[..piece.len().min(PIECE_BYTES)];
            let length = memchr::memrchr(line_end, piece).map_or(piece.len(), |last| last + 1);
            self.append_lines(&piece[..length], line_end, budget)?;
            reader.advance(length);
        }
        Ok(true)
    }

    fn append_lines(&mut self, text: &[u8], line_end: u8, budget: &Budget) -> Result<()> {
        budget.poll()?;
        let offset = self.bytes.len();
        budget.grow(&mut self.bytes, text.len())?;
        self.bytes.extend_from_slice(text);
        let mut marks = Marks::new(text, line_end, None);
        while let Some(end) = Some(marks.next_mark()).filter(|&end| end < text.len()) {
            budget.grow(&mut self.starts, 1)?;
            self.starts.push(offset + end + 1);
        }
        Ok(())
    }
}
