//! The escapes that stand for a byte, such as `\t` and `\x41`, which sed resolves ahead of anything else.

/// What the text is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Any other backslash only quotes the next byte, and goes.
    Text,
    Regex,
    /// A `&` or a backslash that an escape gave is quoted.
    Replacement,
}

/// Fails on `\c\`, unless its backslash is doubled.
pub(super) fn resolve(mut text: &[u8], purpose: Purpose) -> Result<Vec<u8>, &'static str> {
    let mut resolved = Vec::with_capacity(text.len());
    while let Some(&byte) = text.split_off_first() {
        let letter = if byte == b'\\' { text.split_off_first() } else { None };
        let Some(&letter) = letter else {
            resolved.push(byte);
            continue;
        };
        match escaped_byte(letter, &mut text)? {
            Some(special @ (b'&' | b'\\')) if purpose == Purpose::Replacement => resolved.extend([b'\\', special]),
            Some(byte) => resolved.push(byte),
            None if purpose == Purpose::Text => resolved.push(letter),
            None => resolved.extend([b'\\', letter]),
        }
    }
    Ok(resolved)
}

fn escaped_byte(letter: u8, rest: &mut &[u8]) -> Result<Option<u8>, &'static str> {
    Ok(match letter {
        b'a' => Some(0x07),
        b'f' => Some(0x0c),
        b'n' | b'\n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        b'v' => Some(0x0b),
        b'd' => number(rest, 10, 3).or(Some(letter)),
        b'o' => number(rest, 8, 3).or(Some(letter)),
        b'x' => number(rest, 16, 2).or(Some(letter)),
        b'c' => {
            let control = rest.split_off_first();
            if control == Some(&b'\\') && rest.split_off_first() != control {
                return Err("recursive escaping after \\c not allowed");
            }
            control.map(|control| control.to_ascii_uppercase() ^ 0x40)
        }
        _ => None,
    })
}

fn number(rest: &mut &[u8], radix: u32, most_digits: usize) -> Option<u8> {
    let digits = || rest.iter().take(most_digits).map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, length) = (digits().reduce(|value, digit| value * radix + digit)?, digits().count());
    *rest = &rest[length..];
    Some(value as u8)
}
