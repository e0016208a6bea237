use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Error, Result};
use tenantbox_pattern::{Regex, RegexOptions, Syntax};

use super::{Number, Value};

/// The longer first.
const SYMBOLS: [&str; 25] = [
    "**", "//", "++", "==", "!=", "<=", ">=", "&&", "||", "+", "-", "*", "/", "%", "<", ">", "!", "|", "(", ")", "[",
    "]", ",", ".", ":",
];
const KEYWORDS: [&str; 11] = ["and", "as", "eq", "ge", "gt", "in", "le", "lt", "ne", "not", "or"];

#[derive(Clone)]
pub enum Token {
    /// An operator or a keyword.
    Fixed(&'static str),
    Name(String),
    Constant(Value),
}

/// Each with its place in the source.
pub fn tokens(source: &[u8], budget: &Budget) -> Result<Vec<(Token, Range<usize>)>> {
    let mut tokens: Vec<(Token, Range<usize>)> = Vec::new();
    let mut rest = source.trim_ascii_start();
    while !rest.is_empty() {
        budget.poll()?;
        let follows_operand =
            tokens.last().is_some_and(|(last, _)| !matches!(last, Token::Fixed(symbol) if !")]".contains(symbol)));
        let (token, length) = match rest {
            [b'"' | b'\'', ..] => string(rest)?,
            [b'/', ..] if !follows_operand => regex(rest)?,
            [b'0'..=b'9', ..] => number(rest)?,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => word(rest),
            _ => {
                let symbol = SYMBOLS
                    .into_iter()
                    .find(|symbol| rest.starts_with_str(symbol))
                    .ok_or_else(|| cannot_parse(rest))?;
                (Token::Fixed(symbol), symbol.len())
            }
        };
        let start = source.len() - rest.len();
        budget.grow(&mut tokens, 1)?;
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_ascii_start();
    }
    Ok(tokens)
}

pub fn cannot_parse(rest: &[u8]) -> Error {
    match rest {
        [] => Error::failed("could not parse expression: it ends too soon"),
        _ => Error::failed(format_args!("could not parse expression at: {}", rest.as_bstr())),
    }
}

fn word(rest: &[u8]) -> (Token, usize) {
    let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..)).count();
    let token = match &*rest[..length].to_str_lossy() {
        "true" => Token::Constant(Value::Bool(true)),
        "false" => Token::Constant(Value::Bool(false)),
        "null" => Token::Constant(Value::None),
        word => {
            KEYWORDS.into_iter().find(|&keyword| keyword == word).map_or_else(|| Token::Name(word.into()), Token::Fixed)
        }
    };
    (token, length)
}

fn number(rest: &[u8]) -> Result<(Token, usize)> {
    let mut length = 0;
    loop {
        length += match rest[length..] {
            [b'0'..=b'9' | b'_', ..] => 1,
            [b'.' | b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 2,
            _ => break,
        };
    }
    let number = Number::parse(&rest[..length].replace("_", "")).ok_or_else(|| cannot_parse(rest))?;
    Ok((Token::Constant(number.into()), length))
}

/// What lies between the first byte and the next like it that is not escaped.
fn delimited(rest: &[u8]) -> Result<&[u8]> {
    let mut end = 1;
    loop {
        match rest.get(end).ok_or_else(|| cannot_parse(rest))? {
            b'\\' => end += 2,
            byte if *byte == rest[0] => return Ok(&rest[1..end]),
            _ => end += 1,
        }
    }
}

fn string(rest: &[u8]) -> Result<(Token, usize)> {
    let inner = delimited(rest)?;
    let (mut bytes, mut text) = (inner.iter(), Vec::new());
    while let Some(&byte) = bytes.next() {
        match if byte == b'\\' { bytes.next() } else { None } {
            None => text.push(byte),
            Some(b'n') => text.push(b'\n'),
            Some(b'r') => text.push(b'\r'),
            Some(b't') => text.push(b'\t'),
            Some(&literal @ (b'\\' | b'"' | b'\'')) => text.push(literal),
            Some(_) => return Err(cannot_parse(rest)),
        }
    }
    Ok((Token::Constant(text[..].into()), inner.len() + 2))
}

fn regex(rest: &[u8]) -> Result<(Token, usize)> {
    let pattern = delimited(rest)?;
    let ignore_case = rest.get(pattern.len() + 2) == Some(&b'i');
    let options = RegexOptions { syntax: Syntax::Rust, utf8: true, ignore_case, ..RegexOptions::default() };
    let regex = Regex::new(pattern, options).map_err(Error::failed)?;
    Ok((Token::Constant(Value::Regex(Rc::new(regex))), pattern.len() + 2 + usize::from(ignore_case)))
}
