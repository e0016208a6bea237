//! Sorts byte strings a machine word at a time: first all by their first seven bytes, then each tie by the next seven.
//! Comparisons are then of integers that lie side by side, and the budget is polled between small steps.

use tenantbox_command::{Budget, Result};

use crate::shared::lines::Lines;

const BYTES_PER_WORD: usize = 7;
/// The standard sort cannot be interrupted, so it gets no more entries than take it a few milliseconds.
const LARGEST_STEP: usize = 1 << 17;

#[derive(Clone, Copy)]
pub struct Entry {
    /// Seven bytes of the string, padded with zeros, and then how many it had left, up to eight.
    word: u64,
    pub index: usize,
}

impl Entry {
    pub fn new(index: usize) -> Self {
        Self { word: 0, index }
    }

    fn has_more_words(self) -> bool {
        usize::from(self.word as u8) > BYTES_PER_WORD
    }
}

#[inline]
fn word_of((bytes, left): (u64, usize)) -> u64 {
    bytes & !(u64::MAX >> (8 * left.min(BYTES_PER_WORD))) | left.min(BYTES_PER_WORD + 1) as u64
}

/// Orders `entries` by their strings, and hands each run of several equal ones to `on_tie`.
pub fn sort(
    entries: &mut [Entry],
    strings: &Lines,
    budget: &Budget,
    on_tie: &mut dyn FnMut(&mut [Entry]) -> Result<()>,
) -> Result<()> {
    let mut postponed = Vec::new();
    let mut next = Some((entries, 0));
    while let Some((entries, depth)) = next {
        for step in entries.chunks_mut(LARGEST_STEP) {
            budget.poll()?;
            step.iter_mut().for_each(|entry| entry.word = word_of(strings.word_at(entry.index, depth)));
        }
        sort_by_word(entries, budget)?;
        for tie in entries.chunk_by_mut(|one, other| one.word == other.word).filter(|run| run.len() > 1) {
            if tie[0].has_more_words() {
                budget.grow(&mut postponed, 1)?;
                postponed.push((tie, depth + BYTES_PER_WORD));
            } else {
                on_tie(tie)?;
            }
        }
        next = postponed.pop();
    }
    Ok(())
}

pub fn sort_by_index(entries: &mut [Entry], budget: &Budget) -> Result<()> {
    entries.iter_mut().for_each(|entry| entry.word = entry.index as u64);
    sort_by_word(entries, budget)
}

/// Quicksort down to [`LARGEST_STEP`]. It recurses into the smaller side, so at most as deep as a length has bits.
fn sort_by_word(mut entries: &mut [Entry], budget: &Budget) -> Result<()> {
    while entries.len() > LARGEST_STEP {
        let mut sample: [u64; 31] = std::array::from_fn(|index| entries[entries.len() / 31 * index].word);
        let pivot = *sample.select_nth_unstable(15).1;
        let (below, rest) = partition(entries, budget, |word| word < pivot)?;
        let (_, above) = partition(rest, budget, |word| word == pivot)?;
        let (smaller, larger) = if below.len() < above.len() { (below, above) } else { (above, below) };
        sort_by_word(smaller, budget)?;
        entries = larger;
    }
    entries.sort_unstable_by_key(|entry| entry.word);
    Ok(budget.poll()?)
}

fn partition<'a>(
    entries: &'a mut [Entry],
    budget: &Budget,
    goes_first: impl Fn(u64) -> bool,
) -> Result<(&'a mut [Entry], &'a mut [Entry])> {
    let mut boundary = 0;
    for start in (0..entries.len()).step_by(LARGEST_STEP) {
        budget.poll()?;
        for index in start..entries.len().min(start + LARGEST_STEP) {
            let is_first = goes_first(entries[index].word);
            entries.swap(boundary, index);
            boundary += usize::from(is_first);
        }
    }
    Ok(entries.split_at_mut(boundary))
}
