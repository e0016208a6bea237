//! How many columns of a terminal a character fills.

use unicode_width::UnicodeWidthChar;

/// C's `wcwidth`. `None` if the character is not printable.
pub fn of_char(character: char) -> Option<usize> {
    match character {
        '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}' => None,
        '\u{ad}' => Some(1),
        _ => character.width(),
    }
}
