//! The parser's place in its tokens. The grammar is in the neighbouring files.

use std::ops::Range;

use super::lexer::{Token, tokenize};
use super::{Compiler, Language};
use crate::exception::{Result, error};
use crate::program::{Node, NodeId};

#[derive(Clone, Copy)]
pub struct Source<'s> {
    pub name: &'s str,
    pub text: &'s str,
    pub language: Language,
    /// What its imports are relative to.
    pub directory: &'s [u8],
}

/// A syntax error is the catchable kind of error.
pub struct Parser<'c, 'a, 's> {
    pub compiler: &'c mut Compiler<'a>,
    pub source: Source<'s>,
    tokens: Vec<(Token<'s>, Range<usize>)>,
    next: usize,
    /// For yq's latest pipeline that ends in `key`: the pipeline, and the same without that stage.
    pub key_pipeline: Option<(NodeId, NodeId)>,
}

impl<'c, 'a, 's> Parser<'c, 'a, 's> {
    pub fn new(compiler: &'c mut Compiler<'a>, source: Source<'s>) -> Result<Self> {
        Ok(Self {
            tokens: tokenize(source.text, source.language, compiler.budget)?,
            compiler,
            source,
            next: 0,
            key_pipeline: None,
        })
    }

    pub fn main_program(mut self) -> Result<NodeId> {
        self.header()?;
        self.definitions()?;
        match self.peek() {
            Token::End if self.is_at_start() => {
                Parser::new(self.compiler, Source { text: ".", ..self.source })?.whole_query()
            }
            Token::End => Err(error("Top-level program not given (try \".\")")),
            _ => self.whole_query(),
        }
    }

    pub fn whole_query(mut self) -> Result<NodeId> {
        let query = self.query()?;
        self.expect_end()?;
        Ok(query)
    }

    pub fn peek(&self) -> &Token<'s> {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> &Token<'s> {
        self.tokens.get(self.next + ahead).map_or(const { &Token::End }, |(token, _)| token)
    }

    pub fn upcoming(&self) -> impl Iterator<Item = &Token<'s>> {
        self.tokens.iter().skip(self.next).map(|(token, _)| token)
    }

    pub fn advance(&mut self) {
        self.next += 1;
    }

    /// The next token's text, if it is a symbol or a keyword.
    pub fn peek_mark(&self) -> &'s str {
        match self.peek() {
            Token::Symbol(mark) => mark,
            Token::Keyword(mark) => mark,
            _ => "",
        }
    }

    pub fn accept(&mut self, mark: &str) -> bool {
        let is_next = self.peek_mark() == mark;
        self.next += usize::from(is_next);
        is_next
    }

    /// Takes the tokens that touch the last one, as long as they are made of these letters.
    pub fn attached(&mut self, letters: &str) -> &'s str {
        let start = self.last_span().end;
        let mut end = start;
        while let Some((_, span)) = self.tokens.get(self.next)
            && span.start == end
            && self.source.text[span.clone()].chars().all(|letter| letters.contains(letter))
        {
            (end, self.next) = (span.end, self.next + 1);
        }
        &self.source.text[start..end]
    }

    pub fn is_yq(&self) -> bool {
        self.source.language == Language::Yq
    }

    pub fn expect(&mut self, mark: &str) -> Result<()> {
        match mark.len() {
            _ if self.accept(mark) => Ok(()),
            1 => Err(self.unexpected(&format!("'{mark}'"))),
            _ => Err(self.unexpected(mark)),
        }
    }

    pub fn expect_variable(&mut self) -> Result<&'s str> {
        let &Token::Variable(name) = self.peek() else { return Err(self.unexpected("BINDING")) };
        self.advance();
        Ok(name)
    }

    pub fn expect_name(&mut self) -> Result<&'s str> {
        let &Token::Name(name) = self.peek() else { return Err(self.unexpected("IDENT")) };
        self.advance();
        Ok(name)
    }

    pub fn expect_end(&self) -> Result<()> {
        if matches!(self.peek(), Token::End) { Ok(()) } else { Err(self.unexpected("end of file")) }
    }

    /// Of the next token, or of the last if there is no next.
    pub fn span(&self) -> Range<usize> {
        self.tokens.get(self.next).or(self.tokens.last()).map_or(0..0, |(_, span)| span.clone())
    }

    /// Of the last token used.
    pub fn last_span(&self) -> Range<usize> {
        self.tokens.get(self.next.saturating_sub(1)).map_or(0..0, |(_, span)| span.clone())
    }

    /// From `start` to the end of the last token used.
    pub fn span_from(&self, start: usize) -> Range<usize> {
        start..self.last_span().end
    }

    pub fn is_at_start(&self) -> bool {
        self.next == 0
    }

    pub fn add(&mut self, node: Node) -> NodeId {
        self.compiler.add(node)
    }

    /// Runs one level of the grammar's recursion.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let budget = self.compiler.budget;
        budget.poll()?;
        budget.nest(|| parse(self))
    }

    /// Forgets afterwards the names that `parse` defines.
    pub fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mark = self.compiler.scope.mark();
        let outcome = self.nested(parse);
        self.compiler.scope.leave(mark);
        outcome
    }

    /// One or more of `item`, with `separator` between them.
    pub fn separated<T>(&mut self, separator: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.accept(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A query, and the mark that ends it.
    pub fn query_until(&mut self, mark: &str) -> Result<NodeId> {
        let query = self.query()?;
        self.expect(mark)?;
        Ok(query)
    }
}
