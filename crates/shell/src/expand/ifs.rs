use crate::name::known;
use crate::shell::Shell;
use crate::text::{character_length, characters};

/// The characters that separate fields.
pub(crate) struct Ifs<'a> {
    text: &'a [u8],
    /// Whether some separator is several bytes long.
    is_wide: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Separator {
    /// A run of these is one separator, and at either end it is none.
    Blank,
    /// Each of these ends a field, even an empty one.
    Other,
}

impl Shell {
    pub(crate) fn ifs(&self) -> Ifs<'_> {
        let text = self.variables.text(&known::IFS).unwrap_or(b" \t\n");
        Ifs { text, is_wide: !text.is_ascii() && self.is_utf8() }
    }
}

impl<'a> Ifs<'a> {
    /// What `"$*"` joins with.
    pub(crate) fn joiner(&self) -> &'a [u8] {
        &self.text[..character_length(self.text, self.is_wide)]
    }

    /// The separator that `text` starts with, and its length.
    #[inline]
    pub(crate) fn at(&self, text: &[u8]) -> Option<(Separator, usize)> {
        match *text.first()? {
            0x80.. if self.is_wide => {
                let separator = characters(self.text, true).find(|separator| text.starts_with(separator))?;
                Some((Separator::Other, separator.len()))
            }
            byte if !self.text.contains(&byte) => None,
            b' ' | b'\t'..=b'\r' => Some((Separator::Blank, 1)),
            _ => Some((Separator::Other, 1)),
        }
    }

    /// The first separator in `text`: where it is, its kind and its length.
    #[inline]
    pub(crate) fn find(&self, text: &[u8]) -> Option<(usize, Separator, usize)> {
        (0..text.len()).find_map(|start| self.at(&text[start..]).map(|(kind, length)| (start, kind, length)))
    }
}
