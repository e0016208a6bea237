//! Small things done to strings of bytes.

use bstr::ByteSlice;

use crate::syntax::ast::CaseChange;

pub(crate) fn decimal(number: impl itoa::Integer) -> Vec<u8> {
    itoa::Buffer::new().format(number).into()
}

/// A decimal number as builtins take it: signed, with blanks around it allowed.
pub(crate) fn parse_integer(text: &[u8]) -> Option<i64> {
    text.trim_ascii().to_str().ok()?.parse().ok()
}

/// The length of the character that `text` starts with. A byte that starts none is a character of its own.
pub(crate) fn character_length(text: &[u8], is_utf8: bool) -> usize {
    match text.first() {
        Some(0x80..) if is_utf8 => bstr::decode_utf8(text).0.map_or(1, char::len_utf8),
        first => usize::from(first.is_some()),
    }
}

pub(crate) fn characters(mut text: &[u8], is_utf8: bool) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        text.split_off(..character_length(text, is_utf8)).filter(|character| !character.is_empty())
    })
}

pub(crate) fn character_count(text: &[u8], is_utf8: bool) -> usize {
    if !is_utf8 || text.is_ascii() { text.len() } else { characters(text, true).count() }
}

pub(crate) fn change_case(text: &[u8], change: CaseChange, is_utf8: bool) -> Vec<u8> {
    let mut changed = Vec::with_capacity(text.len());
    for bytes in characters(text, is_utf8) {
        let Some(character) = bstr::decode_utf8(bytes).0 else {
            changed.extend_from_slice(bytes);
            continue;
        };
        // As in C, a letter whose other case is several letters stays as it is.
        let other = match change {
            CaseChange::Upper => single(character.to_uppercase()),
            CaseChange::Toggle if character.is_lowercase() => single(character.to_uppercase()),
            CaseChange::Lower | CaseChange::Toggle => single(character.to_lowercase()),
        };
        changed.extend_from_slice(other.unwrap_or(character).encode_utf8(&mut [0; 4]).as_bytes());
    }
    changed
}

fn single(mut characters: impl Iterator<Item = char>) -> Option<char> {
    characters.next().filter(|_| characters.next().is_none())
}
