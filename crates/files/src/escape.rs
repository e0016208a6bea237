//! Backslash escapes, as formats have them and as listings show names.

use bstr::ByteSlice;
use unicode_width::UnicodeWidthChar;

/// For the bytes from 7 on.
const LETTERS: &[u8] = b"abtnvfr";

/// The byte that `\` and the start of `text` stand for, and how much of `text` that took.
pub fn parse(text: &[u8]) -> Option<(u8, usize)> {
    match *text.first()? {
        b'0'..=b'7' => parse_digits(text, 8, 3),
        b'\\' => Some((b'\\', 1)),
        letter => LETTERS.iter().position(|&known| known == letter).map(|index| (7 + index as u8, 1)),
    }
}

/// Reads at least one digit and at most `most`.
pub fn parse_digits(text: &[u8], radix: u32, most: usize) -> Option<(u8, usize)> {
    let digits = text.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
    let (value, length) = digits.fold((0, 0), |(value, length), digit| (value * radix + digit, length + 1));
    (length > 0).then_some((value as u8, length))
}

/// `\n` or `\303`.
pub fn spell(byte: u8) -> String {
    match LETTERS.get(usize::from(byte).wrapping_sub(7)) {
        Some(&letter) => format!("\\{}", char::from(letter)),
        None => spell_in_octal(byte),
    }
}

/// `\012`
pub fn spell_in_octal(byte: u8) -> String {
    format!("\\{byte:03o}")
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
