//! The sets of `tr`.

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Result, quote};

use crate::shared::input::is_space;

pub type Members = [bool; 256];

#[derive(Clone, Copy)]
pub enum Class {
    Lower,
    Upper,
    Other(fn(&u8) -> bool),
}

impl Class {
    fn named(name: &[u8]) -> Option<Self> {
        Some(Self::Other(match name {
            b"lower" => return Some(Self::Lower),
            b"upper" => return Some(Self::Upper),
            b"alnum" => u8::is_ascii_alphanumeric,
            b"alpha" => u8::is_ascii_alphabetic,
            b"blank" => |byte| b" \t".contains(byte),
            b"cntrl" => u8::is_ascii_control,
            b"digit" => u8::is_ascii_digit,
            b"graph" => u8::is_ascii_graphic,
            b"print" => |byte| (b' '..=b'~').contains(byte),
            b"punct" => u8::is_ascii_punctuation,
            b"space" => |&byte| is_space(byte),
            b"xdigit" => u8::is_ascii_hexdigit,
            _ => return None,
        }))
    }
}

#[derive(Clone, Copy)]
pub enum Part {
    Range(u8, u8),
    Class(Class),
    /// `[=c=]`
    Equivalent(u8),
    /// `[c*n]`
    Repeat(u8, usize),
    /// `[c*]`, until its length is known.
    Fill(u8),
}

impl Part {
    /// Its bytes in order, each once.
    fn distinct(self) -> impl Iterator<Item = u8> {
        let (range, test): (_, fn(&u8) -> bool) = match self {
            Self::Range(first, last) => (first..=last, |_| true),
            Self::Class(Class::Lower) => (b'a'..=b'z', |_| true),
            Self::Class(Class::Upper) => (b'A'..=b'Z', |_| true),
            Self::Class(Class::Other(test)) => (0..=127, test),
            Self::Repeat(byte, 0) | Self::Fill(byte) => (byte..=byte, |_| false),
            Self::Equivalent(byte) | Self::Repeat(byte, _) => (byte..=byte, |_| true),
        };
        range.filter(test)
    }

    fn repeats(self) -> usize {
        if let Self::Repeat(_, count) = self { count } else { 1 }
    }

    fn len(self) -> usize {
        self.distinct().count() * self.repeats()
    }
}

pub struct Set {
    pub parts: Vec<Part>,
}

/// A byte of an operand. One that was escaped has no special meaning.
#[derive(Clone, Copy, PartialEq)]
enum Token {
    Plain(u8),
    Escaped(u8),
}

use Token::{Escaped, Plain};

impl Token {
    fn byte(self) -> u8 {
        let (Plain(byte) | Escaped(byte)) = self;
        byte
    }
}

impl Set {
    pub fn parse(context: &mut Context, text: &[u8]) -> Result<Self> {
        context.budget.reserve(text.len().saturating_mul(2 * size_of::<Part>()))?;
        let tokens = unescape(context, text);
        let mut parts = Vec::new();
        let mut rest = &tokens[..];
        while let Some(first) = rest.first() {
            context.budget.poll()?;
            let (part, length) = match (parse_brackets(rest)?, rest) {
                (Some(bracketed), _) => bracketed,
                (None, [_, Plain(b'-'), last, ..]) => (range(first.byte(), last.byte())?, 3),
                (None, _) => (Part::Range(first.byte(), first.byte()), 1),
            };
            parts.push(part);
            rest = &rest[length..];
        }
        Ok(Self { parts })
    }

    pub fn len(&self) -> usize {
        self.parts.iter().fold(0, |length, part| length.saturating_add(part.len()))
    }

    pub fn bytes(&self) -> impl Iterator<Item = u8> {
        self.parts.iter().flat_map(|part| part.distinct().flat_map(|byte| std::iter::repeat_n(byte, part.repeats())))
    }

    /// Each part, with how many bytes come before it.
    pub fn offsets(&self) -> impl Iterator<Item = (usize, &Part)> {
        self.parts.iter().scan(0usize, |offset, part| {
            let start = *offset;
            *offset = start.saturating_add(part.len());
            Some((start, part))
        })
    }

    pub fn members(&self) -> Members {
        let mut members = [false; 256];
        self.parts.iter().flat_map(|part| part.distinct()).for_each(|byte| members[usize::from(byte)] = true);
        members
    }

    pub fn complement(&self) -> Self {
        let members = self.members();
        let others = (0..=u8::MAX).filter(|&byte| !members[usize::from(byte)]);
        Self { parts: others.map(|byte| Part::Range(byte, byte)).collect() }
    }

    pub fn has_class(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Class(_)))
    }

    pub fn fill_count(&self) -> usize {
        self.parts.iter().filter(|part| matches!(part, Part::Fill(_))).count()
    }

    pub fn fill_to(&mut self, length: usize) {
        let missing = length.saturating_sub(self.len());
        for part in &mut self.parts {
            if let Part::Fill(byte) = *part {
                *part = Part::Repeat(byte, missing);
            }
        }
    }
}

fn unescape(context: &mut Context, mut text: &[u8]) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len());
    loop {
        let (token, length) = match *text {
            [] => return tokens,
            [b'\\'] => {
                context.warn("warning: an unescaped backslash at end of string is not portable");
                (Plain(b'\\'), 1)
            }
            [b'\\', b'0'..=b'7', ..] => octal_escape(context, &text[1..]),
            [b'\\', letter, ..] => (Escaped(b"abtnvfr".find_byte(letter).map_or(letter, |index| 7 + index as u8)), 2),
            [byte, ..] => (Plain(byte), 1),
        };
        tokens.push(token);
        text = &text[length..];
    }
}

fn octal_escape(context: &mut Context, text: &[u8]) -> (Token, usize) {
    let mut digits = &text[..text.iter().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count()];
    if let [b'4'..=b'7', _, third] = *digits {
        let (all, kept, third) = (digits.as_bstr(), digits[..2].as_bstr(), char::from(third));
        context.warn(format_args!(
            "warning: the ambiguous octal escape \\{all} is being\n\tinterpreted as the 2-byte sequence \\0{kept}, {third}"
        ));
        digits = &digits[..2];
    }
    (Escaped(digits.iter().fold(0, |value, digit| value * 8 + (digit - b'0'))), 1 + digits.len())
}

fn range(first: u8, last: u8) -> Result<Part> {
    if first <= last {
        return Ok(Part::Range(first, last));
    }
    let show = |byte: u8| if (b' '..=b'~').contains(&byte) { char::from(byte).into() } else { format!("\\{byte:03o}") };
    let (first, last) = (show(first), show(last));
    Err(Error::failed(format_args!("range-endpoints of '{first}-{last}' are in reverse collating sequence order")))
}

/// The `[:class:]`, `[=c=]` or `[c*n]` that `tokens` start with, and its length.
fn parse_brackets(tokens: &[Token]) -> Result<Option<(Part, usize)>> {
    let [Plain(b'['), kind @ Plain(b':' | b'='), inside @ ..] = tokens else { return parse_repeat(tokens) };
    let Some(length) = inside.windows(2).position(|pair| pair == [*kind, Plain(b']')]) else {
        return parse_repeat(tokens);
    };
    let name = to_bytes(&inside[..length]);
    let fault = match (kind.byte(), &name[..], Class::named(&name)) {
        (b':', _, Some(class)) => return Ok(Some((Part::Class(class), length + 4))),
        (b'=', &[byte], _) => return Ok(Some((Part::Equivalent(byte), length + 4))),
        (b':', [], _) => "missing character class name '[::]'".to_owned(),
        (_, [], _) => "missing equivalence class character '[==]'".to_owned(),
        (b':', ..) => format!("invalid character class {}", quote::curly(&name)),
        _ => format!("{}: equivalence class operand must be a single character", name.as_bstr()),
    };
    parse_repeat(tokens).ok().flatten().map(Some).ok_or_else(|| Error::failed(fault))
}

fn parse_repeat(tokens: &[Token]) -> Result<Option<(Part, usize)>> {
    let [Plain(b'['), repeated, Plain(b'*'), rest @ ..] = tokens else { return Ok(None) };
    let mut unescaped = rest.iter().take_while(|token| matches!(token, Plain(_)));
    let Some(length) = unescaped.position(|&token| token == Plain(b']')) else { return Ok(None) };
    let digits = to_bytes(&rest[..length]);
    let radix = if digits.starts_with(b"0") { 8 } else { 10 };
    let count = if digits.is_empty() { Ok(0) } else { usize::from_str_radix(&digits.to_str_lossy(), radix) };
    match count {
        Ok(0) => Ok(Some((Part::Fill(repeated.byte()), length + 4))),
        Ok(count) => Ok(Some((Part::Repeat(repeated.byte(), count), length + 4))),
        Err(_) => Err(Error::failed(format_args!("invalid repeat count {} in [c*n] construct", quote::curly(&digits)))),
    }
}

fn to_bytes(tokens: &[Token]) -> Vec<u8> {
    tokens.iter().map(|token| token.byte()).collect()
}
