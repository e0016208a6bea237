//! Conditions on a position, which match no text.

use crate::class::{WORD_BYTES, WideTest};
use crate::text::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Look {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    /// Perl's `\Z`: the end, or just before a last newline.
    LastLineEnd,
    WordBoundary,
    NotWordBoundary,
    WordStart,
    WordEnd,
    NotAfterWord,
    NotBeforeWord,
}

impl Look {
    pub(super) fn start(multiline: bool) -> Self {
        if multiline { Self::LineStart } else { Self::TextStart }
    }

    pub(super) fn end(multiline: bool) -> Self {
        if multiline { Self::LineEnd } else { Self::TextEnd }
    }

    pub(super) fn is_about_words(self) -> bool {
        !matches!(self, Self::TextStart | Self::TextEnd | Self::LineStart | Self::LineEnd | Self::LastLineEnd)
    }

    #[inline]
    pub(super) fn holds(self, text: &[u8], position: usize, wide_words: WideTest) -> bool {
        let (before, after) = text.split_at(position);
        let word_before = || is_word(Unit::last(before, wide_words.is_some()), wide_words);
        let word_after = || is_word(Unit::first(after, wide_words.is_some()), wide_words);
        match self {
            Self::TextStart => before.is_empty(),
            Self::TextEnd => after.is_empty(),
            Self::LineStart => matches!(before, [] | [.., b'\n']),
            Self::LineEnd => matches!(after, [] | [b'\n', ..]),
            Self::LastLineEnd => matches!(after, [] | [b'\n']),
            Self::WordBoundary => word_before() != word_after(),
            Self::NotWordBoundary => word_before() == word_after(),
            Self::WordStart => !word_before() && word_after(),
            Self::WordEnd => word_before() && !word_after(),
            Self::NotAfterWord => !word_before(),
            Self::NotBeforeWord => !word_after(),
        }
    }
}

#[inline]
fn is_word(unit: Option<Unit>, wide_words: WideTest) -> bool {
    match unit {
        Some(Unit::Narrow(byte)) => WORD_BYTES.contains(byte),
        Some(Unit::Wide(character)) => wide_words.is_some_and(|test| test(character)),
        Some(Unit::Stray(_)) | None => false,
    }
}
