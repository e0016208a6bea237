//! Small things done to strings of bytes.

use bstr::ByteSlice;
use tenantbox_command::characters::first_length;

use crate::flow::Flow;
use crate::shell::Shell;
use crate::syntax::ast::CaseChange;

pub(crate) fn decimal(number: impl itoa::Integer) -> Vec<u8> {
    itoa::Buffer::new().format(number).into()
}

/// Decimal digits that cannot overflow, with no leading zero, which in arithmetic would make them octal.
#[inline]
pub(crate) fn plain_number(text: &[u8]) -> Option<i64> {
    let (sign, digits) = text.strip_prefix(b"-").map_or((1, text), |digits| (-1, digits));
    if !matches!(digits, [b'0'] | [b'1'..=b'9', ..]) || digits.len() > 18 {
        return None;
    }
    let mut value = 0;
    for byte in digits {
        value = value * 10 + i64::from(Some(byte.wrapping_sub(b'0')).filter(|&digit| digit < 10)?);
    }
    Some(sign * value)
}

/// A decimal number as builtins take it: signed, with blanks around it allowed.
pub(crate) fn parse_integer(text: &[u8]) -> Option<i64> {
    plain_number(text).or_else(|| text.trim_ascii().to_str().ok()?.parse().ok())
}

/// The length of the character that `text` starts with. A byte that starts none is a character of its own.
pub(crate) fn character_length(text: &[u8], is_utf8: bool) -> usize {
    if is_utf8 { first_length(text) } else { text.len().min(1) }
}

pub(crate) fn characters(mut text: &[u8], is_utf8: bool) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        text.split_off(..character_length(text, is_utf8)).filter(|character| !character.is_empty())
    })
}

impl Shell {
    pub(crate) fn change_case(&self, mut text: Vec<u8>, change: CaseChange) -> Flow<Vec<u8>> {
        if text.is_ascii() || !self.is_utf8() {
            match change {
                CaseChange::Upper => text.make_ascii_uppercase(),
                CaseChange::Lower => text.make_ascii_lowercase(),
                CaseChange::Toggle => {
                    text.iter_mut().filter(|byte| byte.is_ascii_alphabetic()).for_each(|letter| *letter ^= b'a' ^ b'A')
                }
            }
            return Ok(text);
        }
        let mut changed = Vec::new();
        self.budget.grow(&mut changed, text.len())?;
        for bytes in characters(&text, true) {
            self.budget.poll()?;
            match bstr::decode_utf8(bytes).0.and_then(|letter| other_case(letter, change)) {
                Some(other) => changed.extend_from_slice(other.encode_utf8(&mut [0; 4]).as_bytes()),
                None => changed.extend_from_slice(bytes),
            }
        }
        Ok(changed)
    }
}

/// As in C, there is none if it would be several letters.
fn other_case(letter: char, change: CaseChange) -> Option<char> {
    match change {
        CaseChange::Upper => single(letter.to_uppercase()),
        CaseChange::Toggle if letter.is_lowercase() => single(letter.to_uppercase()),
        CaseChange::Lower | CaseChange::Toggle => single(letter.to_lowercase()),
    }
}

fn single(mut characters: impl Iterator<Item = char>) -> Option<char> {
    characters.next().filter(|_| characters.next().is_none())
}
