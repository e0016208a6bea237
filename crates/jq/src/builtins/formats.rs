//! `@csv`, `@base64` and the other formats.

use tenantbox_command::Budget;

use super::{Builtin, of1};
use crate::exception::{Result, error};
use crate::json::{self, Style};
use crate::run::Machine;
use crate::value::{Text, Value};

pub const BUILTINS: &[Builtin] = &[of1("format", format)];

const BASE64_DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// How a format writes strings. Each of them also writes NUL as `\0`.
struct Quoting {
    quote: &'static str,
    replacements: &'static [(u8, &'static str)],
}

const CSV: Quoting = Quoting { quote: "\"", replacements: &[(b'"', "\"\"")] };
const TSV: Quoting =
    Quoting { quote: "", replacements: &[(b'\t', "\\t"), (b'\n', "\\n"), (b'\r', "\\r"), (b'\\', "\\\\")] };
const SHELL: Quoting = Quoting { quote: "'", replacements: &[(b'\'', "'\\''")] };
const HTML: Quoting = Quoting {
    quote: "",
    replacements: &[(b'<', "&lt;"), (b'>', "&gt;"), (b'&', "&amp;"), (b'\'', "&apos;"), (b'"', "&quot;")],
};

pub fn format(machine: &Machine, input: Value, name: Value) -> Result<Value> {
    let budget = machine.budget;
    let name = name.as_text().ok_or_else(|| name.complaint("is not a valid format"))?;
    let text = || json::to_string(budget, &input);
    Ok(Value::String(match &name[..] {
        b"text" => text()?,
        b"json" => json::to_text(budget, &input, &Style::default())?,
        b"csv" => row(budget, &input, "csv", b',', &CSV)?,
        b"tsv" => row(budget, &input, "tsv", b'\t', &TSV)?,
        b"sh" => shell_words(budget, &input)?,
        b"html" => {
            let mut out = Vec::new();
            HTML.write(budget, &text()?, &mut out)?;
            Text::from_vec(out)
        }
        b"uri" => encode_uri(budget, &text()?)?,
        b"urid" => decode_uri(text()?)?,
        b"base64" => encode_base64(budget, &text()?)?,
        b"base64d" => decode_base64(budget, text()?)?,
        _ => return Err(error(format_args!("{name} is not a valid format"))),
    }))
}

impl Quoting {
    fn write(&self, budget: &Budget, text: &[u8], out: &mut Vec<u8>) -> Result<()> {
        const MOST_GROWTH: usize = "&quot;".len();
        out.extend_from_slice(self.quote.as_bytes());
        for piece in text.chunks(4096) {
            budget.poll()?;
            budget.grow(out, piece.len() * MOST_GROWTH)?;
            for &byte in piece {
                match self.replacements.iter().find(|(special, _)| *special == byte) {
                    Some((_, replacement)) => out.extend_from_slice(replacement.as_bytes()),
                    None if byte == 0 => out.extend_from_slice(b"\\0"),
                    None => out.push(byte),
                }
            }
        }
        out.extend_from_slice(self.quote.as_bytes());
        Ok(())
    }
}

/// `other` writes the items that are not strings.
fn join(
    budget: &Budget,
    items: &[Value],
    separator: u8,
    quoting: &Quoting,
    other: impl Fn(&Value) -> Result<Text>,
) -> Result<Text> {
    let mut out = Vec::with_capacity(64);
    for (position, item) in items.iter().enumerate() {
        budget.poll()?;
        if position > 0 {
            out.push(separator);
        }
        match item {
            Value::String(text) => quoting.write(budget, text, &mut out)?,
            _ => out.extend_from_slice(&other(item)?),
        }
    }
    Ok(Text::from_vec(out))
}

fn row(budget: &Budget, input: &Value, name: &str, separator: u8, quoting: &Quoting) -> Result<Text> {
    let cells = input.as_array().ok_or_else(|| input.complaint(&format!("cannot be {name}-formatted, only array")))?;
    join(budget, cells, separator, quoting, |cell| match cell {
        Value::Array(_) | Value::Object(_) => Err(cell.complaint("is not valid in a csv row")),
        _ if cell.is_null() || cell.as_number().is_some_and(f64::is_nan) => Ok(Text::default()),
        _ => json::to_string(budget, cell),
    })
}

fn shell_words(budget: &Budget, input: &Value) -> Result<Text> {
    join(budget, input.as_array().unwrap_or(std::slice::from_ref(input)), b' ', &SHELL, |word| match word {
        Value::Array(_) | Value::Object(_) => Err(word.complaint("can not be escaped for shell")),
        _ => json::to_string(budget, word),
    })
}

fn encode_uri(budget: &Budget, text: &[u8]) -> Result<Text> {
    let mut out = Vec::new();
    for &byte in text {
        budget.poll()?;
        budget.grow(&mut out, 3)?;
        let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
        match byte {
            b'-' | b'_' | b'.' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => out.push(byte),
            _ => out.extend_from_slice(&[b'%', digit(byte >> 4), digit(byte & 15)]),
        }
    }
    Ok(Text::from_vec(out))
}

fn decode_uri(text: Text) -> Result<Text> {
    let mut bytes = text.iter().copied();
    let mut out = Vec::with_capacity(text.len());
    let invalid = || Value::from(text.clone()).complaint("is not a valid uri encoding");
    while let Some(byte) = bytes.next() {
        let mut digit = || bytes.next().and_then(|digit| char::from(digit).to_digit(16)).ok_or_else(invalid);
        out.push(if byte == b'%' { (digit()? << 4 | digit()?) as u8 } else { byte });
    }
    String::from_utf8(out).map(Text::from).map_err(|_| invalid())
}

fn encode_base64(budget: &Budget, text: &[u8]) -> Result<Text> {
    let mut out = Vec::new();
    budget.grow(&mut out, text.len().div_ceil(3) * 4)?;
    for group in text.chunks(3) {
        budget.poll()?;
        let bits = group.iter().fold(0, |bits, &byte| bits << 8 | usize::from(byte)) << (8 * (3 - group.len()));
        out.extend((0..4).map(|at| if at <= group.len() { BASE64_DIGITS[bits >> (18 - 6 * at) & 63] } else { b'=' }));
    }
    Ok(Text::from_vec(out))
}

fn decode_base64(budget: &Budget, text: Text) -> Result<Text> {
    let complain = |predicate| Value::from(text.clone()).complaint(predicate);
    let (mut out, mut bits, mut bit_count) = (Vec::with_capacity(text.len()), 0u16, 0);
    for &digit in text.iter().take_while(|digit| **digit != b'=') {
        budget.poll()?;
        let value = memchr::memchr(digit, BASE64_DIGITS).ok_or_else(|| complain("is not valid base64 data"))?;
        (bits, bit_count) = (bits << 6 | value as u16, bit_count + 6);
        if bit_count >= 8 {
            bit_count -= 8;
            out.push((bits >> bit_count) as u8);
        }
    }
    if bit_count == 6 { Err(complain("trailing base64 byte found")) } else { Ok(Text::decode(&out, budget)?) }
}
