//! The small language of `env -S`: quotes, escapes, `${NAME}` and comments.

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Result};

pub fn split(mut text: &[u8], context: &Context) -> Result<Vec<Vec<u8>>> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    while let [byte, rest @ ..] = text {
        context.budget.poll()?;
        let here = std::mem::replace(&mut text, rest);
        match (*byte, quote) {
            (b'\'' | b'"', None) => {
                quote = Some(*byte);
                word.get_or_insert_default();
            }
            _ if quote == Some(*byte) => quote = None,
            (b' ' | b'\t'..=b'\r', None) => words.extend(word.take()),
            (b'#', None) if word.is_none() => break,
            (b'\\', _) if quote != Some(b'\'') || matches!(rest, [b'\\' | b'\'', ..]) => {
                let (escaped, rest) =
                    rest.split_first().ok_or_else(|| Error::failed("invalid backslash at end of string in -S"))?;
                text = rest;
                match (escaped, quote) {
                    (b'_', None) => words.extend(word.take()),
                    (b'c', None) => break,
                    _ => word.get_or_insert_default().push(unescape(*escaped)?),
                }
            }
            (b'$', None | Some(b'"')) => {
                let (name, rest) = variable(here)?;
                text = rest;
                if let Some(value) = context.env.get(name) {
                    let word = word.get_or_insert_default();
                    context.budget.grow(word, value.len())?;
                    word.extend_from_slice(value);
                }
            }
            _ => word.get_or_insert_default().push(*byte),
        }
    }
    if quote.is_some() {
        return Err(Error::failed("no terminating quote in -S string"));
    }
    words.extend(word);
    Ok(words)
}

fn unescape(letter: u8) -> Result<u8> {
    Ok(match letter {
        b'"' | b'#' | b'$' | b'\'' | b'\\' => letter,
        b'_' => b' ',
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        b'c' => return Err(Error::failed("'\\c' must not appear in double-quoted -S string")),
        _ => return Err(Error::failed(format_args!("invalid sequence '\\{}' in -S", [letter].as_bstr()))),
    })
}

/// The name in the `${NAME}` that `text` starts with, and what follows it.
fn variable(text: &[u8]) -> Result<(&[u8], &[u8])> {
    let is_name = |name: &[u8]| {
        name.first().is_some_and(|first| !first.is_ascii_digit())
            && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let parts = text.strip_prefix(b"${").and_then(|rest| rest.split_once_str("}"));
    parts.filter(|(name, _)| is_name(name)).ok_or_else(|| {
        Error::failed(format_args!("only ${{VARNAME}} expansion is supported, error at: {}", text.as_bstr()))
    })
}
