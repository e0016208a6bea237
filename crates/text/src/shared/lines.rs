//! Many lines held in memory at once.

use tenantbox_command::{Budget, Reader, Result};

/// Byte strings stored end to end, so that one costs no allocation of its own.
#[derive(Default)]
pub struct Lines {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Lines {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.bytes[start..self.ends[index]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    pub fn push(&mut self, line: &[u8], budget: &Budget) -> Result<()> {
        budget.grow(&mut self.bytes, line.len())?;
        budget.grow(&mut self.ends, 1)?;
        self.bytes.extend_from_slice(line);
        self.ends.push(self.bytes.len());
        Ok(())
    }

    /// Adds all the lines that `reader` has left, without their `line_end`.
    pub fn read(&mut self, reader: &mut Reader, line_end: u8, budget: &Budget) -> Result<()> {
        while let Some(line) = super::input::next_line(reader, line_end)? {
            self.push(line, budget)?;
        }
        Ok(())
    }
}
