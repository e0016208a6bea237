//! Messages that point into a filter's text.

use std::ops::Range;

use super::lexer::Token;
use super::parser::{Parser, Source};
use crate::exception::{Exception, error};

/// Each one quotes a line of the filter, so an endless list would be costly as well as useless.
const MOST_MISTAKES: usize = 100;

impl Source<'_> {
    pub fn line_at(&self, offset: usize) -> usize {
        self.text[..offset].matches('\n').count() + 1
    }

    pub fn locate(&self, message: &str, span: Range<usize>) -> String {
        let line_start = self.text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = self.text[line_start..].split('\n').next().unwrap_or_default();
        let column = span.start - line_start;
        let (indent, marks) = (" ".repeat(column), "^".repeat(span.len().min(line.len() - column).max(1)));
        let place = format!("{}, line {}, column {}", self.name, self.line_at(span.start), column + 1);
        format!("{message} at {place}:\n    {line}\n    {indent}{marks}")
    }
}

impl Parser<'_, '_, '_> {
    /// Notes a mistake that the parser can go on from.
    pub fn note(&mut self, message: &str, span: Range<usize>) {
        if self.compiler.mistakes.len() < MOST_MISTAKES {
            self.compiler.mistakes.push(self.source.locate(message, span));
        }
    }

    pub fn fail(&self, message: &str, span: Range<usize>) -> Exception {
        error(self.source.locate(message, span))
    }

    /// A syntax error at the next token.
    pub fn unexpected(&self, expected: &str) -> Exception {
        let found = match self.peek() {
            Token::Symbol(symbol) if symbol.len() == 1 => &format!("'{symbol}'"),
            Token::Symbol(text) | Token::Keyword(text) => *text,
            Token::Name(_) => "IDENT",
            Token::Field(_) => "FIELD",
            Token::Variable(_) => "BINDING",
            Token::Format(_) => "FORMAT",
            Token::Literal(_) => "LITERAL",
            Token::StringStart => "QQSTRING_START",
            Token::StringText(_) => "QQSTRING_TEXT",
            Token::StringEnd => "QQSTRING_END",
            Token::InterpolationStart => "QQSTRING_INTERP_START",
            Token::InterpolationEnd => "QQSTRING_INTERP_END",
            Token::Invalid => "INVALID_CHARACTER",
            Token::End => "end of file",
        };
        let expecting = if expected.is_empty() { "" } else { ", expecting " };
        self.fail(&format!("syntax error, unexpected {found}{expecting}{expected}"), self.span())
    }
}
