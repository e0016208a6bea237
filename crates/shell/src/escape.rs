//! Backslash escapes, in their four dialects.

use std::ops::ControlFlow;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Escapes {
    /// `$'...'`
    AnsiC,
    /// `echo -e`
    Echo,
    /// The format of `printf`.
    Format,
    /// The argument of `printf %b`.
    Argument,
}

/// Says whether a `\c` asked for all output to end.
pub(crate) fn decode(mut text: &[u8], dialect: Escapes, out: &mut Vec<u8>) -> bool {
    while let Some(backslash) = memchr::memchr(b'\\', text) {
        out.extend_from_slice(&text[..backslash]);
        text = &text[backslash + 1..];
        match decode_one(text, dialect, out) {
            ControlFlow::Continue(length) => text = &text[length..],
            ControlFlow::Break(()) => return true,
        }
    }
    out.extend_from_slice(text);
    false
}

/// Decodes what follows a backslash, and says how much of it that took.
pub(crate) fn decode_one(text: &[u8], dialect: Escapes, out: &mut Vec<u8>) -> ControlFlow<(), usize> {
    let is_like_echo = matches!(dialect, Escapes::Echo | Escapes::Argument);
    let (byte, length) = match *text {
        [b'a', ..] => (7, 1),
        [b'b', ..] => (8, 1),
        [b'e' | b'E', ..] => (27, 1),
        [b'f', ..] => (12, 1),
        [b'n', ..] => (b'\n', 1),
        [b'r', ..] => (b'\r', 1),
        [b't', ..] => (b'\t', 1),
        [b'v', ..] => (11, 1),
        [b'\\', ..] => (b'\\', 1),
        [quote @ (b'\'' | b'"' | b'?'), ..] if !is_like_echo => (quote, 1),
        [b'c', ..] if is_like_echo => return ControlFlow::Break(()),
        [b'c', b'?', ..] if dialect == Escapes::AnsiC => (127, 2),
        [b'c', b'\\', b'\\', ..] if dialect == Escapes::AnsiC => (28, 3),
        [b'c', letter, ..] if dialect == Escapes::AnsiC => (letter & 31, 2),
        [b'0', ..] if is_like_echo => truncated(digits(text, 0, 8, 4)),
        [b'0'..=b'7', ..] if dialect != Escapes::Echo => truncated(digits(text, 0, 8, 3)),
        [b'x', first, ..] if first.is_ascii_hexdigit() => truncated(digits(text, 1, 16, 2)),
        [letter @ (b'u' | b'U'), first, ..] if first.is_ascii_hexdigit() => {
            let (code, length) = digits(text, 1, 16, if letter == b'u' { 4 } else { 8 });
            encode_utf8(code, out);
            return ControlFlow::Continue(length);
        }
        _ => (b'\\', 0),
    };
    out.push(byte);
    ControlFlow::Continue(length)
}

/// The value of at most `most` digits from `start` on, and where they end.
fn digits(text: &[u8], start: usize, radix: u32, most: usize) -> (u32, usize) {
    let digits = text[start..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, start), |(value, end), digit| (value * radix + digit, end + 1))
}

fn truncated((value, length): (u32, usize)) -> (u8, usize) {
    (value as u8, length)
}

/// In UTF-8's original form, since bash encodes surrogates and numbers beyond Unicode too.
fn encode_utf8(code: u32, out: &mut Vec<u8>) {
    let continuations = match code {
        0..0x80 => return out.push(code as u8),
        0x80..0x800 => 1,
        0x800..0x1_0000 => 2,
        0x1_0000..0x20_0000 => 3,
        0x20_0000..0x400_0000 => 4,
        0x400_0000..0x8000_0000 => 5,
        _ => return,
    };
    out.push(!(0x7f >> continuations) | (code >> (6 * continuations)) as u8);
    out.extend((0..continuations).rev().map(|index| 0x80 | ((code >> (6 * index)) & 0x3f) as u8));
}
