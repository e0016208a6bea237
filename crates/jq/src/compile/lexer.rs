//! A filter's text as tokens.

use std::ops::Range;

use tenantbox_command::Budget;

use super::Language;
use crate::exception::Result;
use crate::value::{Value, number};

const KEYWORDS: [&str; 18] = [
    "and", "as", "break", "catch", "def", "elif", "else", "end", "foreach", "if", "import", "include", "label",
    "module", "or", "reduce", "then", "try",
];
/// Each comes before those that it starts with.
const SYMBOLS: [&str; 34] = [
    ".", "|=", "|", "(", ")", "[", "]", "{", "}", ",", ":", ";", "==", "!=", "<=", ">=", "=", "<", ">", "?//", "?",
    "+=", "-=", "*=", "//=", "//", "/=", "%=", "+", "-", "*", "/", "%", "$",
];

#[derive(Clone)]
pub enum Token<'s> {
    Symbol(&'static str),
    Keyword(&'s str),
    Name(&'s str),
    /// Without the `.`.
    Field(&'s str),
    /// Without the `$`.
    Variable(&'s str),
    /// Without the `@`.
    Format(&'s str),
    Literal(Value),
    StringStart,
    /// With its escapes still in it.
    StringText(&'s str),
    StringEnd,
    InterpolationStart,
    InterpolationEnd,
    Invalid,
    End,
}

#[derive(PartialEq)]
enum Within {
    Brackets(&'static str),
    String,
    Interpolation,
}

pub fn tokenize<'s>(text: &'s str, language: Language, budget: &Budget) -> Result<Vec<(Token<'s>, Range<usize>)>> {
    let (mut tokens, mut nesting, mut rest) = (Vec::new(), Vec::new(), text);
    loop {
        budget.poll()?;
        let is_in_string = nesting.last() == Some(&Within::String);
        if !is_in_string {
            rest = skip_blanks(rest);
        }
        if rest.is_empty() {
            return Ok(tokens);
        }
        let (token, length) = match language {
            _ if is_in_string => string_token(rest),
            Language::Jq => token(rest),
            Language::Yq => yq_token(rest),
        };
        let start = text.len() - rest.len();
        budget.grow(&mut tokens, 1)?;
        tokens.push((follow_nesting(token, &mut nesting), start..start + length));
        rest = &rest[length..];
    }
}

fn follow_nesting<'s>(token: Token<'s>, nesting: &mut Vec<Within>) -> Token<'s> {
    match token {
        Token::Symbol("(") => nesting.push(Within::Brackets(")")),
        Token::Symbol("[") => nesting.push(Within::Brackets("]")),
        Token::Symbol("{") => nesting.push(Within::Brackets("}")),
        Token::StringStart => nesting.push(Within::String),
        Token::InterpolationStart => nesting.push(Within::Interpolation),
        Token::StringEnd => _ = nesting.pop(),
        Token::Symbol(closer @ (")" | "]" | "}")) => match nesting.pop() {
            Some(Within::Interpolation) if closer == ")" => return Token::InterpolationEnd,
            Some(Within::Brackets(expected)) if closer == expected => {}
            _ => return Token::Invalid,
        },
        _ => {}
    }
    token
}

/// A comment goes on past a newline that a backslash escapes.
fn skip_blanks(mut rest: &str) -> &str {
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n']);
        if !rest.starts_with('#') {
            return rest;
        }
        loop {
            let line;
            (line, rest) = rest.split_once('\n').unwrap_or((rest, ""));
            let line = line.strip_suffix('\r').unwrap_or(line);
            if (line.len() - line.trim_end_matches('\\').len()).is_multiple_of(2) {
                break;
            }
        }
    }
}

fn token(rest: &str) -> (Token<'_>, usize) {
    match rest.as_bytes() {
        [b'"', ..] => (Token::StringStart, 1),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number_token(rest),
        [b'.', b'.', ..] => (Token::Symbol(".."), 2),
        [b'.', first, ..] if starts_name(*first) => prefixed(Token::Field, word(&rest[1..])),
        [b'$', first, ..] if starts_name(*first) => prefixed(Token::Variable, qualified_name(&rest[1..])),
        [b'@', first, ..] if is_in_name(*first) => prefixed(Token::Format, word(&rest[1..])),
        [first, ..] if starts_name(*first) => {
            let name = qualified_name(rest);
            (if KEYWORDS.contains(&name) { Token::Keyword(name) } else { Token::Name(name) }, name.len())
        }
        _ => match SYMBOLS.iter().find(|symbol| rest.starts_with(*symbol)) {
            Some(symbol) => (Token::Symbol(symbol), symbol.len()),
            None => (Token::Invalid, rest.ceil_char_boundary(1)),
        },
    }
}

/// yq's keys may be numbers or patterns, and have dashes in them. `...` is `..` with the keys as well.
fn yq_token(rest: &str) -> (Token<'_>, usize) {
    let is_in_key = |character: char| character.is_alphanumeric() || "_-*/@$".contains(character);
    match rest.strip_prefix('.').and_then(|after| after.split(|character| !is_in_key(character)).next()) {
        _ if rest.starts_with("...") => (Token::Symbol(".."), 3),
        Some(key) if !key.is_empty() => prefixed(Token::Field, key),
        _ => token(rest),
    }
}

fn prefixed<'s>(token: fn(&'s str) -> Token<'s>, name: &'s str) -> (Token<'s>, usize) {
    (token(name), name.len() + 1)
}

fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn is_in_name(byte: u8) -> bool {
    starts_name(byte) || byte.is_ascii_digit()
}

fn word(text: &str) -> &str {
    &text[..text.bytes().take_while(|byte| is_in_name(*byte)).count()]
}

/// As in `module::name`.
fn qualified_name(text: &str) -> &str {
    let mut length = word(text).len();
    while let [b':', b':', first, ..] = text.as_bytes()[length..]
        && starts_name(first)
    {
        length += 2 + word(&text[length + 2..]).len();
    }
    &text[..length]
}

fn number_token(text: &str) -> (Token<'_>, usize) {
    let bytes = text.as_bytes();
    let after_digits = |start: usize| start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut length = after_digits(0);
    if bytes.get(length) == Some(&b'.') {
        length = after_digits(length + 1);
    }
    if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[length..] {
        length = after_digits(length + 2);
    }
    (number::parse(&bytes[..length]).map_or(Token::Invalid, Token::Literal), length)
}

fn string_token(rest: &str) -> (Token<'_>, usize) {
    let mut length = 0;
    loop {
        length += match rest.as_bytes()[length..] {
            [b'"', ..] if length == 0 => return (Token::StringEnd, 1),
            [b'\\', b'(', ..] if length == 0 => return (Token::InterpolationStart, 2),
            [] | [b'"', ..] | [b'\\', b'(', ..] => return (Token::StringText(&rest[..length]), length),
            [b'\\', _, ..] => 2,
            _ => 1,
        };
    }
}
