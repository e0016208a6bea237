//! The keys of `sort`: which part of a line each one is, and how it compares.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use bstr::ByteSlice;
use tenantbox_command::{Args, Budget, Context, Error, Result, choose, quote};
use tenantbox_format::version;

use super::encode;
use crate::shared::argument;
use crate::shared::input::{field_length, is_blank, skip_blanks, skip_field};
use crate::shared::random::Random;

/// The letters that change how a key compares, in the order that messages list them.
const LETTERS: &[u8] = b"bdfghiMnRrV";

/// A subset of [`LETTERS`].
#[derive(Clone, Copy, Default, PartialEq)]
struct Letters(u64);

impl Letters {
    const fn of(mut letters: &[u8]) -> Self {
        let mut bits = 0;
        while let [letter, rest @ ..] = letters {
            bits |= 1 << (*letter - b'A');
            letters = rest;
        }
        Self(bits)
    }

    #[inline]
    fn has_any(self, letters: &[u8]) -> bool {
        self.0 & Self::of(letters).0 != 0
    }

    fn check_compatible(self) -> Result<()> {
        let kinds: [&[u8]; 5] = [b"g", b"h", b"M", b"n", b"diRV"];
        if kinds.iter().filter(|kind| self.has_any(kind)).count() <= 1 {
            return Ok(());
        }
        let is_listed = |letter: &u8| self.has_any(&[*letter]) && (*letter != b'i' || !self.has_any(b"d"));
        let listed: Vec<u8> = b"dfghiMnRV".iter().copied().filter(is_listed).collect();
        Err(Error::failed(format_args!("options '-{}' are incompatible", listed.as_bstr())))
    }
}

#[derive(Clone, Copy, Default)]
struct Position {
    /// From 0.
    field: usize,
    /// How many bytes of the field come before the position. For an end, 0 means all.
    offset: usize,
    skips_blanks: bool,
}

#[derive(Default)]
struct Key {
    start: Position,
    end: Option<Position>,
    letters: Letters,
}

pub struct Keys {
    keys: Vec<Key>,
    separator: Option<u8>,
    salt: u64,
}

impl Keys {
    pub fn from_args(context: &Context, args: &Args) -> Result<Self> {
        let mut keys = args.values("-k").map(Key::parse).collect::<Result<Vec<_>>>()?;
        let global = global_letters(args)?;
        if keys.is_empty() && global.has_any(b"bdfghiMnRV") {
            keys.push(Key::default());
        }
        for key in &mut keys {
            if key.letters == Letters::default() {
                key.letters = global;
                key.start.skips_blanks = global.has_any(b"b");
                key.end = key.end.map(|end| Position { skips_blanks: key.start.skips_blanks, ..end });
            }
            key.letters.check_compatible()?;
        }
        let is_random = keys.iter().any(|key| key.letters.has_any(b"R"));
        let salt = if is_random { Random::new(context, args.value("--random-source"))?.salt()? } else { 0 };
        Ok(Self { keys, separator: separator(args)?, salt })
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// Appends the string that stands for the keys of `line`.
    pub fn encode(&self, line: &[u8], encoded: &mut Vec<u8>, budget: &Budget) -> Result<()> {
        for key in &self.keys {
            budget.poll()?;
            let text = key.text(line, self.separator);
            budget.grow(encoded, encode::size_bound(&text))?;
            let start = encoded.len();
            self.encode_key(key.letters, &text, encoded);
            if key.letters.has_any(b"r") {
                encode::invert(&mut encoded[start..]);
            }
        }
        Ok(())
    }

    #[inline]
    fn encode_key(&self, letters: Letters, text: &[u8], encoded: &mut Vec<u8>) {
        match letters {
            _ if letters.has_any(b"n") => encode::decimal(text, encoded),
            _ if letters.has_any(b"g") => encode::general_number(text, encoded),
            _ if letters.has_any(b"h") => encode::size(text, encoded),
            _ if letters.has_any(b"M") => encode::month(text, encoded),
            _ if letters.has_any(b"R") => {
                let mut hasher = DefaultHasher::new();
                (self.salt, text).hash(&mut hasher);
                encoded.extend(hasher.finish().to_be_bytes());
                encode::text(text, encoded);
            }
            _ if letters.has_any(b"V") => version::append_key(text, encoded),
            _ => encode::text(text, encoded),
        }
    }
}

fn global_letters(args: &Args) -> Result<Letters> {
    let kinds = [
        ("general-numeric", b'g'),
        ("human-numeric", b'h'),
        ("month", b'M'),
        ("numeric", b'n'),
        ("random", b'R'),
        ("version", b'V'),
    ];
    let mut letters = Letters::default();
    for (name, value) in args.options() {
        let letter = match (name.as_bytes(), value) {
            (b"--sort", Some(kind)) => choose("--sort", kind, &kinds)?,
            (&[_, letter], _) if LETTERS.contains(&letter) => letter,
            _ => continue,
        };
        letters.0 |= Letters::of(&[letter]).0;
    }
    Ok(letters)
}

fn separator(args: &Args) -> Result<Option<u8>> {
    args.values("-t").try_fold(None, |earlier, text| {
        let byte = match text {
            [] => return Err(Error::failed("empty tab")),
            &[byte] => byte,
            b"\\0" => 0,
            _ => return Err(Error::failed(format_args!("multi-character tab {}", quote::curly(text)))),
        };
        if earlier.is_some_and(|earlier| earlier != byte) {
            Err(Error::failed("incompatible tabs"))
        } else {
            Ok(Some(byte))
        }
    })
}

impl Key {
    fn parse(whole: &[u8]) -> Result<Self> {
        let mut key = Self::default();
        let mut rest = whole;
        key.start = key.parse_position(whole, &mut rest, true)?;
        if let Some(after_comma) = rest.strip_prefix(b",") {
            rest = after_comma;
            key.end = Some(key.parse_position(whole, &mut rest, false)?);
        }
        if rest.is_empty() { Ok(key) } else { Err(invalid_key("stray character in field spec", whole)) }
    }

    fn parse_position(&mut self, whole: &[u8], rest: &mut &[u8], is_start: bool) -> Result<Position> {
        let field = take_count(rest, if is_start { "at field start" } else { "after ','" })?;
        let field = field.checked_sub(1).ok_or_else(|| invalid_key("field number is zero", whole))?;
        let mut offset = 0;
        if let Some(after_point) = rest.strip_prefix(b".") {
            *rest = after_point;
            let byte = take_count(rest, "after '.'")?;
            offset = byte.checked_sub(is_start.into()).ok_or_else(|| invalid_key("character offset is zero", whole))?;
        }
        let (letters, after) = rest.split_at(rest.iter().take_while(|letter| LETTERS.contains(letter)).count());
        *rest = after;
        self.letters.0 |= Letters::of(letters).0;
        Ok(Position { field, offset, skips_blanks: letters.contains(&b'b') })
    }

    /// The part of `line` that the key compares, less what it ignores.
    #[inline]
    fn text<'a>(&self, line: &'a [u8], separator: Option<u8>) -> Cow<'a, [u8]> {
        let start_field = skip_fields(line, self.start.field, separator);
        let after_end = self.end.map_or(&[][..], |end| {
            let end_field = match end.field.checked_sub(self.start.field) {
                Some(further) => skip_fields(start_field, further, separator),
                None => skip_fields(line, end.field, separator),
            };
            if end.offset == 0 { after_field(end_field, separator) } else { end.advance(end_field) }
        });
        let from_start = self.start.advance(start_field);
        let text = &from_start[..from_start.len().saturating_sub(after_end.len())];
        if self.letters.has_any(b"dfi") { Cow::Owned(self.filter(text)) } else { Cow::Borrowed(text) }
    }

    fn filter(&self, text: &[u8]) -> Vec<u8> {
        let mut kept = if self.letters.has_any(b"f") { text.to_ascii_uppercase() } else { text.to_vec() };
        if self.letters.has_any(b"d") {
            kept.retain(|&byte| byte.is_ascii_alphanumeric() || is_blank(byte));
        } else if self.letters.has_any(b"i") {
            kept.retain(|byte| (b' '..=b'~').contains(byte));
        }
        kept
    }
}

impl Position {
    /// From the start of its field to the position itself.
    #[inline]
    fn advance(self, field: &[u8]) -> &[u8] {
        let field = if self.skips_blanks { skip_blanks(field) } else { field };
        field.get(self.offset..).unwrap_or_default()
    }
}

#[inline]
fn after_field(text: &[u8], separator: Option<u8>) -> &[u8] {
    match separator {
        Some(separator) => &text[field_length(text, separator)..],
        None => skip_field(text),
    }
}

#[inline]
fn skip_fields(mut text: &[u8], count: usize, separator: Option<u8>) -> &[u8] {
    for _ in 0..count.min(text.len()) {
        text = after_field(text, separator).get(usize::from(separator.is_some())..).unwrap_or_default();
    }
    text
}

fn take_count(rest: &mut &[u8], place: &str) -> Result<usize> {
    let (count, after) = argument::leading_number(rest).ok_or_else(|| {
        Error::failed(format_args!("invalid number {place}: invalid count at start of {}", quote::curly(rest)))
    })?;
    *rest = after;
    Ok(count)
}

fn invalid_key(fault: &str, key: &[u8]) -> Error {
    Error::failed(format_args!("{fault}: invalid field specification {}", quote::curly(key)))
}
