//! Backslash escapes in strings.

const BAD_PAIR: &str = "Invalid \\uXXXX\\uXXXX surrogate pair escape";

/// How many bytes come before the first quote, backslash or control character. It looks at eight at a time.
#[inline]
pub fn plain_prefix(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    let (words, tail) = bytes.as_chunks::<8>();
    for (count, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        let equal_to = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let found = (below(word, b' ') | equal_to(b'"') | equal_to(b'\\') | equal_to(0x7f)) & (ONES << 7);
        if found != 0 {
            return count * 8 + found.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|byte| !byte.is_ascii_control() && !matches!(byte, b'"' | b'\\')).count()
}

pub fn write_escape(character: char, out: &mut Vec<u8>) {
    let letter = match character {
        '"' | '\\' => character as u8,
        '\x08' => b'b',
        '\x0c' => b'f',
        '\n' => b'n',
        '\r' => b'r',
        '\t' => b't',
        _ => {
            for unit in character.encode_utf16(&mut [0; 2]) {
                out.extend_from_slice(b"\\u");
                out.extend([12, 8, 4, 0].map(|shift| b"0123456789abcdef"[usize::from(*unit >> shift & 15)]));
            }
            return;
        }
    };
    out.extend_from_slice(&[b'\\', letter]);
}

/// Decodes what stood between the quotes.
pub fn unescape(mut raw: &[u8]) -> Result<Vec<u8>, &'static str> {
    let mut decoded = Vec::with_capacity(raw.len());
    loop {
        let (plain, rest) = raw.split_at(plain_prefix(raw));
        decoded.extend_from_slice(plain);
        let character;
        (character, raw) = match rest {
            [] => return Ok(decoded),
            [b'\\', b'u', rest @ ..] => read_unicode(rest)?,
            [b'\\', letter, rest @ ..] => (escaped_by(*letter).ok_or("Invalid escape")?, rest),
            [b'\\'] => return Err("Expected escape character at end of string"),
            [0x7f, rest @ ..] => ('\x7f', rest),
            _ => return Err("Invalid string: control characters from U+0000 through U+001F must be escaped"),
        };
        decoded.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    }
}

fn escaped_by(letter: u8) -> Option<char> {
    Some(match letter {
        b'"' | b'\\' | b'/' => char::from(letter),
        b'b' => '\x08',
        b'f' => '\x0c',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => return None,
    })
}

fn read_unicode(text: &[u8]) -> Result<(char, &[u8]), &'static str> {
    let (first, rest) = read_unit(text)?;
    if !(0xd800..0xdc00).contains(&first) {
        return Ok((char::from_u32(first.into()).unwrap_or(char::REPLACEMENT_CHARACTER), rest));
    }
    let (second, rest) = rest.strip_prefix(b"\\u").and_then(|rest| read_unit(rest).ok()).ok_or(BAD_PAIR)?;
    Ok((char::decode_utf16([first, second]).next().and_then(Result::ok).ok_or(BAD_PAIR)?, rest))
}

fn read_unit(text: &[u8]) -> Result<(u16, &[u8]), &'static str> {
    let (digits, rest) = text.split_first_chunk::<4>().ok_or("Invalid \\uXXXX escape")?;
    let unit = digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16));
    Ok((unit.ok_or("Invalid characters in \\uXXXX escape")?, rest))
}
