//! File names in the headers of a patch, which are C strings if they hold anything odd.

const LETTER_ESCAPES: &[u8; 7] = b"abtnvfr";
const FIRST_LETTER_ESCAPED: u8 = 7;

pub fn quote(name: &[u8]) -> Vec<u8> {
    if name.iter().all(|byte| matches!(byte, b'!'..=0x7f) && !matches!(byte, b'"' | b'\\')) {
        return name.to_vec();
    }
    let mut quoted = vec![b'"'];
    for &byte in name {
        match byte {
            b'"' | b'\\' => quoted.extend([b'\\', byte]),
            b' '..=0x7f => quoted.push(byte),
            7..=13 => quoted.extend([b'\\', LETTER_ESCAPES[usize::from(byte - FIRST_LETTER_ESCAPED)]]),
            _ => quoted.extend(format!("\\{byte:03o}").bytes()),
        }
    }
    quoted.push(b'"');
    quoted
}

/// The quoted name that `text` starts with, and what follows it.
pub fn unquote(text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let (mut name, mut rest) = (Vec::new(), text.strip_prefix(b"\"")?);
    loop {
        let (byte, length) = match *rest {
            [] => return None,
            [b'"', ..] => return Some((name, &rest[1..])),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), 4)
            }
            [b'\\', letter, ..] => {
                let control = LETTER_ESCAPES.iter().position(|&known| known == letter);
                (control.map_or(letter, |index| FIRST_LETTER_ESCAPED + index as u8), 2)
            }
            [byte, ..] => (byte, 1),
        };
        name.push(byte);
        rest = &rest[length..];
    }
}
