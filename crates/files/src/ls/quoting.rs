use std::borrow::Cow;

use bstr::ByteSlice;
use tenantbox_command::quote;
use unicode_width::UnicodeWidthChar;

use crate::escape;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Literal,
    Shell,
    ShellAlways,
    ShellEscape,
    ShellEscapeAlways,
    C,
    CIfNeeded,
    Escape,
    Locale,
    CLocale,
}

pub const QUOTINGS: &[(&str, Quoting)] = &[
    ("literal", Quoting::Literal),
    ("shell", Quoting::Shell),
    ("shell-always", Quoting::ShellAlways),
    ("shell-escape", Quoting::ShellEscape),
    ("shell-escape-always", Quoting::ShellEscapeAlways),
    ("c", Quoting::C),
    ("c-maybe", Quoting::CIfNeeded),
    ("escape", Quoting::Escape),
    ("locale", Quoting::Locale),
    ("clocale", Quoting::CLocale),
];

impl Quoting {
    pub fn apply(self, name: &[u8], is_utf8: bool) -> Cow<'_, [u8]> {
        let escaped = |special| replace_unprintable(name, is_utf8, special, escape::spell);
        Cow::Owned(match self {
            Self::Literal => return name.into(),
            Self::Shell if name.find_byteset("\n\r\t").is_none() && is_safe_but_for_controls(name) => {
                return name.into();
            }
            Self::Shell | Self::ShellAlways if !name.contains(&b'\'') => [b"'", name, b"'"].concat(),
            Self::ShellEscape => quote::for_shell(name).into(),
            Self::Shell | Self::ShellAlways | Self::ShellEscapeAlways => quote::always(name).into(),
            Self::CIfNeeded if escaped(b"\"") == name => return name.into(),
            Self::C | Self::CIfNeeded => [b"\"", &escaped(b"\"\\")[..], b"\""].concat(),
            Self::Escape => escaped(b" \\"),
            Self::Locale | Self::CLocale => quote::curly(name).into(),
        })
    }

    /// Whether only some names get quotes, so that the others need a space to line up with them.
    pub fn varies(self) -> bool {
        matches!(self, Self::Shell | Self::ShellEscape | Self::CIfNeeded)
    }
}

fn is_safe_but_for_controls(name: &[u8]) -> bool {
    let plain = replace_unprintable(name, true, b"", |_| "_".into());
    quote::for_shell(&plain).as_bytes() == plain
}

/// Spells each byte that cannot be printed, and puts a backslash before the `special` ones.
pub fn replace_unprintable(name: &[u8], is_utf8: bool, special: &[u8], spell: fn(u8) -> String) -> Vec<u8> {
    let mut shown = Vec::with_capacity(name.len());
    for (start, end, character) in name.char_indices() {
        let bytes = &name[start..end];
        if character.is_control() || character.len_utf8() != bytes.len() || !(is_utf8 || character.is_ascii()) {
            shown.extend(bytes.iter().flat_map(|&byte| spell(byte).into_bytes()));
        } else {
            shown.extend(special.contains(&bytes[0]).then_some(b'\\'));
            shown.extend(bytes);
        }
    }
    shown
}

/// How many columns of a terminal the text takes.
pub fn width(text: &[u8]) -> usize {
    text.chars().map(|character| character.width().unwrap_or(0)).sum()
}
