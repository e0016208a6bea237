//! Strings. Most keys and many values are short, and those need no allocation.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Stop};

const MOST_INLINE: usize = 14;

/// Valid UTF-8, held as bytes so that reading it needs no check.
#[derive(Clone, PartialEq, Eq)]
pub enum Text {
    /// Any text that fits, padded with zeros.
    Short {
        length: u8,
        bytes: [u8; MOST_INLINE],
    },
    Long(Rc<Vec<u8>>),
}

impl Text {
    /// From bytes that are known to be UTF-8.
    #[inline]
    pub fn new(utf8: &[u8]) -> Self {
        if utf8.len() > MOST_INLINE {
            return Self::Long(Rc::new(utf8.to_vec()));
        }
        let mut bytes = [0; MOST_INLINE];
        bytes[..utf8.len()].copy_from_slice(utf8);
        Self::Short { length: utf8.len() as u8, bytes }
    }

    /// From bytes that are known to be UTF-8.
    pub fn from_vec(utf8: Vec<u8>) -> Self {
        if utf8.len() > MOST_INLINE { Self::Long(Rc::new(utf8)) } else { Self::new(&utf8) }
    }

    /// Replaces what is not UTF-8.
    #[inline]
    pub fn lossy(bytes: &[u8]) -> Self {
        if bytes.is_ascii() {
            return Self::new(bytes);
        }
        match String::from_utf8_lossy(bytes) {
            Cow::Borrowed(valid) => valid.into(),
            Cow::Owned(mended) => mended.into(),
        }
    }

    /// Like `lossy` on the first `length` bytes. With more after them, a short text is copied in one piece.
    #[inline(always)]
    pub fn from_start_of(bytes: &[u8], length: usize) -> Self {
        const HIGH_BITS: u128 = u128::from_ne_bytes([0x80; 16]);
        if let Some(piece) = bytes.first_chunk().filter(|_| length <= MOST_INLINE) {
            let text = u128::from_le_bytes(*piece) & !(u128::MAX << (8 * length));
            let [bytes @ .., _, _] = text.to_le_bytes();
            if text & HIGH_BITS == 0 {
                return Self::Short { length: length as u8, bytes };
            }
        }
        Self::lossy(&bytes[..length])
    }

    /// Like `lossy`, for input of any size.
    pub fn decode(bytes: &[u8], budget: &Budget) -> Result<Self, Stop> {
        budget.reserve(bytes.len())?;
        if bytes.is_ascii() || bytes.is_utf8() {
            return Ok(Self::new(bytes));
        }
        let mut mended = Vec::new();
        for piece in <[u8]>::utf8_chunks(bytes) {
            budget.poll()?;
            let mark = if piece.invalid().is_empty() { "" } else { "\u{fffd}" };
            budget.grow(&mut mended, piece.valid().len() + mark.len())?;
            mended.extend_from_slice(piece.valid().as_bytes());
            mended.extend_from_slice(mark.as_bytes());
        }
        Ok(Self::from_vec(mended))
    }

    /// Takes time in proportion to the length.
    pub fn as_str(&self) -> &str {
        str::from_utf8(self).unwrap_or_default()
    }

    /// In place, unless the text is shared.
    pub fn append(&mut self, utf8: &[u8], budget: &Budget) -> Result<(), Stop> {
        match self {
            Self::Short { length, bytes } if usize::from(*length) + utf8.len() <= MOST_INLINE => {
                bytes[usize::from(*length)..][..utf8.len()].copy_from_slice(utf8);
                *length += utf8.len() as u8;
            }
            Self::Long(shared) if Rc::strong_count(shared) == 1 => {
                let bytes = Rc::make_mut(shared);
                budget.grow(bytes, utf8.len())?;
                bytes.extend_from_slice(utf8);
            }
            _ => {
                budget.reserve(self.len() + utf8.len())?;
                *self = Self::from_vec([self, utf8].concat());
            }
        }
        Ok(())
    }

    /// The characters from `start` up to `end`.
    pub fn characters(&self, start: usize, end: usize) -> Self {
        let offset = |bytes: &[u8], count| {
            let mut starts = bytes.iter().enumerate().filter(|(_, byte)| starts_character(**byte));
            starts.nth(count).map_or(bytes.len(), |(offset, _)| offset)
        };
        let rest = &self[offset(self, start)..];
        Self::new(&rest[..offset(rest, end.saturating_sub(start))])
    }

    pub fn count_characters(utf8: &[u8]) -> usize {
        utf8.iter().filter(|byte| starts_character(**byte)).count()
    }
}

fn starts_character(byte: u8) -> bool {
    byte & 0xc0 != 0x80
}

impl Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Short { length, bytes } => &bytes[..usize::from(*length)],
            Self::Long(bytes) => bytes,
        }
    }
}

impl Default for Text {
    fn default() -> Self {
        Self::new(b"")
    }
}

impl Ord for Text {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let as_integer = |length: u8, bytes: &[u8; MOST_INLINE]| {
            let mut padded = [length; 16];
            padded[..MOST_INLINE].copy_from_slice(bytes);
            u128::from_be_bytes(padded)
        };
        match (self, other) {
            (Self::Short { length, bytes }, Self::Short { length: other_length, bytes: other_bytes }) => {
                as_integer(*length, bytes).cmp(&as_integer(*other_length, other_bytes))
            }
            _ => self[..].cmp(&other[..]),
        }
    }
}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(self);
    }
}

impl From<&str> for Text {
    #[inline]
    fn from(text: &str) -> Self {
        Self::new(text.as_bytes())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::from_vec(text.into_bytes())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
