//! Stepping through text that is bytes, or UTF-8 with stray bytes in it.

/// One step of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    /// ASCII, or any byte when the text is not UTF-8.
    Narrow(u8),
    /// A character of several bytes.
    Wide(char),
    /// A byte that is no part of a valid character.
    Stray(u8),
}

impl Unit {
    #[inline]
    pub(crate) fn first(text: &[u8], utf8: bool) -> Option<Self> {
        let &byte = text.first()?;
        Some(if byte.is_ascii() || !utf8 { Self::Narrow(byte) } else { Self::decoded(bstr::decode_utf8(text).0, byte) })
    }

    #[inline]
    pub(crate) fn last(text: &[u8], utf8: bool) -> Option<Self> {
        let &byte = text.last()?;
        if byte.is_ascii() || !utf8 {
            return Some(Self::Narrow(byte));
        }
        Some(Self::decoded(bstr::decode_last_utf8(text).0, byte))
    }

    fn decoded(character: Option<char>, byte: u8) -> Self {
        character.map_or(Self::Stray(byte), Self::Wide)
    }

    /// The unit that an escape such as `\x{e9}` names.
    pub(crate) fn from_code(code: u32, utf8: bool) -> Option<Self> {
        if code < 0x80 || !utf8 { code.try_into().ok().map(Self::Narrow) } else { char::from_u32(code).map(Self::Wide) }
    }

    pub(crate) fn code(self) -> u32 {
        match self {
            Self::Narrow(byte) | Self::Stray(byte) => byte.into(),
            Self::Wide(character) => character.into(),
        }
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        if let Self::Wide(character) = self { character.len_utf8() } else { 1 }
    }

    pub(crate) fn append_to(self, bytes: &mut Vec<u8>) {
        match self {
            Self::Narrow(byte) | Self::Stray(byte) => bytes.push(byte),
            Self::Wide(character) => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }

    /// The same for all the cases of a letter.
    pub(crate) fn folded(self) -> Self {
        match self {
            Self::Narrow(byte) => Self::Narrow(byte.to_ascii_lowercase()),
            Self::Wide(character) => Self::Wide(lowercase(uppercase(character))),
            Self::Stray(_) => self,
        }
    }
}

pub(crate) fn lowercase(character: char) -> char {
    only(character.to_lowercase()).unwrap_or(character)
}

pub(crate) fn uppercase(character: char) -> char {
    only(character.to_uppercase()).unwrap_or(character)
}

fn only(mut characters: impl ExactSizeIterator<Item = char>) -> Option<char> {
    if characters.len() == 1 { characters.next() } else { None }
}

/// The unread part of a pattern.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub(crate) rest: &'a [u8],
    pub(crate) utf8: bool,
}

impl<'a> Cursor<'a> {
    pub(crate) fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    pub(crate) fn sees(&self, prefix: &str) -> bool {
        self.rest.starts_with(prefix.as_bytes())
    }

    pub(crate) fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    pub(crate) fn next_unit(&mut self) -> Option<Unit> {
        let unit = Unit::first(self.rest, self.utf8)?;
        self.rest = &self.rest[unit.len()..];
        Some(unit)
    }

    /// Takes a short name and the `terminator` after it.
    pub(crate) fn name_until(&mut self, terminator: &str) -> Option<&'a [u8]> {
        const LONGEST_NAME: usize = 64;
        let window = &self.rest[..self.rest.len().min(LONGEST_NAME)];
        let end = window.windows(terminator.len()).position(|candidate| candidate == terminator.as_bytes())?;
        self.rest = &self.rest[end + terminator.len()..];
        Some(&window[..end])
    }

    /// Takes up to `most_digits` digits, if there is one.
    pub(crate) fn number(&mut self, radix: u32, most_digits: usize) -> Option<u32> {
        let digits = self.rest.iter().take(most_digits).map_while(|&byte| char::from(byte).to_digit(radix));
        let (count, value) = digits
            .fold((0, 0u32), |(count, value), digit| (count + 1, value.saturating_mul(radix).saturating_add(digit)));
        self.rest = &self.rest[count..];
        (count > 0).then_some(value)
    }
}
