//! Counting and changing characters, in either kind of locale.

use bstr::ByteSlice;

/// In UTF-8, each byte that is no part of a character counts as one.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Bytes,
    Utf8,
}

impl Encoding {
    #[inline]
    pub fn count(self, text: &[u8]) -> usize {
        if self == Self::Bytes || text.is_ascii() {
            return text.len();
        }
        <[u8]>::utf8_chunks(text).map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum()
    }

    /// How many bytes the first `count` characters take, or all of them if there are fewer.
    #[inline]
    pub fn prefix_length(self, text: &[u8], count: usize) -> usize {
        let count = count.min(text.len());
        if self == Self::Bytes || count == text.len() || text[..count].is_ascii() {
            return count;
        }
        (0..count).fold(0, |offset, _| {
            offset + bstr::decode_utf8(&text[offset..]).0.map_or(usize::from(offset < text.len()), char::len_utf8)
        })
    }

    /// Appends `text` in upper or lower case. As in C, a letter changes only if its counterpart is one character.
    pub fn change_case(self, text: &[u8], to_upper: bool, out: &mut Vec<u8>) {
        if self == Self::Bytes || text.is_ascii() {
            let change = |byte: &u8| if to_upper { byte.to_ascii_uppercase() } else { byte.to_ascii_lowercase() };
            return out.extend(text.iter().map(change));
        }
        for (start, end, letter) in text.char_indices() {
            match if to_upper { only(letter.to_uppercase()) } else { only(letter.to_lowercase()) } {
                Some(changed) if changed != letter => out.extend(changed.encode_utf8(&mut [0; 4]).as_bytes()),
                _ => out.extend_from_slice(&text[start..end]),
            }
        }
    }
}

fn only(mut letters: impl ExactSizeIterator<Item = char>) -> Option<char> {
    letters.next().filter(|_| letters.len() == 0)
}
