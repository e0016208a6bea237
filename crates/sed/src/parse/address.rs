//! Addresses, and the delimited regexes that `s` has too.

use tenantbox_command::Error;
use tenantbox_pattern::{Regex, RegexOptions, Syntax};

use super::escapes::Purpose;
use super::{ParseError, Parser, Result};
use crate::script::{Address, Pattern, RangeEnd, Scope};

#[derive(Clone, Copy, Default)]
pub(super) struct Modifiers {
    pub(super) ignore_case: bool,
    pub(super) multiline: bool,
}

impl Parser<'_> {
    pub(super) fn scope(&mut self) -> Result<Scope> {
        let first = match self.range_end()? {
            None => return Ok(Scope::Everywhere),
            Some(RangeEnd::At(address)) => address,
            Some(_) => return Err(self.error("invalid usage of +N or ~N as first address")),
        };
        if !self.eat_after_blanks(b',') {
            return Ok(Scope::At(first));
        }
        let last = self.range_end()?.ok_or_else(|| self.error_at_next("unexpected `,'"))?;
        Ok(Scope::Range(first, last))
    }

    fn range_end(&mut self) -> Result<Option<RangeEnd>> {
        Ok(if self.eat_after_blanks(b'+') {
            Some(RangeEnd::After(self.number().unwrap_or(0)))
        } else if self.eat_after_blanks(b'~') {
            Some(RangeEnd::MultipleOf(self.number().unwrap_or(0)))
        } else {
            self.address()?.map(RangeEnd::At)
        })
    }

    fn address(&mut self) -> Result<Option<Address>> {
        if let Some(first) = self.number() {
            let step = if self.eat_after_blanks(b'~') { self.number().unwrap_or(0) } else { 0 };
            return Ok(Some(if step == 0 { Address::Line(first) } else { Address::Every { first, step } }));
        }
        if self.eat_after_blanks(b'$') {
            return Ok(Some(Address::Last));
        }
        if !self.eat_after_blanks(b'\\') && self.peek() != Some(b'/') {
            return Ok(None);
        }
        const UNTERMINATED: &str = "unterminated address regex";
        let delimiter = self.delimiter(UNTERMINATED)?;
        let regex = self.delimited(delimiter, true).ok_or_else(|| self.error(UNTERMINATED))?;
        let mut modifiers = Modifiers::default();
        loop {
            if self.eat_after_blanks(b'I') {
                modifiers.ignore_case = true;
            } else if self.eat_after_blanks(b'M') {
                modifiers.multiline = true;
            } else {
                return Ok(Some(Address::Matching(self.pattern(&regex, modifiers)?)));
            }
        }
    }

    pub(super) fn delimiter(&mut self, unterminated: &str) -> Result<u8> {
        match self.next() {
            Some(0xc2..) if self.dialect.utf8 => Err(self.error("delimiter character is not a single-byte character")),
            Some(delimiter) => Ok(delimiter),
            None => Err(self.error(unterminated)),
        }
    }

    /// Reads past the next `delimiter` on this line. One that was quoted loses its backslash.
    pub(super) fn delimited(&mut self, delimiter: u8, is_regex: bool) -> Option<Vec<u8>> {
        let mut text = Vec::new();
        loop {
            match self.next_on_line()? {
                byte if byte == delimiter => return Some(text),
                b'\\' => match self.next()? {
                    quoted if quoted == delimiter && (is_regex || quoted != b'&') => text.push(quoted),
                    quoted => text.extend([b'\\', quoted]),
                },
                b'[' if is_regex => {
                    let start = self.position - 1;
                    self.skip_bracket()?;
                    text.extend_from_slice(&self.source.text[start..self.position]);
                }
                byte => text.push(byte),
            }
        }
    }

    fn next_on_line(&mut self) -> Option<u8> {
        self.peek().filter(|&byte| byte != b'\n').and_then(|_| self.next())
    }

    /// A delimiter inside a bracket does not count.
    fn skip_bracket(&mut self) -> Option<()> {
        for optional in [b'^', b']'] {
            self.position += usize::from(self.peek() == Some(optional));
        }
        loop {
            match (self.next_on_line()?, self.peek()) {
                (b']', _) => return Some(()),
                (b'[', Some(kind @ (b':' | b'.' | b'='))) => {
                    self.next();
                    while self.next_on_line()? != kind || self.peek() != Some(b']') {}
                    self.next();
                }
                _ => {}
            }
        }
    }

    pub(super) fn pattern(&mut self, regex: &[u8], modifiers: Modifiers) -> Result<Pattern> {
        let Modifiers { ignore_case, multiline } = modifiers;
        if regex.is_empty() {
            self.script.reuses_regex = true;
            let is_modified = ignore_case || multiline;
            return if is_modified { Err(self.error("cannot specify modifiers on empty regexp")) } else { Ok(None) };
        }
        let syntax = if self.dialect.is_extended { Syntax::SedExtended } else { Syntax::Basic };
        let options =
            RegexOptions { syntax, ignore_case, multiline, utf8: self.dialect.utf8, ..RegexOptions::default() };
        let regex = Regex::new(&self.resolve(regex, Purpose::Regex)?, options).map_err(|error| self.error(error))?;
        if regex.has_bare_class_name() {
            return Err(ParseError::Other(Error::failed("character class syntax is [[:space:]], not [:space:]")));
        }
        Ok(Some(regex))
    }
}
