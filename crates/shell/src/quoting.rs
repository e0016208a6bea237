//! The ways in which bash writes a value so that it reads back the same.

use bstr::ByteSlice;

use crate::name::Name;
use crate::text::{characters, decimal};
use crate::variables::{Attributes, Value, Variable};

const SPECIAL: &[u8] = b" \t\n'\"\\|&;()<>!{}*[?]^$`";

/// The most that any of these makes of `text`.
pub(crate) fn longest(text: &[u8]) -> usize {
    text.len().saturating_mul(4).saturating_add(3)
}

/// `'text'`, always: as `alias` and `trap` list their values.
pub(crate) fn single(text: &[u8]) -> Vec<u8> {
    if text == b"'" { b"\\'".to_vec() } else { [b"'", &text.replace("'", r"'\''")[..], b"'"].concat() }
}

/// `${name@Q}`
pub(crate) fn reusable(text: &[u8]) -> Vec<u8> {
    if has_unprintable(text) { ansi_c(text) } else { single(text) }
}

/// As `set -x` shows a word: bare if it can be.
pub(crate) fn traced(text: &[u8]) -> Vec<u8> {
    match () {
        () if text.is_empty() || has_special(text) => single(text),
        () if has_unprintable(text) => ansi_c(text),
        () => text.to_vec(),
    }
}

/// As `set` lists a value: bare if it can be.
pub(crate) fn listed(text: &[u8]) -> Vec<u8> {
    if has_special(text) || has_unprintable(text) { reusable(text) } else { text.to_vec() }
}

/// `printf %q`
pub(crate) fn backslashed(text: &[u8]) -> Vec<u8> {
    match () {
        () if text.is_empty() => b"''".to_vec(),
        () if has_unprintable(text) => ansi_c(text),
        () => escaped(text, |index| text[index] == b',' || is_special_at(text, index)),
    }
}

/// As `declare -p` shows a value.
pub(crate) fn double(text: &[u8]) -> Vec<u8> {
    if has_unprintable(text) {
        return ansi_c(text);
    }
    [b"\"", &escaped(text, |index| b"\"\\$`".contains(&text[index]))[..], b"\""].concat()
}

/// `([0]="a" [1]="b")`, or for a scalar, its quoted text.
pub(crate) fn declared_value(value: &Value) -> Option<Vec<u8>> {
    let entry = |key: Vec<u8>, value: &[u8]| [b"[", &key[..], b"]=", &double(value)].concat();
    let entries = match value {
        Value::Indexed(array) => bstr::join(" ", array.iter().map(|(&index, value)| entry(decimal(index), value))),
        Value::Associative(array) => {
            array.entries().flat_map(|(key, value)| [entry(array_key(key), value), vec![b' ']]).flatten().collect()
        }
        other => return other.as_scalar().map(double),
    };
    Some([b"(", &entries[..], b")"].concat())
}

pub(crate) fn array_key(key: &[u8]) -> Vec<u8> {
    if has_special(key) || has_unprintable(key) || key == b"@" { double(key) } else { key.to_vec() }
}

/// The `declare` command that would make the variable again.
pub(crate) fn declaration(name: &Name, variable: &Variable) -> Vec<u8> {
    let letters = variable.letters();
    let mut text =
        [&b"declare -"[..], if letters.is_empty() { b"-" } else { &letters[..] }, b" ", name.as_bytes()].concat();
    if let Some(value) = declared_value(&variable.value).filter(|_| !variable.has(Attributes::DECLARED_ONLY)) {
        text.push(b'=');
        text.extend(value);
    }
    text
}

fn escaped(text: &[u8], needs_backslash: impl Fn(usize) -> bool) -> Vec<u8> {
    (0..text.len()).flat_map(|index| needs_backslash(index).then_some(b'\\').into_iter().chain([text[index]])).collect()
}

fn is_special_at(text: &[u8], index: usize) -> bool {
    match text[index] {
        b'#' => index == 0,
        b'~' => index == 0 || b":=".contains(&text[index - 1]),
        byte => SPECIAL.contains(&byte),
    }
}

fn has_special(text: &[u8]) -> bool {
    (0..text.len()).any(|index| is_special_at(text, index))
}

fn is_printable(character: &[u8]) -> bool {
    bstr::decode_utf8(character).0.is_some_and(|character| !character.is_control())
}

fn has_unprintable(text: &[u8]) -> bool {
    let is_plain = text.iter().all(|byte| matches!(byte, b' '..=b'~'));
    !is_plain && !characters(text, true).all(is_printable)
}

fn ansi_c(text: &[u8]) -> Vec<u8> {
    let mut quoted = b"$'".to_vec();
    for character in characters(text, true) {
        match *character {
            [byte @ 7..=13] => quoted.extend([b'\\', b"abtnvfr"[usize::from(byte) - 7]]),
            [27] => quoted.extend(b"\\E"),
            [byte @ (b'\\' | b'\'')] => quoted.extend([b'\\', byte]),
            _ if is_printable(character) => quoted.extend(character),
            _ => quoted.extend(character.iter().flat_map(|byte| format!("\\{byte:03o}").into_bytes())),
        }
    }
    quoted.push(b'\'');
    quoted
}
