//! JSON's strings and bare words. One that lies within a chunk is read where it is, and the rest are gathered first.

use memchr::memchr2;

use super::cursor::{Chunks, Cursor};
use super::escapes::{plain_prefix, unescape};
use crate::exception::{Exception, Result, error};
use crate::value::{Text, Value, number};

pub const RECORD_SEPARATOR: u8 = 0x1e;

#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

#[inline]
fn ends_word(byte: u8) -> bool {
    is_space(byte) || matches!(byte, b'"' | b'[' | b']' | b'{' | b'}' | b',' | b':' | RECORD_SEPARATOR)
}

impl<C: Chunks> Cursor<C> {
    /// The next byte that is not white space, which is not yet used.
    #[inline]
    pub(super) fn skip_space(&mut self) -> Result<Option<u8>> {
        loop {
            match self.peek()? {
                Some(byte) if is_space(byte) => {
                    self.advance(self.rest().iter().take_while(|byte| is_space(**byte)).count());
                }
                next => return Ok(next),
            }
        }
    }

    /// Reads on from just after the opening quote.
    #[inline(always)]
    pub(super) fn string(&mut self) -> Result<Text> {
        let rest = self.rest();
        let length = plain_prefix(rest);
        if rest.get(length) != Some(&b'"') {
            return self.awkward_string();
        }
        let text = Text::from_start_of(rest, length);
        self.advance(length + 1);
        Ok(text)
    }

    #[inline(never)]
    fn awkward_string(&mut self) -> Result<Text> {
        let mut raw = Vec::new();
        loop {
            self.budget.poll()?;
            let end = self.gather(&mut raw, |chunk| memchr2(b'"', b'\\', chunk))?;
            let end = end.ok_or_else(|| self.error_at_end("Unfinished string"))?;
            self.advance(1);
            if end == b'"' {
                break;
            }
            let escaped = self.peek()?.ok_or_else(|| self.error_at_end("Unfinished string"))?;
            self.advance(1);
            self.budget.grow(&mut raw, 2)?;
            raw.extend_from_slice(&[end, escaped]);
        }
        self.budget.reserve(raw.len())?;
        raw = unescape(&raw).map_err(|message| self.error_here(message))?;
        Ok(Text::decode(&raw, &self.budget)?)
    }

    /// A number, `true`, `false` or `null`.
    #[inline(always)]
    pub(super) fn word(&mut self) -> Result<Value> {
        if let Some((number, length)) = number::parse_natural(self.rest())
            && self.rest().get(length).is_some_and(|byte| ends_word(*byte))
        {
            self.advance(length);
            return Ok(Value::Number(number));
        }
        self.other_word()
    }

    fn other_word(&mut self) -> Result<Value> {
        let find_end = |chunk: &[u8]| chunk.iter().position(|byte| ends_word(*byte));
        let meaning = if let Some(length) = find_end(self.rest()) {
            let meaning = interpret(&self.rest()[..length]);
            self.advance(length);
            meaning
        } else {
            let mut word = Vec::new();
            self.gather(&mut word, find_end)?;
            interpret(&word)
        };
        meaning.map_err(|message| self.error_after_word(message))
    }

    /// jq sees that a word is over only at the byte after it.
    #[cold]
    pub(super) fn error_after_word(&mut self, message: &str) -> Exception {
        if self.rest().is_empty() {
            return self.error_at_end(message);
        }
        self.advance(1);
        self.error_here(message)
    }

    #[cold]
    pub(super) fn error_here(&self, message: &str) -> Exception {
        let position = self.position();
        error(format_args!("{message} at line {}, column {}", position.line, position.column))
    }

    #[cold]
    pub(super) fn error_at_end(&self, message: &str) -> Exception {
        self.error_here(&format!("{message} at EOF"))
    }
}

#[inline]
fn interpret(word: &[u8]) -> std::result::Result<Value, &'static str> {
    match word {
        b"true" => Ok(Value::Bool(true)),
        b"false" => Ok(Value::Bool(false)),
        b"null" => Ok(Value::Null),
        [b't' | b'f', ..] | [b'n', b'u', ..] => Err("Invalid literal"),
        [b'\'', ..] => Err("Invalid string literal; expected \", but got '"),
        _ => number::parse(word).ok_or("Invalid numeric literal"),
    }
}
