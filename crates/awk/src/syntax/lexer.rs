//! Splits source text into tokens.

use tenantbox_command::Budget;
use tenantbox_format::number::{parse_decimal_prefix, parse_float_prefix};

use super::parser::{Parsed, Rejection};

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "BEGIN", "BEGINFILE", "END", "ENDFILE", "break", "case", "continue", "default", "delete", "do", "else", "exit",
    "for", "func", "function", "getline", "if", "in", "next", "nextfile", "print", "printf", "return", "switch", "while",
];
/// Longer ones come first.
#[rustfmt::skip]
const SYMBOLS: &[&str] = &[
    "**=", "**", "++", "--", "+=", "-=", "*=", "/=", "%=", "^=", "==", "!=", "<=", ">=", "!~", "&&", "||", ">>", "|&",
    "\n", "{", "}", "(", ")", "[", "]", ";", ",", "+", "-", "*", "/", "%", "^", "!", "<", ">", "|", "?", ":", "~", "$",
    "=", "@",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'s> {
    /// A keyword, a symbol or a newline.
    Fixed(&'static str),
    Number(f64),
    /// As written, without the quotes.
    String(&'s [u8]),
    /// As written, without the slashes.
    Regex(&'s [u8]),
    Name(&'s str),
    /// A name with a `(` right after it.
    Callee(&'s str),
    End,
}

pub fn is_name(word: &[u8]) -> bool {
    word.first().is_some_and(|first| !first.is_ascii_digit()) && name_length(word) == word.len()
}

/// Each token with its offset. The last is always `End`.
pub fn tokenize<'s>(text: &'s [u8], budget: &Budget) -> Parsed<Vec<(Token<'s>, usize)>> {
    let mut tokens = Vec::new();
    let mut previous = Token::Fixed("\n");
    let mut expects_operand = true;
    // For each open parenthesis, whether a statement follows when it closes.
    let mut open_conditions = Vec::new();
    let mut offset = skip_blanks(text, 0);
    while offset < text.len() {
        budget.poll()?;
        budget.grow(&mut tokens, 1)?;
        let (token, length) = scan(text, offset, expects_operand)?;
        if token == Token::Fixed("(") {
            open_conditions.push(matches!(previous, Token::Fixed("if" | "while" | "for")));
        }
        expects_operand = match token {
            Token::Fixed(")") => open_conditions.pop().unwrap_or(false),
            Token::Fixed(fixed) => !matches!(fixed, "]" | "++" | "--"),
            _ => false,
        };
        let line_goes_on =
            matches!(previous, Token::Fixed("\n" | "{" | ";" | "," | "&&" | "||" | "?" | ":" | "do" | "else"));
        if !(line_goes_on && token == Token::Fixed("\n")) {
            tokens.push((token, offset));
            previous = token;
        }
        offset = skip_blanks(text, offset + length);
    }
    tokens.push((Token::End, text.len()));
    Ok(tokens)
}

fn skip_blanks(text: &[u8], mut offset: usize) -> usize {
    loop {
        offset += match &text[offset..] {
            [b' ' | b'\t' | b'\r', ..] => 1,
            [b'\\', b'\n', ..] => 2,
            [b'\\', b'\r', b'\n', ..] => 3,
            comment @ [b'#', ..] => memchr::memchr(b'\n', comment).unwrap_or(comment.len()),
            _ => return offset,
        };
    }
}

/// A slash starts a regex where an operand is expected, and elsewhere divides.
fn scan(text: &[u8], offset: usize, expects_operand: bool) -> Parsed<(Token<'_>, usize)> {
    let rest = &text[offset..];
    match rest {
        [b'"', body @ ..] => {
            let length = string_length(body).ok_or_else(|| Rejection::syntax(offset, "unterminated string"))?;
            Ok((Token::String(&body[..length]), length + 2))
        }
        [b'/', body @ ..] if expects_operand => {
            let length = regex_length(body).ok_or_else(|| Rejection::syntax(offset + 1, "unterminated regexp"))?;
            Ok((Token::Regex(&body[..length]), length + 2))
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let (value, length) = parse_constant(rest);
            Ok((Token::Number(value), length))
        }
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => Ok(scan_word(rest)),
        _ => match SYMBOLS.iter().find(|symbol| rest.starts_with(symbol.as_bytes())) {
            Some(symbol) => Ok((Token::Fixed(symbol), symbol.len())),
            None => Err(Rejection::syntax(offset, describe_stray(rest[0]))),
        },
    }
}

fn describe_stray(byte: u8) -> String {
    match byte {
        b'\\' => "backslash not last character on line".into(),
        b'.' | b'&' => "syntax error".into(),
        _ => format!("invalid char '{}' in expression", char::from(byte)),
    }
}

/// A number as source code writes it: decimal, `0x` hexadecimal, or octal after a `0`.
pub fn parse_constant(text: &[u8]) -> (f64, usize) {
    if let [b'0', b'x' | b'X', digits @ ..] = text {
        let length = 2 + digits.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        return parse_float_prefix(&text[..length]).unwrap_or_default();
    }
    let (value, length) = parse_decimal_prefix(text).unwrap_or_default();
    let written = &text[..length];
    if written.starts_with(b"0") && written.iter().all(|byte| matches!(byte, b'0'..=b'7')) {
        return (written.iter().fold(0.0, |sum, digit| sum * 8.0 + f64::from(digit - b'0')), length);
    }
    (value, length)
}

fn scan_word(text: &[u8]) -> (Token<'_>, usize) {
    let length = name_length(text);
    let word = str::from_utf8(&text[..length]).unwrap_or_default();
    let token = match KEYWORDS.iter().find(|keyword| **keyword == word) {
        Some(keyword) => Token::Fixed(keyword),
        None if text.get(length) == Some(&b'(') => Token::Callee(word),
        None => Token::Name(word),
    };
    (token, length)
}

/// A name may have a namespace, as in `inplace::suffix`.
fn name_length(text: &[u8]) -> usize {
    let word_length =
        |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    let length = word_length(text);
    match &text[length..] {
        [b':', b':', b'a'..=b'z' | b'A'..=b'Z' | b'_', rest @ ..] => length + 3 + word_length(rest),
        _ => length,
    }
}

fn string_length(body: &[u8]) -> Option<usize> {
    let mut length = 0;
    loop {
        match body.get(length)? {
            b'"' => return Some(length),
            b'\n' => return None,
            b'\\' => length += 2,
            _ => length += 1,
        }
    }
}

/// A slash inside brackets does not end the regex.
fn regex_length(body: &[u8]) -> Option<usize> {
    let (mut length, mut depth) = (0, 0);
    loop {
        let (step, new_depth) = match (body.get(length..)?, depth) {
            ([] | [b'\n', ..], _) => return None,
            ([b'/', ..], 0) => return Some(length),
            ([b'\\', ..], _) => (2, depth),
            ([b'[', b'^', b']', ..], 0) => (3, 1),
            ([b'[', b']', ..], 0) => (2, 1),
            ([b'[', ..], 0) | ([b'[', b':', ..], 1) => (1, depth + 1),
            ([b']', ..], 1..) => (1, depth - 1),
            _ => (1, depth),
        };
        (length, depth) = (length + step, new_depth);
    }
}
