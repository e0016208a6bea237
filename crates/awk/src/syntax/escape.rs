//! Backslash escapes in strings and in command-line assignments.

/// Resolves the escapes. An unknown one stands for its letter, and `warn` is told of it once.
pub fn unescape(mut text: &[u8], mut warn: impl FnMut(String)) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    let mut has_warned = [false; 256];
    while let Some((&byte, rest)) = text.split_first() {
        text = rest;
        if byte != b'\\' {
            plain.push(byte);
        } else if let Some((escaped, length)) = known_escape(text) {
            plain.push(escaped);
            text = &text[length..];
        } else if let [b'\n', rest @ ..] = text {
            text = rest;
        } else if let Some(&letter) = text.first()
            && !std::mem::replace(&mut has_warned[usize::from(letter)], true)
        {
            warn(format!("escape sequence `\\{0}' treated as plain `{0}'", char::from(letter)));
        }
    }
    plain
}

/// The byte that the text after a backslash stands for, and how much of the text that takes.
fn known_escape(text: &[u8]) -> Option<(u8, usize)> {
    let byte = match *text.first()? {
        b'0'..=b'7' => return digits(text, 8, 3),
        b'x' => return digits(&text[1..], 16, 2).map(|(byte, length)| (byte, length + 1)),
        b'a' => 7,
        b'b' => 8,
        b'f' => 12,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 11,
        quoted @ (b'\\' | b'"') => quoted,
        _ => return None,
    };
    Some((byte, 1))
}

fn digits(text: &[u8], radix: u32, most: usize) -> Option<(u8, usize)> {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, length) = digits.fold((0, 0), |(value, length), digit| (value * radix + digit, length + 1));
    (length > 0).then_some((value as u8, length))
}
