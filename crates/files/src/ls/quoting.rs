use std::borrow::Cow;

use bstr::ByteSlice;
use tenantbox_command::quote;

use crate::escape::{self, replace_unprintable};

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
