//! What starts with `$`, a backquote, `<(` or `>(`.

use std::sync::Arc;

use super::ast::{Arithmetic, List, Operation, Parameter, Part, Reference};
use super::parser::{Parse, ParseError, Parser};
use super::word::Quoting;
use crate::arithmetic::Tree;
use crate::escape::{self, Escapes};
use crate::name::{Name, identifier_length};

pub(super) const SPECIAL_PARAMETERS: &[u8] = b"@*#?-$!";

impl Parser {
    /// Passes a `$` and what it introduces. `None` if it introduces nothing.
    pub(super) fn dollar(&mut self, quoting: Quoting) -> Parse<Option<Part>> {
        let start = self.position;
        self.position += 1;
        self.skip_continuations();
        let quotes_open = matches!(quoting, Quoting::None | Quoting::DoubleInBraces);
        let plain = |reference| {
            Part::Parameter(Box::new(Parameter { reference, indirect: false, operation: Operation::Value }))
        };
        Ok(Some(match self.peek() {
            Some(b'{') => self.nested(|parser| parser.braced_parameter(start, quoting))?,
            Some(b'(') => match self.double_parenthesized()? {
                Some(expression) => Part::Arithmetic(Box::new(expression)),
                None => Part::Command(self.substituted_list()?),
            },
            Some(b'[') => Part::Arithmetic(Box::new(self.subscript()?)),
            Some(b'\'') if quotes_open => self.ansi_c_quoted()?,
            Some(b'"') if quotes_open => self.double_quoted()?,
            Some(digit @ b'0'..=b'9') => {
                self.position += 1;
                plain(Reference::Positional(usize::from(digit - b'0')))
            }
            Some(special) if SPECIAL_PARAMETERS.contains(&special) => {
                self.position += 1;
                plain(Reference::Special(special))
            }
            _ => return Ok(self.identifier().map(Part::Variable)),
        }))
    }

    pub(super) fn identifier(&mut self) -> Option<Name> {
        let length = identifier_length(self.rest());
        let name = (length > 0).then(|| Name::new(&self.rest()[..length]));
        self.position += length;
        name
    }

    fn ansi_c_quoted(&mut self) -> Parse<Part> {
        let raw = self.text_until(b'\'', |_| false)?;
        let mut text = Vec::new();
        escape::decode(&raw, Escapes::AnsiC, &mut text);
        text.truncate(memchr::memchr(0, &text).unwrap_or(text.len()));
        Ok(Part::Quoted(text))
    }

    pub(super) fn backquoted(&mut self, quoting: Quoting) -> Parse<Part> {
        let loses_backslash =
            |byte| matches!(byte, b'$' | b'`' | b'\\') || (byte == b'"' && quoting == Quoting::Double);
        self.text_until(b'`', loses_backslash).map(Part::Backquoted)
    }

    /// The text between the quote here and the next one that no backslash hides.
    fn text_until(&mut self, quote: u8, loses_backslash: impl Fn(u8) -> bool) -> Parse<Vec<u8>> {
        let start = self.position;
        let mut text = Vec::new();
        loop {
            self.budget.poll()?;
            self.position += 1;
            match (self.peek(), self.peek_at(1)) {
                (None, _) => return Err(self.unclosed(char::from(quote), start)),
                (Some(b'\\'), Some(escaped)) => {
                    text.extend((!loses_backslash(escaped)).then_some(b'\\'));
                    text.push(escaped);
                    self.position += 1;
                }
                (Some(byte), _) if byte == quote => {
                    self.position += 1;
                    return Ok(text);
                }
                (Some(byte), _) => text.push(byte),
            }
        }
    }

    pub(super) fn process_substitution(&mut self) -> Parse<Part> {
        let is_input = self.at("<");
        self.position += 1;
        Ok(Part::Process { is_input, body: Arc::new(self.substituted_list()?) })
    }

    /// `(...)`. A newline within it does not start the here-documents of the line around it.
    fn substituted_list(&mut self) -> Parse<List> {
        self.position += 1;
        let outer_documents = std::mem::take(&mut self.here_documents);
        self.open_substitutions += 1;
        let list = self.optional_list();
        self.open_substitutions -= 1;
        self.here_documents.splice(..0, outer_documents);
        let list = list?;
        if self.peek().is_none() {
            let line = self.line().saturating_add(u32::from(!self.text.ends_with(b"\n")));
            let message = "unexpected EOF while looking for matching `)'".into();
            return Err(ParseError::Syntax { line, message, quoted_line: None });
        }
        self.expect_operator(")")?;
        Ok(list)
    }

    /// `((...))`. `None`, with nothing passed, if the parentheses do not close together and so hold commands.
    pub(super) fn double_parenthesized(&mut self) -> Parse<Option<Arithmetic>> {
        let start = self.position;
        if !self.eat("((") {
            return Ok(None);
        }
        let documents = self.here_documents.len();
        match self.arithmetic(b")") {
            Ok(expression) if self.eat("))") => return Ok(Some(expression)),
            Ok(_) if self.peek().is_none() => return Err(self.unclosed(')', start)),
            Err(error) if matches!(error, ParseError::Stopped(_)) || self.is_too_deep => return Err(error),
            _ => {}
        }
        self.here_documents.truncate(documents);
        self.position = start;
        Ok(None)
    }

    /// An expression, up to one of `enders` outside its own parentheses and its own `?:`.
    pub(super) fn arithmetic(&mut self, enders: &[u8]) -> Parse<Arithmetic> {
        let (mut parentheses, mut questions) = (0usize, 0usize);
        self.expression(Quoting::Arithmetic, |byte| {
            match byte {
                b'(' => parentheses += 1,
                b'?' => questions += 1,
                b')' if parentheses > 0 => parentheses -= 1,
                b':' if questions > 0 => questions -= 1,
                _ => return (parentheses == 0 || byte == b'}') && enders.contains(&byte),
            }
            false
        })
    }

    /// Up to the `]` that closes a subscript.
    pub(super) fn subscript_expression(&mut self) -> Parse<Arithmetic> {
        let mut brackets = 0usize;
        self.expression(Quoting::None, |byte| {
            match byte {
                b'[' => brackets += 1,
                b']' if brackets > 0 => brackets -= 1,
                _ => return byte == b']',
            }
            false
        })
    }

    fn expression(&mut self, quoting: Quoting, is_end: impl FnMut(u8) -> bool) -> Parse<Arithmetic> {
        let start = self.position;
        let parts = self.nested(|parser| parser.parts_until(quoting, is_end))?;
        let tree = Tree::with_holes(&parts, &self.budget)?;
        Ok(Arithmetic { parts, tree, source: self.source_since(start)? })
    }
}
