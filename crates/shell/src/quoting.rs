//! The ways in which bash writes a value so that it reads back the same.

use tenantbox_command::{Budget, Stop};

use crate::name::Name;
use crate::text::{characters, decimal};
use crate::variables::{Attributes, Value, Variable};

type Quoted = Result<Vec<u8>, Stop>;

/// `'text'`, always: as `alias` and `trap` list their values.
pub(crate) fn single(text: &[u8], budget: &Budget) -> Quoted {
    if text == b"'" {
        return Ok(b"\\'".to_vec());
    }
    let escape = |index| if text[index] == b'\'' { &b"'\\'"[..] } else { b"" };
    escaped(text, b"'", escape, budget)
}

/// `${name@Q}`
pub(crate) fn reusable(text: &[u8], budget: &Budget) -> Quoted {
    if has_unprintable(text, budget)? { ansi_c(text, budget) } else { single(text, budget) }
}

/// As `set -x` shows a word: bare if it can be.
pub(crate) fn traced(text: &[u8], budget: &Budget) -> Quoted {
    if text.is_empty() || has_special(text) { single(text, budget) } else { listed(text, budget) }
}

/// As `set` lists a value: bare if it can be.
pub(crate) fn listed(text: &[u8], budget: &Budget) -> Quoted {
    if is_bare(text, budget)? { Ok(text.to_vec()) } else { reusable(text, budget) }
}

/// `printf %q`
pub(crate) fn backslashed(text: &[u8], budget: &Budget) -> Quoted {
    match () {
        () if text.is_empty() => Ok(b"''".to_vec()),
        () if has_unprintable(text, budget)? => ansi_c(text, budget),
        () => escaped(text, b"", |index| backslash_if(text[index] == b',' || is_special_at(text, index)), budget),
    }
}

/// As `declare -p` shows a value.
pub(crate) fn double(text: &[u8], budget: &Budget) -> Quoted {
    if has_unprintable(text, budget)? {
        return ansi_c(text, budget);
    }
    escaped(text, b"\"", |index| backslash_if(matches!(text[index], b'"' | b'\\' | b'$' | b'`')), budget)
}

/// `([0]="a" [1]="b")`, or for a scalar, its quoted text.
pub(crate) fn declared_value(value: &Value, budget: &Budget) -> Result<Option<Vec<u8>>, Stop> {
    let mut text = b"(".to_vec();
    let mut add = |key: Vec<u8>, value: &[u8]| {
        let entry = [b"[", &key[..], b"]=", &double(value, budget)?[..], b" "].concat();
        budget.grow(&mut text, entry.len()).map(|()| text.extend(entry))
    };
    match value {
        Value::Indexed(array) => {
            array.entries_from(0).try_for_each(|(index, value)| add(decimal(index), value))?;
            text.pop_if(|last| *last == b' ');
        }
        Value::Associative(array) => {
            array.entries().try_for_each(|(key, value)| add(array_key(key, budget)?, value))?
        }
        other => return other.as_scalar().map(|text| double(text, budget)).transpose(),
    }
    text.push(b')');
    Ok(Some(text))
}

pub(crate) fn array_key(key: &[u8], budget: &Budget) -> Quoted {
    if is_bare(key, budget)? && key != b"@" { Ok(key.to_vec()) } else { double(key, budget) }
}

/// The `declare` command that would make the variable again.
pub(crate) fn declaration(name: &Name, variable: &Variable, budget: &Budget) -> Quoted {
    let letters = variable.letters();
    let mut text =
        [&b"declare -"[..], if letters.is_empty() { b"-" } else { &letters[..] }, b" ", name.as_bytes()].concat();
    if let Some(value) = declared_value(&variable.value, budget)?.filter(|_| !variable.has(Attributes::DECLARED_ONLY)) {
        budget.grow(&mut text, value.len() + 1)?;
        text.push(b'=');
        text.extend(value);
    }
    Ok(text)
}

/// `text` between two of `quote`. `escape` gives what goes before the byte at an index.
fn escaped(text: &[u8], quote: &[u8], escape: impl Fn(usize) -> &'static [u8], budget: &Budget) -> Quoted {
    let mut quoted = quote.to_vec();
    for (index, &byte) in text.iter().enumerate() {
        make_room(&mut quoted, budget)?;
        quoted.extend_from_slice(escape(index));
        quoted.push(byte);
    }
    quoted.extend_from_slice(quote);
    Ok(quoted)
}

/// For one more character, however it is written.
fn make_room(quoted: &mut Vec<u8>, budget: &Budget) -> Result<(), Stop> {
    budget.poll().and_then(|()| budget.grow(quoted, 16))
}

fn backslash_if(is_needed: bool) -> &'static [u8] {
    if is_needed { b"\\" } else { b"" }
}

fn is_special_at(text: &[u8], index: usize) -> bool {
    match text[index] {
        b'#' => index == 0,
        b'~' => index == 0 || matches!(text[index - 1], b':' | b'='),
        b' ' | b'\t' | b'\n' | b'\'' | b'"' | b'\\' | b'|' | b'&' | b';' | b'(' | b')' | b'<' | b'>' => true,
        byte => matches!(byte, b'!' | b'{' | b'}' | b'*' | b'[' | b'?' | b']' | b'^' | b'$' | b'`'),
    }
}

fn has_special(text: &[u8]) -> bool {
    (0..text.len()).any(|index| is_special_at(text, index))
}

fn is_bare(text: &[u8], budget: &Budget) -> Result<bool, Stop> {
    Ok(!has_special(text) && !has_unprintable(text, budget)?)
}

fn is_printable(character: &[u8]) -> bool {
    bstr::decode_utf8(character).0.is_some_and(|character| !character.is_control())
}

fn has_unprintable(text: &[u8], budget: &Budget) -> Result<bool, Stop> {
    budget.poll()?;
    let plain = text.iter().take_while(|byte| matches!(byte, b' '..=b'~')).count();
    for character in characters(&text[plain..], true) {
        budget.poll()?;
        if !is_printable(character) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn ansi_c(text: &[u8], budget: &Budget) -> Quoted {
    let octal = |byte: &u8| [b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)];
    let mut quoted = b"$'".to_vec();
    for character in characters(text, true) {
        make_room(&mut quoted, budget)?;
        match *character {
            [byte @ 7..=13] => quoted.extend([b'\\', b"abtnvfr"[usize::from(byte) - 7]]),
            [27] => quoted.extend(b"\\E"),
            [byte @ (b'\\' | b'\'')] => quoted.extend([b'\\', byte]),
            _ if is_printable(character) => quoted.extend(character),
            _ => quoted.extend(character.iter().flat_map(octal)),
        }
    }
    quoted.push(b'\'');
    Ok(quoted)
}
