//! What a scalar means, and how one can be written.

use std::fmt::Write;
use std::rc::Rc;

use super::{Slot, Style};
use crate::value::{Literal, Text, Value, number};

/// The value of a plain scalar. A number keeps its spelling, so that `1.10` and `0755` come out as they went in.
pub fn resolve(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ => match parse_number(text) {
            Some(nearest) if *text_of(&nearest.into()) == *text.as_bytes() => nearest.into(),
            Some(nearest) => Value::Literal(Rc::new(Literal { nearest, text: text.into() })),
            None => text.into(),
        },
    }
}

fn parse_number(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    let digits = unsigned.replace('_', "");
    let in_radix = |radix| u64::from_str_radix(&digits[2..], radix).ok().map(|number| number as f64);
    let magnitude = match digits.as_bytes() {
        b".inf" | b".Inf" | b".INF" => f64::INFINITY,
        b".nan" | b".NaN" | b".NAN" => f64::NAN,
        [b'0', b'x' | b'X', b'0'..=b'f', ..] => in_radix(16)?,
        [b'0', b'o', b'0'..=b'f', ..] => in_radix(8)?,
        [b'0', b'b', b'0'..=b'f', ..] => in_radix(2)?,
        _ => digits.parse().ok().filter(|number: &f64| number.is_finite())?,
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// A scalar without quotes or escapes. Nothing for a container.
pub fn text_of(scalar: &Value) -> Text {
    match scalar {
        Value::Null => "null".into(),
        Value::Bool(truth) => if *truth { "true" } else { "false" }.into(),
        Value::Number(number) if number.is_nan() => ".nan".into(),
        Value::Number(number) if number.is_infinite() => if *number < 0.0 { "-.inf" } else { ".inf" }.into(),
        Value::Number(number) => {
            let mut digits = Vec::new();
            number::write(*number, &mut digits);
            Text::from_vec(digits)
        }
        Value::Literal(literal) => Text::from(&*literal.text),
        Value::String(text) => text.clone(),
        Value::Array(_) | Value::Object(_) => Text::default(),
    }
}

/// Like `text_of`, but as it was written in `slot`.
pub fn spelling(scalar: &Value, slot: Option<&Slot>) -> Text {
    slot.filter(|slot| slot.holds(scalar)).and_then(|slot| slot.spelling.clone()).unwrap_or_else(|| text_of(scalar))
}

/// `is_plain` says whether a string was written without quotes.
pub fn default_tag(value: &Value, is_plain: bool) -> &'static str {
    match value {
        Value::Null => "!!null",
        Value::Bool(_) => "!!bool",
        Value::Number(_) | Value::Literal(_) => {
            let text = text_of(value).to_ascii_lowercase();
            if text.contains(&b'.') || text.contains(&b'e') && !text.contains(&b'x') { "!!float" } else { "!!int" }
        }
        Value::String(text) if is_plain && is_timestamp(text) => "!!timestamp",
        Value::String(_) => "!!str",
        Value::Array(_) => "!!seq",
        Value::Object(_) => "!!map",
    }
}

fn is_timestamp(text: &[u8]) -> bool {
    let starts_like = |shape: &[u8]| {
        let fits = |(byte, wanted): (&u8, &u8)| if *wanted == b'9' { byte.is_ascii_digit() } else { byte == wanted };
        text.len() >= shape.len() && text.iter().zip(shape).all(fits)
    };
    text.len() == 10 && starts_like(b"9999-99-99")
        || starts_like(b"9999-99-99T99:99:99")
        || starts_like(b"9999-99-99 99:99:99")
}

/// Whether a string would be read as something else if it had no quotes.
pub fn is_ambiguous(text: &str) -> bool {
    resolve(text).as_text().is_none() || is_timestamp(text.as_bytes()) || text == "<<"
}

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Value,
    Key,
    InFlow,
}

/// The style nearest to `wanted` that can hold the text.
pub fn workable_style(text: &str, wanted: Style, position: Position) -> Style {
    let is_special = |character: char| character != '\n' && needs_escape(character) && !matches!(character, '"' | '\\');
    let has_newline = text.contains('\n');
    let fits_block = position == Position::Value
        && !text.trim_start_matches('\n').is_empty()
        && !text.contains(" \n")
        && !text.ends_with(' ')
        && !text.chars().any(|character| is_special(character) && character != '\t');
    match wanted {
        Style::Double => Style::Double,
        Style::Literal | Style::Folded if fits_block => wanted,
        Style::Plain | Style::Flow if has_newline && fits_block => Style::Literal,
        _ if has_newline || text.chars().any(is_special) => Style::Double,
        Style::Plain | Style::Flow if fits_plain(text, position) => Style::Plain,
        Style::Literal | Style::Folded => Style::Double,
        _ => Style::Single,
    }
}

fn fits_plain(text: &str, position: Position) -> bool {
    let starts_badly = match text.as_bytes() {
        []
        | [b'-' | b'?' | b':']
        | [b'-' | b'?' | b':', b' ', ..]
        | [b'-', b'-', b'-', ..]
        | [b'.', b'.', b'.', ..] => true,
        [first, ..] => b" #,[]{}&*!|>'\"%@`".contains(first),
    };
    let breaks_flow = position == Position::InFlow && text.contains([',', '?', ':', '[', ']', '{', '}']);
    !(starts_badly || breaks_flow || text.ends_with([' ', ':']) || text.contains(": ") || text.contains(" #"))
}

fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '"' | '\\' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

pub fn write_double_quoted(text: &str, out: &mut String) {
    out.push('"');
    for character in text.chars() {
        _ = match character {
            _ if !needs_escape(character) => out.write_char(character),
            '"' | '\\' => write!(out, "\\{character}"),
            '\0' => out.write_str("\\0"),
            '\x07'..='\r' => write!(out, "\\{}", char::from(b"abtnvfr"[character as usize - 7])),
            '\x1b' => out.write_str("\\e"),
            ..='\u{ff}' => write!(out, "\\x{:02X}", u32::from(character)),
            _ => write!(out, "\\u{:04X}", u32::from(character)),
        };
    }
    out.push('"');
}
