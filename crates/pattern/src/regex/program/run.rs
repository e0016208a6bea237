//! The repetition of a single character, which needs no fork for each time round.

use crate::class::{ByteSet, Class};
use crate::regex::tree::Repetition;

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const FIRST_WIDE_BYTE: u8 = 0x80;

pub(in crate::regex) struct Run {
    pub(in crate::regex) class: Class,
    pub(in crate::regex) repetition: Repetition,
    /// Whether taking fewer characters can ever help.
    pub(in crate::regex) gives_back: bool,
    pub(in crate::regex) memo: Option<usize>,
    /// All of ASCII that a class such as `.` or `[^"]` lacks, if that is no more than two bytes.
    stops: Option<[u8; 2]>,
}

impl Run {
    pub(super) fn new(class: Class, repetition: Repetition, memo: Option<usize>) -> Self {
        let mut others = ByteSet::ASCII.without(class.narrow).iter();
        let stops = [others.next(), others.next()].map(|byte| byte.unwrap_or(FIRST_WIDE_BYTE));
        let stops = others.next().is_none().then_some(stops);
        Self { class, repetition, gives_back: repetition.min != repetition.max, memo, stops }
    }

    /// How many of the first `most` bytes of `text` are members. It may stop short at a byte beyond ASCII.
    #[inline(always)]
    pub(in crate::regex) fn narrow_span(&self, text: &[u8], most: usize) -> usize {
        let text = &text[..text.len().min(most)];
        let Some(stops) = self.stops else { return self.class.narrow.span(text) };
        let (words, rest) = text.as_chunks();
        for (index, word) in words.iter().enumerate() {
            let word = u64::from_le_bytes(*word);
            let differences = stops.map(|stop| word ^ (ONES * u64::from(stop)));
            let [first, second] = differences.map(|difference| difference.wrapping_sub(ONES) & !difference);
            // The lowest bit that is set here is in the first byte that is a stop, or is not ASCII.
            let found = (word | first | second) & (ONES << 7);
            if found != 0 {
                return index * 8 + found.trailing_zeros() as usize / 8;
            }
        }
        words.len() * 8 + self.class.narrow.span(rest)
    }
}
