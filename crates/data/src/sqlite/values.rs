//! Values and names as text.

use std::borrow::Cow;

use bstr::ByteSlice;
use rusqlite::ffi;
use rusqlite::types::ValueRef;
use tenantbox_command::{Result, Writer};
use tenantbox_format::number::Spec;

use crate::csv::write_quoted;

/// Empty for NULL.
pub fn text_of(value: ValueRef<'_>) -> Cow<'_, [u8]> {
    match value {
        ValueRef::Null => Cow::Borrowed(&[]),
        ValueRef::Integer(value) => value.to_string().into_bytes().into(),
        ValueRef::Real(value) if value.is_infinite() => Cow::Borrowed(if value < 0.0 { b"-Inf" } else { b"Inf" }),
        ValueRef::Real(value) => real_with_digits(value, 15).into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes.into(),
    }
}

/// With as many digits as it takes to read back the same.
pub fn exact_real(value: f64) -> Vec<u8> {
    if value.is_infinite() {
        return if value < 0.0 { "-1e999" } else { "1e999" }.into();
    }
    let reads_back = |text: &Vec<u8>| text.to_str().is_ok_and(|text| text.parse() == Ok(value));
    (15..17)
        .map(|digits| real_with_digits(value, digits))
        .find(reads_back)
        .unwrap_or_else(|| real_with_digits(value, 17))
}

/// As `%g`, but always with a decimal point.
fn real_with_digits(value: f64, digits: usize) -> Vec<u8> {
    let mut text = Vec::new();
    Spec::with_precision(digits).write_float(&mut text, b'g', value + 0.0);
    if !text.contains(&b'.') {
        let end = text.find_byte(b'e').unwrap_or(text.len());
        text.splice(end..end, *b".0");
    }
    text
}

/// As SQL that gives the same value.
pub fn write_literal(out: &mut Writer, value: ValueRef) -> Result<()> {
    match value {
        ValueRef::Null => out.write(b"NULL"),
        ValueRef::Integer(value) => write!(out, "{value}"),
        ValueRef::Real(value) => out.write(&exact_real(value)),
        ValueRef::Text(text) => write_quoted(out, text, b'\''),
        ValueRef::Blob(bytes) => {
            out.write(b"X'")?;
            bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}"))?;
            out.write_byte(b'\'')
        }
    }
}

/// Like [`write_literal`], but with line breaks spelled so that no change of line endings can harm them.
pub fn write_literal_on_one_line(out: &mut Writer, value: ValueRef) -> Result<()> {
    let ValueRef::Text(text) = value else { return write_literal(out, value) };
    let (mut text, mut calls) = (Cow::Borrowed(text), Vec::new());
    for (byte, escapes) in [(b'\r', ["\\r", "\\015"]), (b'\n', ["\\n", "\\012"])] {
        if text.contains(&byte)
            && let Some(escape) = escapes.into_iter().find(|escape| !text.contains_str(escape))
        {
            text = text.replace([byte], escape).into();
            calls.push(format!(",'{escape}',char({byte}))"));
        }
    }
    out.write("replace(".repeat(calls.len()).as_bytes())?;
    write_quoted(out, &text, b'\'')?;
    out.write(calls.concat().as_bytes())
}

pub fn quoted_name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// In quotes only if SQL needs them.
pub fn plain_name(name: &str) -> Cow<'_, str> {
    let is_word = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_word && !is_keyword(name) { name.into() } else { quoted_name(name).into() }
}

#[expect(unsafe_code, reason = "rusqlite does not wrap this function")]
fn is_keyword(word: &str) -> bool {
    // SAFETY: SQLite reads no more than the length given.
    word.len().try_into().is_ok_and(|length| unsafe { ffi::sqlite3_keyword_check(word.as_ptr().cast(), length) } != 0)
}
