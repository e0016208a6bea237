//! Object construction.

use super::lexer::Token;
use super::parser::Parser;
use crate::exception::Result;
use crate::program::{Node, NodeId};

impl Parser<'_, '_, '_> {
    /// Reads on from just after the `{`.
    pub fn object(&mut self) -> Result<NodeId> {
        let mut entries = Vec::new();
        while self.peek_mark() != "}" {
            entries.push(self.nested(Self::entry)?);
            if !self.accept(",") {
                break;
            }
        }
        self.expect("}")?;
        Ok(self.compiler.object(entries))
    }

    fn entry(&mut self) -> Result<[NodeId; 2]> {
        if self.is_yq() && self.starts_yq_key() {
            return self.yq_entry();
        }
        if let &Token::Variable(name) = self.peek() {
            let variable = self.variable()?;
            return Ok(if self.accept(":") {
                [variable, self.entry_value()?]
            } else {
                [self.compiler.constant(name), variable]
            });
        }
        let is_computed = self.peek_mark() == "(";
        let key = self.key()?;
        if is_computed || self.peek_mark() == ":" {
            self.expect(":")?;
            return Ok([key, self.entry_value()?]);
        }
        let input = self.add(Node::Identity);
        Ok([key, self.compiler.index(input, key)])
    }

    fn entry_value(&mut self) -> Result<NodeId> {
        if self.is_yq() {
            return self.yq_condition();
        }
        let stages = self.separated("|", Self::expression)?;
        Ok(self.compiler.pipeline(stages))
    }

    /// A word, a string or a query in parentheses.
    pub fn key(&mut self) -> Result<NodeId> {
        if let &(Token::Name(word) | Token::Keyword(word)) = self.peek() {
            self.advance();
            return Ok(self.compiler.constant(word));
        }
        if self.starts_string(0) {
            return self.string();
        }
        if !self.accept("(") {
            return Err(self.unexpected(""));
        }
        let start = self.span().start;
        let key = self.query()?;
        if let Some(Err(not_a_string)) = self.compiler.constant_of(key).map(|key| key.clone().into_key()) {
            self.note(not_a_string.message()?.as_str(), self.span_from(start));
        }
        self.expect(")")?;
        Ok(key)
    }
}
