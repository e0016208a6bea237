//! The order of names that hold version numbers, as in `sort -V` and `ls -v`.

use std::cmp::Ordering;

/// Hidden names come first, and extensions such as `.tar.gz` only break ties. `1.01` equals `1.1`.
pub fn compare(one: &[u8], other: &[u8]) -> Ordering {
    key(one).cmp(&key(other))
}

/// Bytes whose order is that of [`compare`]. They are never the start of another name's key.
pub fn key(name: &[u8]) -> Vec<u8> {
    let mut encoded = Vec::new();
    append_key(name, &mut encoded);
    encoded
}

/// Adds at most five bytes for each of `name`, and sixteen more.
pub fn append_key(name: &[u8], encoded: &mut Vec<u8>) {
    encoded.push(match name {
        b"" => 0,
        b"." => 1,
        b".." => 2,
        [b'.', ..] => 3,
        _ => 4,
    });
    append_parts(without_extensions(name), encoded);
    append_parts(name, encoded);
}

fn without_extensions(mut name: &[u8]) -> &[u8] {
    while let Some(dot) = name.iter().rposition(|&byte| !byte.is_ascii_alphanumeric() && byte != b'~')
        && matches!(name[dot..], [b'.', b'~' | b'a'..=b'z' | b'A'..=b'Z', ..])
    {
        name = &name[..dot];
    }
    name
}

/// Text and numbers in turn. In text, `~` comes before even its end, and letters before other bytes.
fn append_parts(mut name: &[u8], encoded: &mut Vec<u8>) {
    const END_OF_TEXT: u8 = 1;
    loop {
        let (text, rest) = name.split_at(name.iter().take_while(|byte| !byte.is_ascii_digit()).count());
        for &byte in text {
            match byte {
                b'~' => encoded.push(0),
                _ if byte.is_ascii_alphabetic() => encoded.push(byte),
                _ => encoded.extend([u8::MAX, byte]),
            }
        }
        encoded.push(END_OF_TEXT);
        let (digits, rest) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        append_number(&digits[digits.iter().take_while(|&&digit| digit == b'0').count()..], encoded);
        if rest.is_empty() {
            return encoded.push(END_OF_TEXT);
        }
        name = rest;
    }
}

/// Its length goes first, as a longer number is a larger one.
fn append_number(digits: &[u8], encoded: &mut Vec<u8>) {
    encoded.extend(std::iter::repeat_n(u8::MAX, digits.len() / 255));
    encoded.push((digits.len() % 255) as u8);
    encoded.extend_from_slice(digits);
}
