//! The grammar above terms: pipes, commas, bindings and binary operators.

use super::lexer::Token;
use super::parser::Parser;
use super::scope::Meaning;
use crate::exception::Result;
use crate::program::{Node, NodeId};
use crate::value::arithmetic::{Operator, operator};

#[derive(Clone, Copy, PartialEq)]
enum Grouping {
    Left,
    Right,
    /// Two in a row are an error.
    None,
}

/// How tightly an operator binds.
fn precedence(mark: &str) -> Option<(u8, Grouping)> {
    Some(match mark {
        "//" => (1, Grouping::Right),
        "=" | "|=" | "+=" | "-=" | "*=" | "/=" | "%=" | "//=" => (2, Grouping::None),
        "or" => (3, Grouping::Left),
        "and" => (4, Grouping::Left),
        "==" | "!=" | "<" | "<=" | ">" | ">=" => (5, Grouping::None),
        "+" | "-" => (6, Grouping::Left),
        "*" | "/" | "%" => (7, Grouping::Left),
        _ => return None,
    })
}

impl Parser<'_, '_, '_> {
    pub fn query(&mut self) -> Result<NodeId> {
        if self.is_yq() {
            return self.yq_query();
        }
        let stages = self.separated("|", |parser| {
            let parts = parser.separated(",", Self::clause)?;
            Ok(parser.compiler.comma(parts))
        })?;
        Ok(self.compiler.pipeline(stages))
    }

    /// An expression, or something that defines a name and takes in the rest of the query.
    pub fn clause(&mut self) -> Result<NodeId> {
        if self.peek_mark() == "def" {
            return self.scoped(|parser| parser.definitions().and_then(|()| parser.query()));
        }
        if self.accept("label") {
            return self.scoped(Self::label);
        }
        let source = self.expression()?;
        if !self.accept("as") {
            return Ok(source);
        }
        self.scoped(|parser| {
            let outside = parser.compiler.scope.mark();
            let pattern = parser.patterns()?;
            if parser.is_yq() && matches!(parser.peek(), Token::Name("ireduce")) {
                return parser.yq_reduction(source, pattern, outside);
            }
            parser.expect("|")?;
            let body = parser.query()?;
            Ok(parser.add(Node::Bind { source, pattern, body }))
        })
    }

    fn label(&mut self) -> Result<NodeId> {
        let name = self.expect_variable()?;
        self.expect("|")?;
        let depth = self.compiler.scope.bind();
        self.compiler.scope.define(name.into(), Meaning::Label { depth });
        let body = self.query()?;
        Ok(self.add(Node::Label(body)))
    }

    pub fn expression(&mut self) -> Result<NodeId> {
        if self.is_yq() { self.yq_expression(0) } else { self.expression_above(0) }
    }

    fn expression_above(&mut self, floor: u8) -> Result<NodeId> {
        let mut left = self.term()?;
        while let Some((level, grouping)) = precedence(self.peek_mark())
            && level > floor
        {
            let mark = self.peek_mark();
            self.advance();
            let right = self.nested(|parser| parser.expression_above(level - u8::from(grouping == Grouping::Right)))?;
            left = self.combine(mark, left, right, operator);
            if grouping == Grouping::None && precedence(self.peek_mark()) == Some((level, grouping)) {
                return Err(self.unexpected(""));
            }
        }
        Ok(left)
    }

    pub fn combine(
        &mut self,
        mark: &str,
        left: NodeId,
        right: NodeId,
        operator: fn(&str) -> Option<Operator>,
    ) -> NodeId {
        let compiler = &mut *self.compiler;
        let node = match (mark, operator(mark)) {
            ("//", _) => Node::Alternative(left, right),
            ("and", _) => {
                Node::If { condition: left, then: compiler.truth(right), otherwise: compiler.constant(false) }
            }
            ("or", _) => Node::If { condition: left, then: compiler.constant(true), otherwise: compiler.truth(right) },
            ("|=", _) => Node::Update { paths: left, update: right },
            (_, Some(operator)) => Node::Binary { operator, left, right },
            (_, None) => {
                let operator = mark.strip_suffix('=').and_then(operator).unwrap_or(|_, _, new| Ok(new));
                Node::Assign { paths: left, operator, value: right }
            }
        };
        compiler.add(node)
    }
}
