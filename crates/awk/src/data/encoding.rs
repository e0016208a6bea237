//! Counting and changing characters, in either kind of locale.

use std::rc::{Rc, Weak};

use bstr::ByteSlice;
use tenantbox_command::characters::{self, Ruler};
use tenantbox_command::{Budget, Stop};

use super::Text;

/// Most records are shorter, and are never looked at again.
const LONG_TEXT: usize = 1024;
const MOST_RULERS: usize = 4;

/// In UTF-8, each byte that is no part of a character counts as one.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Bytes,
    Utf8,
}

impl Encoding {
    #[inline]
    pub fn count(self, text: &[u8], budget: &Budget) -> Result<usize, Stop> {
        if self == Self::Bytes { Ok(text.len()) } else { characters::count(text, budget) }
    }

    /// How many bytes the first `count` characters take, or all of them if there are fewer.
    #[inline]
    pub fn prefix_length(self, text: &[u8], count: usize, budget: &Budget) -> Result<usize, Stop> {
        if self == Self::Bytes { Ok(count.min(text.len())) } else { characters::prefix_length(text, count, budget) }
    }

    #[inline]
    pub fn first_length(self, text: &[u8]) -> usize {
        if self == Self::Bytes { text.len().min(1) } else { characters::first_length(text) }
    }

    /// Appends `text` in upper or lower case. As in C, a letter changes only if its counterpart is one character.
    pub fn change_case(self, text: &[u8], to_upper: bool, out: &mut Vec<u8>, budget: &Budget) -> Result<(), Stop> {
        budget.grow(out, text.len())?;
        if self == Self::Bytes || text.is_ascii() {
            let change = |byte: &u8| if to_upper { byte.to_ascii_uppercase() } else { byte.to_ascii_lowercase() };
            out.extend(text.iter().map(change));
            return Ok(());
        }
        for (start, end, letter) in text.char_indices() {
            budget.poll()?;
            match if to_upper { only(letter.to_uppercase()) } else { only(letter.to_lowercase()) } {
                Some(changed) if changed != letter => out.extend(changed.encode_utf8(&mut [0; 4]).as_bytes()),
                _ => out.extend_from_slice(&text[start..end]),
            }
        }
        Ok(())
    }
}

fn only(mut letters: impl ExactSizeIterator<Item = char>) -> Option<char> {
    letters.next().filter(|_| letters.len() == 0)
}

/// For the long strings last measured, so that a loop with `length` and `substr` over one takes linear time.
///
/// A string that has a weak reference is never changed where it is, so its ruler stays right.
#[derive(Default)]
pub struct Rulers(Vec<(Weak<Vec<u8>>, Ruler)>);

impl Rulers {
    /// `None` if the text needs none.
    #[inline]
    pub fn get(&mut self, text: &Text, encoding: Encoding) -> Option<&mut Ruler> {
        match text {
            Text::Shared(long) if long.len() >= LONG_TEXT && encoding == Encoding::Utf8 => self.find_or_add(long),
            _ => None,
        }
    }

    fn find_or_add(&mut self, text: &Rc<Vec<u8>>) -> Option<&mut Ruler> {
        let known = self.0.iter().position(|(measured, _)| measured.as_ptr() == Rc::as_ptr(text));
        if known.is_none() {
            self.0.truncate(MOST_RULERS - 1);
            self.0.insert(0, (Rc::downgrade(text), Ruler::default()));
        }
        self.0.get_mut(known.unwrap_or(0)).map(|(_, ruler)| ruler)
    }
}
