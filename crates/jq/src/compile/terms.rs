//! Terms: literals, calls, control structures, and the suffixes that index them.

use super::lexer::Token;
use super::parser::Parser;
use super::scope::{Mark, Namespace};
use super::yq::protect_unknown_escapes;
use crate::builtins::{self, Function};
use crate::exception::Result;
use crate::json;
use crate::program::{Fold, Node, NodeId, Pattern};
use crate::value::{Text, Value, arithmetic};

impl Parser<'_, '_, '_> {
    pub fn term(&mut self) -> Result<NodeId> {
        self.nested(|parser| {
            let mut term = parser.primary()?;
            while let Some(longer) = parser.suffix(term)? {
                parser.compiler.budget.poll()?;
                term = longer;
            }
            Ok(term)
        })
    }

    fn primary(&mut self) -> Result<NodeId> {
        match self.peek().clone() {
            Token::Field(_) => Ok(self.add(Node::Identity)),
            Token::Symbol(".") if self.starts_string(1) => Ok(self.add(Node::Identity)),
            Token::StringStart | Token::Format(_) => self.string(),
            Token::Variable(_) => self.variable(),
            Token::Name(_) => self.call(),
            Token::Literal(value) => {
                self.advance();
                Ok(self.compiler.constant(value))
            }
            _ => self.marked_term(),
        }
    }

    fn marked_term(&mut self) -> Result<NodeId> {
        let parse: fn(&mut Self) -> Result<NodeId> = match self.peek_mark() {
            "." => |parser| Ok(parser.add(Node::Identity)),
            ".." => |parser| Ok(parser.add(Node::Recurse)),
            "-" => |parser| parser.term().map(|operand| parser.compiler.negate(operand)),
            "(" => |parser| parser.query_until(")"),
            "[" => Self::array,
            "{" => Self::object,
            "if" => Self::conditional,
            "try" => Self::attempt,
            "break" => Self::break_out,
            "reduce" => |parser| parser.scoped(Self::reduce),
            "foreach" => |parser| parser.scoped(Self::foreach),
            _ => return Err(self.unexpected(if self.is_at_start() { "end of file" } else { "" })),
        };
        self.advance();
        parse(self)
    }

    fn suffix(&mut self, target: NodeId) -> Result<Option<NodeId>> {
        if self.accept("?") {
            let handler = self.add(Node::Empty);
            return Ok(Some(self.add(Node::Try { body: target, handler })));
        }
        if self.peek_mark() == "." && (self.starts_string(1) || matches!(self.peek_at(1), Token::Symbol("["))) {
            self.advance();
            if self.starts_string(0) {
                return self.string().and_then(|key| self.index(target, key)).map(Some);
            }
        }
        if let &Token::Field(name) = self.peek() {
            self.advance();
            let key = self.compiler.constant(name);
            return self.index(target, key).map(Some);
        }
        if self.accept("[") { self.subscript(target).map(Some) } else { Ok(None) }
    }

    fn index(&mut self, target: NodeId, key: NodeId) -> Result<NodeId> {
        let is_optional = self.accept("?");
        if self.is_yq() {
            self.yq_index(target, key, is_optional)
        } else {
            Ok(self.add(Node::Index { target, key, is_optional }))
        }
    }

    fn subscript(&mut self, target: NodeId) -> Result<NodeId> {
        if self.accept("]") {
            let is_optional = self.accept("?") || self.is_yq();
            return Ok(self.add(Node::Iterate { target, is_optional }));
        }
        let has_start = self.peek_mark() != ":";
        let mut key = if has_start { self.query()? } else { self.compiler.constant(Value::Null) };
        if self.accept(":") {
            let end =
                if has_start && self.peek_mark() == "]" { self.compiler.constant(Value::Null) } else { self.query()? };
            let bounds = [("start", key), ("end", end)].map(|(name, bound)| [self.compiler.constant(name), bound]);
            key = self.compiler.object(bounds.into());
        }
        self.expect("]")?;
        self.index(target, key)
    }

    fn array(&mut self) -> Result<NodeId> {
        let body = if self.accept("]") { self.add(Node::Empty) } else { self.query_until("]")? };
        let array = self.compiler.collect(body);
        if self.is_yq() && self.compiler.constant_of(array).is_none() {
            self.compiler.helper("_collect", vec![body])
        } else {
            Ok(array)
        }
    }

    pub fn variable(&mut self) -> Result<NodeId> {
        let span = self.span();
        let name = self.expect_variable()?;
        if name == "__loc__" {
            let line = self.source.line_at(span.start);
            return Ok(self
                .compiler
                .constant(Value::object([("file", self.source.name.into()), ("line", line.into())])));
        }
        let found = self.compiler.variable(name, Namespace::Variables);
        Ok(found.unwrap_or_else(|| self.undefined(&format!("${name}"), span)))
    }

    fn call(&mut self) -> Result<NodeId> {
        let span = self.span();
        let name = self.expect_name()?;
        let mut arguments = Vec::new();
        if matches!(name, "env" | "strenv")
            && let Some(variable) = self.yq_variable_name()
        {
            arguments.push(variable);
        } else if self.accept("(") {
            arguments = self.separated(";", Self::query)?;
            self.expect(")")?;
        }
        if self.is_yq() && name == "sub" {
            arguments = self.compiler.split_at_commas(arguments);
        }
        let arity = arguments.len();
        Ok(match (name, arity) {
            ("null", 0) => self.compiler.constant(Value::Null),
            ("true" | "false", 0) => self.compiler.constant(name == "true"),
            _ => self
                .compiler
                .call(name, arguments, self.source.language)?
                .unwrap_or_else(|| self.undefined(&format!("{name}/{arity}"), span)),
        })
    }

    fn undefined(&mut self, name: &str, span: std::ops::Range<usize>) -> NodeId {
        self.note(&format!("{name} is not defined"), span);
        self.add(Node::Empty)
    }

    fn break_out(&mut self) -> Result<NodeId> {
        let span = self.last_span().start..self.span().end;
        let name = self.expect_variable()?;
        let token = self.compiler.variable(name, Namespace::Labels);
        let token = token.unwrap_or_else(|| self.undefined(&format!("$*label-{name}"), span));
        let raise = self.add(Node::Function(Function::Of0(builtins::raise), Vec::new()));
        Ok(self.compiler.pipe(token, raise))
    }

    fn conditional(&mut self) -> Result<NodeId> {
        let (condition, then) = (self.query_until("then")?, self.query()?);
        let otherwise = if self.accept("elif") {
            self.nested(Self::conditional)?
        } else if self.accept("else") {
            self.query_until("end")?
        } else {
            self.expect("end")?;
            self.add(Node::Identity)
        };
        Ok(self.add(Node::If { condition, then, otherwise }))
    }

    fn attempt(&mut self) -> Result<NodeId> {
        let body = self.term()?;
        let handler = if self.accept("catch") { self.term()? } else { self.add(Node::Empty) };
        Ok(self.add(Node::Try { body, handler }))
    }

    fn reduce(&mut self) -> Result<NodeId> {
        let fold = self.fold()?;
        self.expect(")")?;
        Ok(self.add(Node::Reduce(fold)))
    }

    fn foreach(&mut self) -> Result<NodeId> {
        let fold = self.fold()?;
        let extract = if self.accept(";") { self.query()? } else { self.add(Node::Identity) };
        self.expect(")")?;
        Ok(self.add(Node::Foreach(fold, extract)))
    }

    fn fold(&mut self) -> Result<Box<Fold>> {
        let source = self.expression()?;
        self.expect("as")?;
        let outside = self.compiler.scope.mark();
        let pattern = self.patterns()?;
        self.fold_body(source, pattern, outside)
    }

    /// `(initial; update`. The pattern's variables were defined since `outside`, and only the update sees them.
    pub fn fold_body(&mut self, source: NodeId, pattern: Pattern, outside: Mark) -> Result<Box<Fold>> {
        self.expect("(")?;
        let variables = self.compiler.scope.leave(outside);
        let initial = self.query_until(";")?;
        self.compiler.scope.reenter(variables);
        Ok(Box::new(Fold { source, pattern, initial, update: self.query()? }))
    }

    pub fn starts_string(&self, ahead: usize) -> bool {
        matches!(self.peek_at(ahead), Token::StringStart | Token::Format(_))
    }

    /// A string, a format, or a string whose interpolations a format applies to.
    pub fn string(&mut self) -> Result<NodeId> {
        let mut format_name = "text";
        if let &Token::Format(name) = self.peek() {
            self.advance();
            format_name = name;
            if !matches!(self.peek(), Token::StringStart) {
                return self.format(name);
            }
        }
        self.advance();
        let mut whole = None;
        while let Some(right) = self.string_part(format_name)? {
            whole = Some(whole.map_or(right, |left| self.add(Node::Binary { operator: arithmetic::add, left, right })));
        }
        Ok(whole.unwrap_or_else(|| self.compiler.constant("")))
    }

    fn format(&mut self, name: &str) -> Result<NodeId> {
        let name = self.compiler.constant(name);
        if self.is_yq() {
            return self.compiler.helper("format", vec![name]);
        }
        Ok(self.add(Node::Function(Function::Of1(builtins::format), vec![name])))
    }

    fn string_part(&mut self, format_name: &str) -> Result<Option<NodeId>> {
        let part = match *self.peek() {
            Token::StringEnd => None,
            Token::StringText(raw) => {
                let text = if self.is_yq() { unescape(&protect_unknown_escapes(raw)) } else { unescape(raw) };
                let text = text.map_err(|message| self.fail(message, self.span()))?;
                Some(self.compiler.constant(text))
            }
            Token::InterpolationStart => {
                self.advance();
                let (query, format) = (self.query()?, self.format(format_name)?);
                if !matches!(self.peek(), Token::InterpolationEnd) {
                    return Err(self.unexpected("QQSTRING_INTERP_END"));
                }
                Some(self.compiler.pipe(query, format))
            }
            _ => return Err(self.unexpected("QQSTRING_TEXT or QQSTRING_INTERP_START or QQSTRING_END")),
        };
        self.advance();
        Ok(part)
    }
}

/// As in JSON, but control characters may stand for themselves.
fn unescape(raw: &str) -> std::result::Result<Text, &'static str> {
    let mut text = Vec::with_capacity(raw.len());
    for piece in raw.split_inclusive(|character: char| character.is_ascii_control()) {
        let escaped = piece.trim_end_matches(|character: char| character.is_ascii_control());
        text.extend(json::unescape(escaped.as_bytes())?);
        text.extend_from_slice(&piece.as_bytes()[escaped.len()..]);
    }
    Ok(Text::from_vec(text))
}
