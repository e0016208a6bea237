//! Parses expressions, and resolves their columns and functions on the way.

use std::ops::Range;

use tenantbox_command::{Budget, Error, Result};

use super::lexer::{Token, cannot_parse, tokens};
use super::{Expression, Number, Value, functions};
use crate::comparison::Comparison;
use crate::csv::Record;
use crate::xan::aggregate::{self, Aggregation};
use crate::xan::selection::{from_either_end, no_column};

/// Bounds the depth of the tree, and so the recursion of dropping it.
const MOST_OPERATIONS: usize = 1000;

/// The binary operators, weakest first, each with the function that it calls.
const LEVELS: [&[(&str, &str)]; 8] = [
    &[("||", "or"), ("or", "or")],
    &[("&&", "and"), ("and", "and")],
    &[("==", "=="), ("!=", "!="), ("eq", "eq"), ("ne", "ne"), ("in", "in"), ("not", "not in")],
    &[("<", "<"), ("<=", "<="), (">", ">"), (">=", ">="), ("lt", "lt"), ("le", "le"), ("gt", "gt"), ("ge", "ge")],
    &[("++", "concat")],
    &[("+", "add"), ("-", "sub")],
    &[("*", "mul"), ("/", "div"), ("//", "idiv"), ("%", "mod")],
    &[("**", "pow")],
];

/// `expression as name`. Without `as`, the name is the expression's own text.
pub struct Clause {
    pub expression: Expression,
    pub name: Vec<u8>,
}

pub struct AggregateClause {
    pub aggregation: &'static Aggregation,
    pub arguments: Vec<Expression>,
    pub name: Vec<u8>,
}

pub fn parse(source: &[u8], headers: &Record, budget: &Budget) -> Result<Expression> {
    Parser::whole(source, headers, budget, Parser::pipeline)
}

/// A function's bare name applies it to `_`.
pub fn parse_transformation(source: &[u8], headers: &Record, budget: &Budget) -> Result<Expression> {
    Parser::whole(source, headers, budget, |parser| parser.stage().and_then(|first| parser.pipe_from(first)))
}

pub fn parse_clauses(source: &[u8], headers: &Record, budget: &Budget) -> Result<Vec<Clause>> {
    Parser::whole(source, headers, budget, |parser| {
        parser.list(|parser| parser.named(Parser::pipeline).map(|(expression, name)| Clause { expression, name }))
    })
}

pub fn parse_aggregations(source: &[u8], headers: &Record, budget: &Budget) -> Result<Vec<AggregateClause>> {
    Parser::whole(source, headers, budget, |parser| parser.list(Parser::aggregate_clause))
}

struct Parser<'a> {
    source: &'a [u8],
    tokens: Vec<(Token, Range<usize>)>,
    next: usize,
    headers: &'a Record,
    budget: &'a Budget,
    operations: usize,
}

impl<'a> Parser<'a> {
    fn whole<T>(
        source: &'a [u8],
        headers: &'a Record,
        budget: &'a Budget,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut parser = Self { source, tokens: tokens(source, budget)?, next: 0, headers, budget, operations: 0 };
        let parsed = parse(&mut parser)?;
        if parser.next < parser.tokens.len() { Err(parser.unexpected()) } else { Ok(parsed) }
    }

    fn named<T>(&mut self, parse: fn(&mut Self) -> Result<T>) -> Result<(T, Vec<u8>)> {
        let (start, parsed) = (self.offset(), parse(self)?);
        let own_text = self.source[start..self.offset()].trim_ascii();
        let name = match self.accept("as").then(|| self.take()).transpose()? {
            None => own_text.into(),
            Some(Token::Name(name)) => name.into(),
            Some(Token::Constant(Value::Text(name))) => name.to_vec(),
            Some(_) => return Err(self.reject_last()),
        };
        Ok((parsed, name))
    }

    fn aggregate_clause(&mut self) -> Result<AggregateClause> {
        let ((aggregation, arguments), name) = self.named(|parser| {
            let Token::Name(function) = parser.take()? else { return Err(parser.reject_last()) };
            parser.expect("(")?;
            Ok((aggregate::find(&function)?, parser.arguments(")")?))
        })?;
        let fewest = match aggregation.name {
            "count" => 0,
            "quantile" => 2,
            _ => 1,
        };
        functions::check_arity(aggregation.name, fewest..=aggregation.arguments, arguments.len())?;
        Ok(AggregateClause { aggregation, arguments, name })
    }

    fn pipeline(&mut self) -> Result<Expression> {
        let first = self.binary(0)?;
        self.pipe_from(first)
    }

    fn pipe_from(&mut self, mut left: Expression) -> Result<Expression> {
        while self.accept("|") {
            self.count_operation()?;
            left = Expression::Pipe(Box::new([left, self.stage()?]));
        }
        Ok(left)
    }

    fn stage(&mut self) -> Result<Expression> {
        let is_alone = matches!(self.tokens.get(self.next + 1), None | Some((Token::Fixed("|" | ")" | "," | "as"), _)));
        match self.tokens.get(self.next) {
            Some((Token::Name(name), _)) if is_alone && let Ok(function) = functions::find(name) => {
                self.next += 1;
                self.call(function.name, vec![Expression::Subject])
            }
            _ => self.binary(0),
        }
    }

    fn binary(&mut self, level: usize) -> Result<Expression> {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(&(symbol, function)) = operators.iter().find(|(symbol, _)| self.accept(symbol)) {
            if symbol == "not" {
                self.expect("in")?;
            }
            let right = self.budget.nest(|| self.binary(if symbol == "**" { level } else { level + 1 }))?;
            left = self.call(function, vec![left, right])?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression> {
        self.budget.nest(|| match [("!", "not"), ("-", "neg")].into_iter().find(|(symbol, _)| self.accept(symbol)) {
            Some((_, function)) => self.unary().and_then(|operand| self.call(function, vec![operand])),
            None => self.primary().and_then(|primary| self.suffixes(primary)),
        })
    }

    fn suffixes(&mut self, mut target: Expression) -> Result<Expression> {
        loop {
            target = if self.accept(".") {
                let Token::Name(method) = self.take()? else { return Err(self.reject_last()) };
                self.expect("(")?;
                let arguments = [target].into_iter().chain(self.arguments(")")?).collect();
                self.call(&method, arguments)?
            } else if self.accept("[") {
                self.subscript(target)?
            } else {
                return Ok(target);
            };
        }
    }

    fn subscript(&mut self, target: Expression) -> Result<Expression> {
        let start = if self.is_next(":") { Expression::Constant(0.into()) } else { self.pipeline()? };
        let (is_slice, mut arguments) = (self.accept(":"), vec![target, start]);
        if is_slice && !self.is_next("]") {
            arguments.push(self.pipeline()?);
        }
        self.expect("]")?;
        self.call(if is_slice { "slice" } else { "get" }, arguments)
    }

    fn primary(&mut self) -> Result<Expression> {
        match self.take()? {
            Token::Constant(value) => Ok(Expression::Constant(value)),
            Token::Fixed("(") => self.pipeline().and_then(|inner| self.expect(")").map(|()| inner)),
            Token::Fixed("[") => self.arguments("]").and_then(|items| self.call("list", items)),
            Token::Fixed(name) if name.starts_with(char::is_alphabetic) && self.accept("(") => {
                self.arguments(")").and_then(|arguments| self.call(name, arguments))
            }
            Token::Name(name) if self.accept("(") => {
                self.arguments(")").and_then(|arguments| self.call(&name, arguments))
            }
            Token::Name(name) if name == "_" => Ok(Expression::Subject),
            Token::Name(name) => self.column(&name.as_bytes().into()),
            Token::Fixed(_) => Err(self.reject_last()),
        }
    }

    fn column(&self, wanted: &Value) -> Result<Expression> {
        let index = match wanted {
            Value::Number(Number::Integer(index)) => from_either_end(*index, self.headers.len()),
            name => self.headers.fields().position(|header| *header == *name.text()),
        };
        index.map(Expression::Column).ok_or_else(|| no_column(&wanted.text(), self.headers))
    }

    /// Some functions are forms of their own, since they do not evaluate all their arguments or need the row.
    fn call(&mut self, name: &str, mut arguments: Vec<Expression>) -> Result<Expression> {
        self.count_operation()?;
        Ok(match (name, &arguments[..]) {
            ("or" | "coalesce" | "and", _) => Expression::FirstThatIs(name != "and", arguments),
            ("==" | "!=" | "<" | "<=" | ">" | ">=", _) => {
                Expression::CompareNumbers(Comparison::parse(name), exactly(name, arguments)?)
            }
            ("eq" | "ne" | "lt" | "le" | "gt" | "ge", _) => {
                Expression::CompareTexts(Comparison::parse(name), exactly(name, arguments)?)
            }
            ("if" | "unless", _) => {
                arguments.extend((arguments.len() == 2).then_some(Expression::Constant(Value::None)));
                let mut parts = exactly(name, arguments)?;
                if name == "unless" {
                    parts.swap(1, 2);
                }
                Expression::If(parts)
            }
            ("in", _) => self.call("contains", arguments.into_iter().rev().collect())?,
            ("not in", _) => self.call("in", arguments).and_then(|test| self.call("not", vec![test]))?,
            ("index", []) => Expression::RowIndex,
            ("col", [Expression::Constant(wanted)]) => self.column(wanted)?,
            ("col", _) => return Err(Error::failed("col takes one constant: a column's name or index")),
            _ => {
                let function = functions::find(name)?;
                functions::check_arity(name, function.arity.clone(), arguments.len())?;
                Expression::Call(function, arguments)
            }
        })
    }

    fn count_operation(&mut self) -> Result<()> {
        self.operations += 1;
        if self.operations > MOST_OPERATIONS { Err(Error::failed("the expression is too long")) } else { Ok(()) }
    }

    /// Takes `end` too.
    fn arguments(&mut self, end: &str) -> Result<Vec<Expression>> {
        let arguments = if self.is_next(end) { Vec::new() } else { self.list(Self::pipeline)? };
        self.expect(end).map(|()| arguments)
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while items.is_empty() || self.accept(",") {
            self.budget.poll()?;
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn is_next(&self, wanted: &str) -> bool {
        matches!(self.tokens.get(self.next), Some((Token::Fixed(symbol), _)) if *symbol == wanted)
    }

    fn accept(&mut self, wanted: &str) -> bool {
        let is_next = self.is_next(wanted);
        self.next += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        if self.accept(wanted) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn take(&mut self) -> Result<Token> {
        let (token, _) = self.tokens.get(self.next).ok_or_else(|| self.unexpected())?.clone();
        self.next += 1;
        Ok(token)
    }

    /// Where the next token starts.
    fn offset(&self) -> usize {
        self.tokens.get(self.next).map_or(self.source.len(), |(_, place)| place.start)
    }

    fn unexpected(&self) -> Error {
        cannot_parse(&self.source[self.offset()..])
    }

    fn reject_last(&mut self) -> Error {
        self.next -= 1;
        self.unexpected()
    }
}

fn exactly<const N: usize>(name: &str, arguments: Vec<Expression>) -> Result<Box<[Expression; N]>> {
    let given = arguments.len();
    arguments.try_into().map_err(|_| functions::wrong_arity(name, given))
}
