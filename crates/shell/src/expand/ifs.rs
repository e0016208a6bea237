use hashbrown::HashSet;
use tenantbox_command::characters::first_length;

use crate::name::known;
use crate::shell::Shell;
use crate::text::{character_length, characters};

/// The characters that separate fields.
pub(crate) struct Ifs<'a> {
    text: &'a [u8],
    /// A bit for each byte in `text`.
    bytes: [u64; 4],
    /// All of them, if some separator is several bytes long.
    wide: Option<HashSet<&'a [u8]>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Separator {
    /// A run of these is one separator, and at either end it is none.
    Blank,
    /// Each of these ends a field, even an empty one.
    Other,
}

impl Shell {
    #[inline]
    pub(crate) fn ifs(&self) -> Ifs<'_> {
        let text = self.variables.text(&known::IFS).unwrap_or(b" \t\n");
        let mut bytes = [0; 4];
        text.iter().for_each(|&byte| bytes[usize::from(byte / 64)] |= 1 << (byte % 64));
        let is_wide = bytes[2] | bytes[3] != 0 && self.is_utf8();
        Ifs { text, bytes, wide: is_wide.then(|| self.distinct_characters(text)) }
    }

    /// A stop cuts it short, and ends the call at its next poll.
    #[cold]
    fn distinct_characters<'a>(&self, text: &'a [u8]) -> HashSet<&'a [u8]> {
        characters(text, true).take_while(|_| self.budget.poll().is_ok()).collect()
    }
}

impl<'a> Ifs<'a> {
    /// What `"$*"` joins with.
    pub(crate) fn joiner(&self) -> &'a [u8] {
        &self.text[..character_length(self.text, self.wide.is_some())]
    }

    #[inline]
    pub(crate) fn has_byte(&self, byte: u8) -> bool {
        self.bytes[usize::from(byte / 64)] & (1 << (byte % 64)) != 0
    }

    /// The separator that `text` starts with, and its length.
    #[inline]
    pub(crate) fn at(&self, text: &[u8]) -> Option<(Separator, usize)> {
        match *text.first()? {
            byte if !self.has_byte(byte) => None,
            0x80.. if let Some(wide) = &self.wide => {
                let length = first_length(text);
                wide.contains(&text[..length]).then_some((Separator::Other, length))
            }
            b' ' | b'\t'..=b'\r' => Some((Separator::Blank, 1)),
            _ => Some((Separator::Other, 1)),
        }
    }

    /// The first separator in `text`: where it is, its kind and its length.
    #[inline]
    pub(crate) fn find(&self, text: &[u8]) -> Option<(usize, Separator, usize)> {
        let mut candidates = (0..text.len()).filter(|&start| self.has_byte(text[start]));
        candidates.find_map(|start| self.at(&text[start..]).map(|(kind, length)| (start, kind, length)))
    }
}
