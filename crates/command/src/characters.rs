//! Counting UTF-8 characters. Each byte that is no part of a character counts as one.

use tenantbox_budget::{Budget, Stop};

#[inline]
pub fn count(text: &[u8], budget: &Budget) -> Result<usize, Stop> {
    if text.is_ascii() {
        return Ok(text.len());
    }
    text.utf8_chunks().try_fold(0, |count, chunk| {
        budget.poll().map(|()| count + chunk.valid().chars().count() + chunk.invalid().len())
    })
}

/// The length of the character that `text` starts with.
#[inline]
pub fn first_length(text: &[u8]) -> usize {
    match text.first() {
        Some(0x80..) => bstr::decode_utf8(text).0.map_or(1, char::len_utf8),
        first => usize::from(first.is_some()),
    }
}

/// How many bytes the first `count` characters take, or all of them if there are fewer.
#[inline]
pub fn prefix_length(text: &[u8], count: usize, budget: &Budget) -> Result<usize, Stop> {
    let count = count.min(text.len());
    if count == text.len() || text[..count].is_ascii() {
        return Ok(count);
    }
    (0..count).try_fold(0, |offset, _| budget.poll().map(|()| offset + first_length(&text[offset..])))
}

/// What is known of one text, so that a loop over its characters does not count them from the start in each round.
///
/// The text may grow at its end. After any other change it needs a new ruler.
#[derive(Clone, Copy, Default)]
pub struct Ruler {
    end: Mark,
    /// The last place that was asked for.
    recent: Mark,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    bytes: usize,
    characters: usize,
}

impl Ruler {
    /// A shorter text is counted as fast without one.
    pub const WORTHWHILE_BYTES: usize = 128;

    pub fn count(&mut self, text: &[u8], budget: &Budget) -> Result<usize, Stop> {
        let added = match text.get(self.end.bytes..) {
            // A continuation byte may complete a character that was counted in pieces.
            Some([0x80..0xc0, ..]) | None => {
                *self = Self::default();
                text
            }
            Some(added) => added,
        };
        self.end = Mark { bytes: text.len(), characters: self.end.characters + count(added, budget)? };
        Ok(self.end.characters)
    }

    /// Where the character at `index` starts, or the end of the text.
    pub fn offset(&mut self, text: &[u8], index: usize, budget: &Budget) -> Result<usize, Stop> {
        let total = self.count(text, budget)?;
        if total == text.len() || index >= total {
            return Ok(if index < total { index } else { text.len() });
        }
        let Mark { bytes, characters } = self.recent;
        let bytes = match index.checked_sub(characters) {
            Some(ahead) => bytes + prefix_length(&text[bytes..], ahead, budget)?,
            None => (index..characters).try_fold(bytes, |end, _| budget.poll().map(|()| last_start(&text[..end])))?,
        };
        self.recent = Mark { bytes, characters: index };
        Ok(bytes)
    }
}

/// Where the last character of `text` starts.
fn last_start(text: &[u8]) -> usize {
    let is_last = |&start: &usize| first_length(&text[start..]) == text.len() - start;
    (text.len().saturating_sub(4)..text.len()).find(is_last).unwrap_or(0)
}
