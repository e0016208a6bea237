//! Strings of bytes that are cheap to make and to copy.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use tenantbox_command::{Budget, Stop};

/// Makes a `Text` three words long.
const INLINE_BYTES: usize = 22;

/// Most fields and keys are short enough to need no allocation.
#[derive(Clone)]
pub enum Text {
    Inline { bytes: [u8; INLINE_BYTES], length: u8 },
    Shared(Rc<Vec<u8>>),
}

impl Text {
    pub const EMPTY: Self = Self::Inline { bytes: [0; INLINE_BYTES], length: 0 };

    #[inline]
    pub fn new(text: &[u8]) -> Self {
        if text.len() > INLINE_BYTES {
            return Self::Shared(Rc::new(text.to_vec()));
        }
        let mut bytes = [0; INLINE_BYTES];
        bytes[..text.len()].copy_from_slice(text);
        Self::Inline { bytes, length: text.len() as u8 }
    }

    /// For text whose length the script chose.
    #[inline]
    pub fn within(budget: &Budget, text: &[u8]) -> Result<Self, Stop> {
        budget.reserve(text.len())?;
        Ok(Self::new(text))
    }

    /// Grows in place if nothing else holds the text, so that building a string piece by piece takes linear time.
    pub fn append(&mut self, tail: &[u8], budget: &Budget) -> Result<(), Stop> {
        match self {
            Self::Inline { bytes, length } if usize::from(*length) + tail.len() <= INLINE_BYTES => {
                bytes[usize::from(*length)..][..tail.len()].copy_from_slice(tail);
                *length += tail.len() as u8;
            }
            Self::Shared(shared) if Rc::strong_count(shared) == 1 => {
                let owned = Rc::make_mut(shared);
                budget.grow(owned, tail.len())?;
                owned.extend_from_slice(tail);
            }
            _ => {
                budget.reserve(self.len() + tail.len())?;
                *self = Self::Shared(Rc::new([self, tail].concat()));
            }
        }
        Ok(())
    }
}

impl Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Inline { bytes, length } => &bytes[..usize::from(*length)],
            Self::Shared(shared) => shared,
        }
    }
}

impl From<Vec<u8>> for Text {
    fn from(text: Vec<u8>) -> Self {
        if text.len() > INLINE_BYTES { Self::Shared(Rc::new(text)) } else { Self::new(&text) }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::new(text.as_bytes())
    }
}

impl PartialEq for Text {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Text {}

impl Hash for Text {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self);
    }
}
