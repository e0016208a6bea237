//! Redirections and here-documents.

use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use tenantbox_command::abridged;

use super::ast::{Descriptor, HereBody, Part, Redirect, RedirectOperator};
use super::parser::{Parse, ParseError, Parser};
use super::word::Quoting;
use crate::name::identifier_length;

pub(super) struct PendingHereDocument {
    delimiter: Vec<u8>,
    is_quoted: bool,
    strip_tabs: bool,
    line: u32,
    body: Arc<OnceLock<HereBody>>,
}

impl Parser {
    pub(super) fn redirect(&mut self) -> Parse<Option<Redirect>> {
        self.skip_blanks();
        let start = self.position;
        let descriptor = self.descriptor();
        let spelling = self.operator().unwrap_or_default();
        let operator = match spelling {
            "<" => RedirectOperator::Read,
            ">" => RedirectOperator::Write,
            ">|" => RedirectOperator::Clobber,
            ">>" => RedirectOperator::Append,
            "<>" => RedirectOperator::ReadWrite,
            "<&" => RedirectOperator::CopyInput,
            ">&" => RedirectOperator::CopyOutput,
            "<<<" => RedirectOperator::HereString,
            "<<" | "<<-" => RedirectOperator::HereDocument { strip_tabs: spelling == "<<-", body: Arc::default() },
            "&>" if self.position == start => RedirectOperator::WriteBoth,
            "&>>" if self.position == start => RedirectOperator::AppendBoth,
            _ => {
                self.position = start;
                return Ok(None);
            }
        };
        self.eat(spelling);
        let target = self.required_word()?;
        if let RedirectOperator::HereDocument { strip_tabs, body } = operator.clone() {
            let (delimiter, is_quoted) = unquote(&target.source);
            let line = self.line();
            self.here_documents.push(PendingHereDocument { delimiter, is_quoted, strip_tabs, line, body });
        }
        Ok(Some(Redirect { descriptor, operator, target }))
    }

    fn descriptor(&mut self) -> Descriptor {
        if !self.peek().is_some_and(|byte| byte.is_ascii_digit() || byte == b'{') {
            return Descriptor::Default;
        }
        let word = self.bare_word();
        let is_variable = |name: &[u8]| match identifier_length(name) {
            0 => false,
            length => length == name.len() || (name[length] == b'[' && name.ends_with(b"]")),
        };
        let descriptor = match (word, word.to_str().ok().and_then(|digits| digits.parse().ok())) {
            (_, Some(number)) => Descriptor::Number(number),
            ([b'{', name @ .., b'}'], _) if is_variable(name) => Descriptor::Variable(name.to_vec()),
            _ => return Descriptor::Default,
        };
        self.position += word.len();
        descriptor
    }

    pub(super) fn read_here_documents(&mut self) -> Parse<()> {
        for document in std::mem::take(&mut self.here_documents) {
            self.budget.poll()?;
            let first_line = self.line();
            let source = self.here_text(&document)?;
            let parts = if document.is_quoted {
                vec![Part::Quoted(source.clone())]
            } else {
                let mut parser = Parser::new(&source, first_line, self.dialect.clone(), &self.budget);
                parser.depth = self.depth;
                let parsed = parser.whole_text(Quoting::HereDocument);
                self.has_met_extglob.update(|has_met| has_met || parser.has_met_extglob.get());
                match parsed {
                    Ok(parts) => parts,
                    Err(ParseError::Syntax { message, .. }) => vec![Part::Invalid(message)],
                    Err(stopped) => return Err(stopped),
                }
            };
            document.body.get_or_init(|| HereBody { parts, source, delimiter: document.delimiter });
        }
        Ok(())
    }

    fn here_text(&mut self, document: &PendingHereDocument) -> Parse<Vec<u8>> {
        let mut text = Vec::new();
        while self.peek().is_some() {
            self.budget.poll()?;
            while document.strip_tabs && self.eat("\t") {}
            // Within `$(...)`, the closing parenthesis may follow the delimiter on its line.
            if self.open_substitutions > 0
                && self.rest().strip_prefix(&document.delimiter[..]).is_some_and(|rest| rest.starts_with(b")"))
            {
                self.position += document.delimiter.len();
                return Ok(text);
            }
            let line_start = text.len();
            self.here_line(!document.is_quoted, &mut text)?;
            if text[line_start..] == document.delimiter {
                text.truncate(line_start);
                return Ok(text);
            }
            text.push(b'\n');
        }
        let (opened, wanted) = (document.line, document.delimiter.as_bstr());
        let warning = abridged(format_args!(
            "warning: here-document at line {opened} delimited by end-of-file (wanted `{wanted}')"
        ));
        let line = self.line().saturating_sub(u32::from(self.text.ends_with(b"\n")));
        self.warnings.push((line, warning));
        Ok(text)
    }

    fn here_line(&mut self, joins_continuations: bool, text: &mut Vec<u8>) -> Parse<()> {
        loop {
            let length = self.rest().find_byte(b'\n').unwrap_or(self.rest().len());
            let piece = &self.rest()[..length];
            let backslashes = piece.iter().rev().take_while(|&&byte| byte == b'\\').count();
            self.budget.grow(text, length + 1)?;
            text.extend_from_slice(piece);
            self.position += length;
            if !(self.eat("\n") && joins_continuations && backslashes % 2 == 1) {
                return Ok(());
            }
            self.budget.poll()?;
            text.pop();
        }
    }
}

/// A delimiter is not expanded, only unquoted. Also says whether it had any quotes.
fn unquote(source: &[u8]) -> (Vec<u8>, bool) {
    let mut text = Vec::new();
    let mut open_quote = None;
    let mut bytes = source.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match (byte, open_quote) {
            (b'$', None) if matches!(bytes.peek(), Some(b'\'' | b'"')) => {}
            (b'\'' | b'"', None) => open_quote = Some(byte),
            (_, Some(quote)) if byte == quote => open_quote = None,
            (b'\\', None) => text.extend(bytes.next()),
            (b'\\', Some(b'"')) if matches!(bytes.peek(), Some(b'"' | b'\\' | b'$' | b'`')) => {
                text.extend(bytes.next())
            }
            _ => text.push(byte),
        }
    }
    let is_quoted = text.len() != source.len();
    (text, is_quoted)
}
