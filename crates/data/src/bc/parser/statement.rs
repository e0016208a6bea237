use std::rc::Rc;

use super::{Failure, Parser, Result};
use crate::bc::lexer::Token;
use crate::bc::syntax::{Expression, Function, Local, LocalKind, Statement};

impl Parser<'_> {
    /// Takes `end` too.
    pub(super) fn statements_until(&mut self, end: &str) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        while !self.accept(end)? {
            if self.accept(";")? || self.accept("\n")? {
                continue;
            }
            if self.depth == 0 && self.accept("define")? {
                statements.push(self.nested(Self::definition)?);
                continue;
            }
            statements.push(self.statement()?);
            if ![";", "\n", end].contains(&self.peek_fixed()?) {
                return Err(self.unexpected());
            }
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement> {
        self.nested(|parser| {
            let parse: fn(&mut Self) -> Result<Statement> = match parser.peek_fixed()? {
                "{" => |parser| parser.statements_until("}").map(Statement::Block),
                "if" => Self::conditional,
                "while" => Self::while_loop,
                "for" => Self::for_loop,
                "print" => |parser| parser.list(Self::printed).map(Statement::Block),
                "return" => Self::return_value,
                "break" => |parser| parser.in_loop(Statement::Break, "Break outside a for/while"),
                "continue" => |parser| parser.in_loop(Statement::Continue, "Continue outside a for"),
                "halt" => |_| Ok(Statement::Halt),
                "quit" => |_| Err(Failure::Quit),
                _ => return parser.bare_value(),
            };
            parser.take()?;
            parse(parser)
        })
    }

    fn bare_value(&mut self) -> Result<Statement> {
        if let Some(text) = self.text()? {
            return Ok(Statement::Text(text));
        }
        let is_parenthesized = self.peek_fixed()? == "(";
        Ok(match self.expression()? {
            assignment @ Expression::Assign(..) if !is_parenthesized => Statement::Evaluate(assignment),
            other => Statement::Show(other),
        })
    }

    fn printed(&mut self) -> Result<Statement> {
        match self.text()? {
            Some(text) => Ok(Statement::Text(unescape(&text))),
            None => self.expression().map(Statement::Print),
        }
    }

    fn text(&mut self) -> Result<Option<Vec<u8>>> {
        let Token::Text(text) = self.peek()? else { return Ok(None) };
        let text = text.clone();
        self.take().map(|_| Some(text))
    }

    fn conditional(&mut self) -> Result<Statement> {
        let (condition, then) = (self.parenthesized()?, self.body()?);
        let otherwise = if self.accept("else")? { Some(self.body()?) } else { None };
        Ok(Statement::If(condition, then, otherwise))
    }

    fn while_loop(&mut self) -> Result<Statement> {
        Ok(Statement::Loop { condition: Some(self.parenthesized()?), step: None, body: self.loop_body()? })
    }

    fn for_loop(&mut self) -> Result<Statement> {
        self.expect("(")?;
        let start = self.optional(";", Self::expression)?.map(Statement::Evaluate);
        let (condition, step) = (self.optional(";", Self::expression)?, self.optional(")", Self::expression)?);
        let repeated = Statement::Loop { condition, step, body: self.loop_body()? };
        Ok(Statement::Block(start.into_iter().chain([repeated]).collect()))
    }

    fn loop_body(&mut self) -> Result<Box<Statement>> {
        self.open_loops += 1;
        let body = self.body();
        self.open_loops -= 1;
        body
    }

    fn body(&mut self) -> Result<Box<Statement>> {
        self.accept("\n")?;
        self.statement().map(Box::new)
    }

    fn in_loop(&self, jump: Statement, otherwise: &str) -> Result<Statement> {
        if self.open_loops > 0 { Ok(jump) } else { Err(self.complaint(otherwise)) }
    }

    fn return_value(&mut self) -> Result<Statement> {
        let has_value = ![";", "\n", "}", "else"].contains(&self.peek_fixed()?);
        let value = if has_value { Some(self.expression()?) } else { None };
        if self.is_in_function {
            Ok(Statement::Return(value))
        } else {
            Err(self.complaint("Return outside of a function."))
        }
    }

    fn definition(&mut self) -> Result<Statement> {
        let first = self.name()?;
        let is_void = self.names[first] == "void" && self.peek_fixed()? != "(";
        let name = if is_void { self.name()? } else { first };
        self.expect("(")?;
        let parameters = self.optional(")", |parser| parser.list(Self::local))?.unwrap_or_default();
        self.skip_newlines()?;
        self.expect("{")?;
        self.skip_newlines()?;
        let autos = if self.accept("auto")? { self.list(Self::local)? } else { Vec::new() };
        self.is_in_function = true;
        let body = Statement::Block(self.statements_until("}")?);
        self.is_in_function = false;
        Ok(Statement::Define(name, Rc::new(Function { parameters, autos, body, is_void })))
    }

    fn local(&mut self) -> Result<Local> {
        let (is_reference, name) = (self.accept("*")?, self.name()?);
        if !is_reference && self.peek_fixed()? != "[" {
            return Ok(Local { name, kind: LocalKind::Variable });
        }
        self.expect("[")?;
        self.expect("]")?;
        Ok(Local { name, kind: if is_reference { LocalKind::ArrayReference } else { LocalKind::Array } })
    }

    fn skip_newlines(&mut self) -> Result<()> {
        while self.accept("\n")? {}
        Ok(())
    }
}

/// An unknown escape stands for nothing.
fn unescape(text: &[u8]) -> Vec<u8> {
    let (mut bytes, mut plain) = (text.iter(), Vec::with_capacity(text.len()));
    while let Some(&byte) = bytes.next() {
        let escaped =
            |letter| b"abfnrtq\\".iter().position(|known| known == letter).map(|at| b"\x07\x08\x0c\n\r\t\"\\"[at]);
        plain.extend(if byte == b'\\' { bytes.next().and_then(escaped) } else { Some(byte) });
    }
    plain
}
