//! Values as JSON text.

use bstr::ByteSlice;
use tenantbox_command::{Budget, Writer};

use super::escapes::{plain_prefix, write_escape};
use crate::exception::{Cause, Exception, Result};
use crate::value::{MOST_DEPTH, Text, Value, number};

const PIECE_BYTES: usize = 32 << 10;
const MOST_EXCERPT_BYTES: usize = 29;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Indent {
    /// All on one line.
    #[default]
    None,
    Spaces(usize),
    Tab,
}

#[derive(Clone, Default)]
pub struct Style {
    pub indent: Indent,
    pub sorts_keys: bool,
    pub is_ascii: bool,
    pub palette: Option<Palette>,
}

/// The terminal's attributes for each rank of value, and then for keys.
#[derive(Clone)]
pub struct Palette([Text; 8]);

impl Palette {
    const KEYS: usize = 7;

    /// The usual colours, with the first ones replaced by those in a value of `JQ_COLORS`.
    pub fn new(custom: &[u8]) -> Option<Self> {
        let mut colors = ["0;90", "0;39", "0;39", "0;39", "0;32", "1;39", "1;39", "1;34"].map(Text::from);
        let custom = custom.strip_suffix(b":").unwrap_or(custom);
        for (color, given) in colors.iter_mut().zip(custom.split_str(":").filter(|_| !custom.is_empty())) {
            *color = given.iter().all(|byte| byte.is_ascii_digit() || *byte == b';').then(|| Text::new(given))?;
        }
        Some(Self(colors))
    }
}

enum Destination<'a> {
    Stream(&'a Budget, &'a mut Writer),
    Memory(&'a Budget),
    /// It stops after a few bytes, so it needs no budget.
    Excerpt,
}

impl<'a> Destination<'a> {
    fn budget(&self) -> Option<&'a Budget> {
        if let Self::Stream(budget, _) | Self::Memory(budget) = *self { Some(budget) } else { None }
    }
}

struct Printer<'a> {
    out: &'a mut Vec<u8>,
    style: &'a Style,
    destination: Destination<'a>,
    /// The length of `out` at which to attend to the destination.
    pause_at: usize,
}

/// `buffer` is scratch space, kept between calls.
pub fn print(budget: &Budget, value: &Value, style: &Style, buffer: &mut Vec<u8>, writer: &mut Writer) -> Result<()> {
    buffer.clear();
    Printer { out: buffer, style, destination: Destination::Stream(budget, writer), pause_at: PIECE_BYTES }
        .value(value, 0)?;
    Ok(writer.write(buffer)?)
}

pub fn to_text(budget: &Budget, value: &Value, style: &Style) -> Result<Text> {
    let mut out = Vec::new();
    Printer { out: &mut out, style, destination: Destination::Memory(budget), pause_at: PIECE_BYTES }
        .value(value, 0)?;
    Ok(Text::from_vec(out))
}

/// What `tostring` gives: a string as it is, and anything else as JSON.
pub fn to_string(budget: &Budget, value: &Value) -> Result<Text> {
    value.as_text().map_or_else(|| to_text(budget, value, &Style::default()), |text| Ok(text.clone()))
}

pub fn excerpt(value: &Value) -> String {
    let (mut out, style) = (Vec::new(), &Style::default());
    _ = Printer { out: &mut out, style, destination: Destination::Excerpt, pause_at: MOST_EXCERPT_BYTES }
        .value(value, 0);
    let text = out.to_str_lossy();
    let ending = match value {
        _ if text.len() <= MOST_EXCERPT_BYTES => return text.into_owned(),
        Value::String(_) => "...\"",
        Value::Array(_) => "...]",
        Value::Object(_) => "...}",
        _ => "...",
    };
    [&text[..text.floor_char_boundary(MOST_EXCERPT_BYTES - ending.len())], ending].concat()
}

impl Printer<'_> {
    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        self.pause_if_due()?;
        if depth > MOST_DEPTH {
            self.out.extend_from_slice(b"<skipped: too deep>");
            return Ok(());
        }
        let color = value.rank();
        self.start_color(color);
        match value {
            Value::Null => self.out.extend_from_slice(b"null"),
            Value::Bool(false) => self.out.extend_from_slice(b"false"),
            Value::Bool(true) => self.out.extend_from_slice(b"true"),
            Value::Number(value) => number::write(*value, self.out),
            Value::Literal(literal) => self.out.extend_from_slice(literal.text.as_bytes()),
            Value::String(text) => self.string(text)?,
            Value::Array(items) => self.members(*b"[]", color, items.iter().map(|item| (None, item)), depth)?,
            Value::Object(object) if let Some(budget) = self.destination.budget().filter(|_| self.style.sorts_keys) => {
                let entries = object.sorted_entries(budget)?.into_iter().map(|(key, value)| (Some(key), value));
                self.members(*b"{}", color, entries, depth)?;
            }
            Value::Object(object) => {
                self.members(*b"{}", color, object.entries().iter().map(|(key, value)| (Some(key), value)), depth)?;
            }
        }
        self.end_color();
        Ok(())
    }

    fn members<'v>(
        &mut self,
        [open, close]: [u8; 2],
        color: usize,
        members: impl ExactSizeIterator<Item = (Option<&'v Text>, &'v Value)>,
        depth: usize,
    ) -> Result<()> {
        self.out.push(open);
        if members.len() > 0 {
            self.end_color();
            for (position, (key, value)) in members.enumerate() {
                if position > 0 {
                    self.punctuation(b',', color);
                }
                self.new_line(depth + 1);
                if let Some(key) = key {
                    self.key(key, color)?;
                }
                match self.destination.budget() {
                    Some(budget) if value.is_container() => budget.nest(|| self.value(value, depth + 1))?,
                    _ => self.value(value, depth + 1)?,
                }
            }
            self.pause_if_due()?;
            self.new_line(depth);
            self.start_color(color);
        }
        self.out.push(close);
        Ok(())
    }

    fn key(&mut self, key: &Text, color: usize) -> Result<()> {
        self.start_color(Palette::KEYS);
        self.string(key)?;
        self.end_color();
        self.punctuation(b':', color);
        if self.style.indent != Indent::None {
            self.out.push(b' ');
        }
        Ok(())
    }

    fn string(&mut self, mut rest: &[u8]) -> Result<()> {
        self.out.push(b'"');
        while !rest.is_empty() {
            self.pause_if_due()?;
            let piece = &rest[..rest.len().min(PIECE_BYTES)];
            let mut length = plain_prefix(piece);
            if self.style.is_ascii {
                length = piece[..length].find_non_ascii_byte().unwrap_or(length);
            }
            self.out.extend_from_slice(&piece[..length]);
            rest = &rest[length..];
            if length < piece.len() {
                let (character, size) = bstr::decode_utf8(rest);
                write_escape(character.unwrap_or(char::REPLACEMENT_CHARACTER), self.out);
                rest = &rest[size..];
            }
        }
        self.out.push(b'"');
        Ok(())
    }

    #[inline]
    fn new_line(&mut self, depth: usize) {
        let (filler, width) = match self.style.indent {
            Indent::None => return,
            Indent::Spaces(count) => (b' ', count * depth),
            Indent::Tab => (b'\t', depth),
        };
        self.out.push(b'\n');
        self.out.resize(self.out.len() + width, filler);
    }

    #[inline]
    fn punctuation(&mut self, byte: u8, color: usize) {
        self.start_color(color);
        self.out.push(byte);
        self.end_color();
    }

    #[inline]
    fn start_color(&mut self, color: usize) {
        if let Some(Palette(colors)) = &self.style.palette {
            self.out.extend([b"\x1b[", &colors[color][..], b"m"].into_iter().flatten());
        }
    }

    #[inline]
    fn end_color(&mut self) {
        if self.style.palette.is_some() {
            self.out.extend_from_slice(b"\x1b[0m");
        }
    }

    #[inline]
    fn pause_if_due(&mut self) -> Result<()> {
        if self.out.len() > self.pause_at { self.pause() } else { Ok(()) }
    }

    #[cold]
    fn pause(&mut self) -> Result<()> {
        match &mut self.destination {
            Destination::Stream(_, writer) => {
                writer.write(self.out)?;
                self.out.clear();
            }
            Destination::Memory(budget) => {
                budget.poll()?;
                budget.grow(self.out, 4 * PIECE_BYTES)?;
                self.pause_at = self.out.len() + PIECE_BYTES;
            }
            Destination::Excerpt => return Err(Exception::new(Cause::Enough)),
        }
        Ok(())
    }
}
