//! The ways to cut text into fields.

use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use tenantbox_command::Budget;

use super::Encoding;
use crate::halt::{Run, fatal};
use crate::regex::Regex;

pub enum Splitter {
    /// Runs of spaces, tabs and newlines, which are ignored at either end.
    Blanks,
    Byte(u8),
    /// A one-byte separator in a paragraph, where newlines separate too.
    ByteOrNewline(u8),
    Characters(Encoding),
    Separator(Rc<Regex>),
    /// `FPAT`: the regex matches the fields themselves.
    Content(Rc<Regex>, Encoding),
    /// `FIELDWIDTHS`: characters to skip and to take, for each field.
    Widths(Vec<(usize, usize)>, Encoding),
}

/// How far splitting has come.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    offset: usize,
    fields: usize,
    is_done: bool,
}

impl Splitter {
    pub fn from_widths(list: &[u8], encoding: Encoding, budget: &Budget) -> Run<Self> {
        budget.reserve(list.len().saturating_mul(size_of::<(usize, usize)>()))?;
        let number = |digits: &[u8]| digits.to_str().ok()?.parse().ok().filter(|&count: &usize| count > 0);
        let parse = |(index, word): (usize, &[u8])| {
            let (skip, width) = word.split_once_str(":").map_or((Some(0), word), |(skip, width)| (number(skip), width));
            skip.zip(if width == b"*" { Some(usize::MAX) } else { number(width) }).ok_or_else(|| {
                fatal(format_args!("invalid FIELDWIDTHS value, for field {}, near `{}'", index + 1, word.as_bstr()))
            })
        };
        Ok(Self::Widths(list.fields().enumerate().map(parse).collect::<Run<_>>()?, encoding))
    }

    /// Adds fields to `spans` until there are `count`. Says whether the text ran out first.
    #[inline]
    pub fn split(
        &self,
        text: &[u8],
        cursor: &mut Cursor,
        spans: &mut Vec<Range<usize>>,
        count: usize,
        budget: &Budget,
    ) -> Run<bool> {
        // Naming the usual splitters gives each a loop of its own, with no choice left inside.
        match self {
            Self::Blanks => Self::Blanks.split_in_loop(text, cursor, spans, count, budget),
            Self::Byte(byte) => Self::Byte(*byte).split_in_loop(text, cursor, spans, count, budget),
            other => other.split_in_loop(text, cursor, spans, count, budget),
        }
    }

    #[inline(always)]
    fn split_in_loop(
        &self,
        text: &[u8],
        cursor: &mut Cursor,
        spans: &mut Vec<Range<usize>>,
        count: usize,
        budget: &Budget,
    ) -> Run<bool> {
        let mut here = *cursor;
        while spans.len() < count {
            let Some(span) = self.next_field(text, &mut here, budget)? else { return Ok(true) };
            if spans.len() == spans.capacity() {
                budget.poll()?;
                budget.grow(spans, 1)?;
            }
            spans.push(span);
        }
        *cursor = here;
        Ok(false)
    }

    /// Where the next field is.
    #[inline(always)]
    pub fn next_field(&self, text: &[u8], cursor: &mut Cursor, budget: &Budget) -> Run<Option<Range<usize>>> {
        if cursor.is_done || text.is_empty() {
            return Ok(None);
        }
        let start = cursor.offset;
        let rest = &text[start..];
        let one_byte = |length: usize| start + length..start + length + 1;
        let separator = match self {
            Self::Byte(byte) => find_near(*byte, rest).map(one_byte),
            Self::ByteOrNewline(byte) => memchr::memchr2(*byte, b'\n', rest).map(one_byte),
            Self::Separator(regex) => regex.find_nonempty(text, start)?,
            Self::Blanks => return Ok(cursor.take(start, find_word(rest))),
            _ => return self.next_unseparated_field(text, cursor, budget),
        };
        let separator = separator.unwrap_or_else(|| {
            cursor.is_done = true;
            text.len()..text.len()
        });
        cursor.offset = separator.end;
        Ok(Some(start..separator.start))
    }

    fn next_unseparated_field(&self, text: &[u8], cursor: &mut Cursor, budget: &Budget) -> Run<Option<Range<usize>>> {
        let start = cursor.offset;
        let rest = &text[start..];
        let field = match self {
            _ if rest.is_empty() => None,
            Self::Characters(encoding) => Some(0..encoding.first_length(rest)),
            Self::Widths(widths, encoding) if let Some(&(skip, width)) = widths.get(cursor.fields) => {
                let skipped = encoding.prefix_length(rest, skip, budget)?;
                Some(skipped..skipped + encoding.prefix_length(&rest[skipped..], width, budget)?)
            }
            Self::Content(regex, encoding) => {
                let mut found = regex.find(text, start)?;
                // An empty match right behind a field is no field: a separator comes first.
                if cursor.fields > 0 && found == Some(start..start) {
                    found = regex.find(text, start + encoding.first_length(rest))?;
                }
                found.map(|found| found.start - start..found.end - start)
            }
            _ => None,
        };
        Ok(cursor.take(start, field))
    }
}

impl Cursor {
    /// Moves behind `field`, which is given relative to `start`.
    #[inline]
    fn take(&mut self, start: usize, field: Option<Range<usize>>) -> Option<Range<usize>> {
        self.is_done = field.is_none();
        let field = field?;
        self.fields += 1;
        self.offset = start + field.end;
        Some(start + field.start..self.offset)
    }
}

#[inline(always)]
fn find_word(text: &[u8]) -> Option<Range<usize>> {
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t' | b'\n');
    let start = text.iter().position(|byte| !is_blank(byte))?;
    let mut end = start;
    // Eight bytes at a time, up to the first that is a space or a control character.
    while let Some(word) = text[end..].first_chunk() {
        let length = first_below(u64::from_le_bytes(*word), b' ' + 1);
        end += length;
        if length < 8 {
            break;
        }
    }
    Some(start..text[end..].iter().position(is_blank).map_or(text.len(), |length| end + length))
}

/// Most fields are so short that looking at one word beats a call of `memchr`.
#[inline(always)]
fn find_near(byte: u8, text: &[u8]) -> Option<usize> {
    let Some((word, rest)) = text.split_first_chunk() else { return text.iter().position(|&other| other == byte) };
    match first_below(u64::from_le_bytes(*word) ^ repeated(byte), 1) {
        8 => memchr::memchr(byte, rest).map(|index| index + 8),
        index => Some(index),
    }
}

/// The index of the first byte of `word` that is less than `limit`, or 8.
#[inline]
fn first_below(word: u64, limit: u8) -> usize {
    (word.wrapping_sub(repeated(limit)) & !word & repeated(0x80)).trailing_zeros() as usize / 8
}

#[inline]
fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}
