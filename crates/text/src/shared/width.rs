//! How many columns of a terminal a character fills.

use bstr::ByteSlice;
use unicode_width::UnicodeWidthChar;

/// C's `wcwidth`. `None` if the character is not printable.
pub fn of_char(character: char) -> Option<usize> {
    match character {
        '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}' => None,
        '\u{ad}' => Some(1),
        _ => character.width(),
    }
}

/// The width of `text`, in which control characters and colour sequences such as `\e[1m` take no room.
pub fn of_text(text: &[u8]) -> usize {
    if text.iter().all(|byte| (b' '..=b'~').contains(byte)) {
        return text.len();
    }
    let plain = |text: &[u8]| text.chars().filter_map(of_char).sum::<usize>();
    let mut pieces = text.split_str("\x1b[");
    let first = pieces.next().map_or(0, plain);
    pieces.fold(first, |width, piece| {
        let parameters = piece.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b';')).count();
        width + piece[parameters..].strip_prefix(b"m").map_or_else(|| 1 + plain(piece), plain)
    })
}
