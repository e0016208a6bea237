//! Sorting takes several times the memory of the lines themselves, so a large input is sorted in batches. Each is set
//! aside as plain text, and all are merged at the end.

use tenantbox_command::{Budget, Reader, Result, Stream, Writer};

use super::merge::{self, Source};
use super::{DROPPED, Sort};
use crate::shared::lines::Lines;

/// What a line takes besides its text while it is sorted: its start, its entry and a short key.
const BYTES_PER_LINE: usize = 40;
const SMALLEST_BATCH: usize = 256 << 10;
const LARGEST_BATCH: usize = 16 << 20;
/// A batch is kept in pieces of this size, each of which is freed once it has been merged.
const PIECE_BYTES: usize = 64 << 10;

pub struct Batches<'a> {
    sort: &'a Sort,
    budget: &'a Budget,
    sorted: Vec<Source<'a>>,
    current: Lines,
    /// How much memory the current batch may take.
    size: usize,
}

/// Keys and spare capacity can make a batch take four times its size, and its sorted copy once more.
fn batch_size(budget: &Budget) -> usize {
    (budget.memory_left() / 8).clamp(SMALLEST_BATCH, LARGEST_BATCH)
}

impl<'a> Batches<'a> {
    pub fn new(sort: &'a Sort, budget: &'a Budget) -> Self {
        Self { sort, budget, sorted: Vec::new(), current: Lines::default(), size: batch_size(budget) }
    }

    pub fn read(&mut self, reader: &mut Reader) -> Result<()> {
        loop {
            if self.current.byte_count() + self.current.len() * BYTES_PER_LINE > self.size {
                self.set_aside()?;
            }
            if !self.current.read_some(reader, self.sort.line_end, self.budget)? {
                return Ok(());
            }
        }
    }

    fn set_aside(&mut self) -> Result<()> {
        let (reading_end, writing_end) = Stream::capture(self.budget);
        let lines = std::mem::take(&mut self.current);
        let mut piece = Vec::new();
        for entry in self.sort.arrange(&lines, self.budget)?.iter().filter(|entry| entry.index != DROPPED) {
            let line = lines.get_terminated(entry.index);
            if piece.len() + line.len() > PIECE_BYTES {
                self.budget.poll()?;
                self.budget.reserve(line.len())?;
                writing_end.write_chunk(piece.as_slice().to_vec().into())?;
                piece.clear();
            }
            piece.extend_from_slice(line);
        }
        writing_end.write_chunk(piece.into())?;
        drop(lines);
        self.sorted.push(Source::new(b"-", Reader::new(reading_end, self.budget)));
        self.size = batch_size(self.budget);
        Ok(())
    }

    /// Calls `open_output` only once the sorting is done, since that may empty an input.
    pub fn write<'o>(mut self, open_output: impl FnOnce() -> Result<&'o mut Writer>) -> Result<()> {
        if !self.sorted.is_empty() {
            self.set_aside()?;
            return merge::write_merged(self.sorted, self.sort, open_output()?, self.budget);
        }
        let entries = self.sort.arrange(&self.current, self.budget)?;
        let out = open_output()?;
        let mut kept = entries.iter().filter(|entry| entry.index != DROPPED);
        kept.try_for_each(|entry| out.write(self.current.get_terminated(entry.index)))
    }
}
