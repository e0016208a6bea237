//! Parsing expressions, by precedence climbing.

use super::lexer::Token;
use super::parser::{Parsed, Parser, Rejection};
use super::tree::{Arithmetic, Channel, Comparison, Element, Expr, Place, Redirection, Variable};
use super::{Builtin, Predefined, unescape};
use crate::data::Text;

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Precedence {
    Conditional,
    Or,
    And,
    Membership,
    Match,
    Comparison,
    Pipe,
    Concatenation,
    Sum,
    Product,
    Unary,
    Power,
}

#[derive(Clone, Copy)]
enum Infix {
    Choose,
    Or,
    And,
    In,
    Matches { is_negated: bool },
    Compare(Comparison),
    Getline(Channel),
    Concatenate,
    Arithmetic(Arithmetic),
}

impl Infix {
    /// How tightly it binds, and the loosest operator that its right side may hold.
    fn precedence(self) -> (Precedence, Precedence) {
        match self {
            Self::Choose => (Precedence::Conditional, Precedence::Conditional),
            Self::Or => (Precedence::Or, Precedence::And),
            Self::And => (Precedence::And, Precedence::Membership),
            Self::In => (Precedence::Membership, Precedence::Match),
            Self::Matches { .. } => (Precedence::Match, Precedence::Comparison),
            Self::Compare(_) => (Precedence::Comparison, Precedence::Pipe),
            Self::Getline(_) => (Precedence::Pipe, Precedence::Concatenation),
            Self::Concatenate => (Precedence::Concatenation, Precedence::Sum),
            Self::Arithmetic(Arithmetic::Add | Arithmetic::Subtract) => (Precedence::Sum, Precedence::Product),
            Self::Arithmetic(Arithmetic::Power) => (Precedence::Power, Precedence::Unary),
            Self::Arithmetic(_) => (Precedence::Product, Precedence::Unary),
        }
    }
}

fn arithmetic(symbol: &str) -> Option<Arithmetic> {
    Some(match symbol {
        "+" => Arithmetic::Add,
        "-" => Arithmetic::Subtract,
        "*" => Arithmetic::Multiply,
        "/" => Arithmetic::Divide,
        "%" => Arithmetic::Remainder,
        "^" | "**" => Arithmetic::Power,
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.expression_from(Precedence::Conditional)
    }

    pub fn expression_list(&mut self) -> Parsed<Vec<Expr>> {
        let mut list = vec![self.expression()?];
        while self.accept(",") {
            list.push(self.expression()?);
        }
        Ok(list)
    }

    /// The rest of a list whose opening bracket has been taken.
    pub fn enclosed_list(&mut self, closer: &'static str) -> Parsed<Vec<Expr>> {
        let list = self.with_print_mode(false, Self::expression_list)?;
        self.expect(closer)?;
        Ok(list)
    }

    pub fn with_print_mode<T>(&mut self, in_print: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_print, in_print);
        let parsed = parse(self);
        self.in_print = outer;
        parsed
    }

    pub fn expression_from(&mut self, loosest: Precedence) -> Parsed<Expr> {
        self.nested(|parser| {
            let mut left = parser.operand()?;
            while let Some(infix) = parser.peek_infix().filter(|infix| infix.precedence().0 >= loosest) {
                left = parser.apply(infix, left)?;
            }
            Ok(left)
        })
    }

    fn peek_infix(&self) -> Option<Infix> {
        let symbol = match self.peek() {
            Token::Fixed(symbol) => symbol,
            Token::End => return None,
            _ => return Some(Infix::Concatenate),
        };
        Some(match symbol {
            ">" | "|" | "|&" if self.in_print => return None,
            "?" => Infix::Choose,
            "||" => Infix::Or,
            "&&" => Infix::And,
            "in" => Infix::In,
            "~" | "!~" => Infix::Matches { is_negated: symbol == "!~" },
            "<" => Infix::Compare(Comparison::Less),
            "<=" => Infix::Compare(Comparison::LessOrEqual),
            "==" => Infix::Compare(Comparison::Equal),
            "!=" => Infix::Compare(Comparison::NotEqual),
            ">=" => Infix::Compare(Comparison::GreaterOrEqual),
            ">" => Infix::Compare(Comparison::Greater),
            "|" => Infix::Getline(Channel::FromCommand),
            "|&" => Infix::Getline(Channel::Coprocess),
            "(" | "$" | "!" | "++" | "--" | "@" | "getline" => Infix::Concatenate,
            _ => Infix::Arithmetic(arithmetic(symbol)?),
        })
    }

    fn apply(&mut self, infix: Infix, left: Expr) -> Parsed<Expr> {
        if !matches!(infix, Infix::Concatenate) {
            self.count_operator()?;
            self.advance();
        }
        let right = |parser: &mut Self| parser.expression_from(infix.precedence().1);
        Ok(match infix {
            Infix::Choose => {
                let consequent = right(self)?;
                self.expect(":")?;
                Expr::Choose(Box::new([left, consequent, right(self)?]))
            }
            Infix::Or => Expr::Or(Box::new([left, right(self)?])),
            Infix::And => Expr::And(Box::new([left, right(self)?])),
            Infix::In => Expr::Contains(Box::new(Element { array: self.array()?, subscripts: vec![left] })),
            Infix::Matches { is_negated } => {
                let test = Expr::Matches(Box::new([left, right(self)?]));
                if is_negated { Expr::Not(Box::new(test)) } else { test }
            }
            Infix::Compare(comparison) => match (right(self)?, self.peek_infix()) {
                (_, Some(Infix::Compare(_))) => return Err(self.unexpected()),
                (right, _) => Expr::Compare(comparison, Box::new([left, right])),
            },
            Infix::Getline(channel) => {
                self.expect("getline")?;
                Expr::Getline(self.getline_target()?, Some(Box::new(Redirection { channel, target: left })))
            }
            Infix::Concatenate => {
                let mut parts = if let Expr::Concatenate(parts) = left { parts } else { vec![left] };
                parts.push(right(self)?);
                Expr::Concatenate(parts)
            }
            Infix::Arithmetic(operator) => match (operator, right(self)?) {
                (Arithmetic::Divide, Expr::Number(0.0)) => return Err(self.error("division by zero attempted")),
                (Arithmetic::Remainder, Expr::Number(0.0)) => {
                    return Err(self.error("division by zero attempted in `%'"));
                }
                (_, right) => Expr::Arithmetic(operator, Box::new([left, right])),
            },
        })
    }

    /// Assignment is parsed here, next to its target, since awk allows `a && b = c` and `a < b = c`.
    fn operand(&mut self) -> Parsed<Expr> {
        if let Some(prefixed) = self.prefixed(|parser| parser.expression_from(Precedence::Unary))? {
            return Ok(prefixed);
        }
        let Some(place) = self.optional_place()? else { return self.primary() };
        if let Some(step) = self.step() {
            return Ok(Expr::PostIncrement(place, step));
        }
        Ok(match self.peek() {
            Token::Fixed(symbol) if let Some(operator) = symbol.strip_suffix('=').and_then(arithmetic) => {
                self.advance();
                Expr::Update(place, operator, Box::new(self.expression()?))
            }
            _ if self.accept("=") => Expr::Assign(place, Box::new(self.expression()?)),
            _ => Expr::Read(place),
        })
    }

    /// Takes a `++` or a `--`, and gives what it adds.
    fn step(&mut self) -> Option<f64> {
        [("++", 1.0), ("--", -1.0)].into_iter().find_map(|(symbol, step)| self.accept(symbol).then_some(step))
    }

    /// A prefix operator, if one comes next, with what `operand` parses.
    fn prefixed(&mut self, operand: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Option<Expr>> {
        if let Some(step) = self.step() {
            let place = self.optional_place()?.ok_or_else(|| self.unexpected())?;
            return Ok(Some(Expr::Update(place, Arithmetic::Add, Box::new(Expr::Number(step)))));
        }
        let Token::Fixed(symbol @ ("!" | "-" | "+")) = self.peek() else { return Ok(None) };
        self.advance();
        Ok(Some(match (symbol, operand(self)?) {
            ("-", Expr::Number(number)) => Expr::Number(-number),
            ("+", number @ Expr::Number(_)) => number,
            ("-", operand) => Expr::Negate(Box::new(operand)),
            ("+", operand) => Expr::ToNumber(Box::new(operand)),
            (_, operand) => Expr::Not(Box::new(operand)),
        }))
    }

    /// What follows `$`, which binds tighter than any operator behind it.
    fn field_number(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            if let Some(prefixed) = parser.prefixed(Self::field_number)? {
                return Ok(prefixed);
            }
            Ok(match parser.optional_place()? {
                // In `$$i++`, gawk gives the operator to the inner field.
                Some(field @ Place::Field(_)) if let Some(step) = parser.step() => Expr::PostIncrement(field, step),
                Some(place) => Expr::Read(place),
                None => parser.primary()?,
            })
        })
    }

    fn optional_place(&mut self) -> Parsed<Option<Place>> {
        if self.accept("$") {
            return Ok(Some(Place::Field(Box::new(self.field_number()?))));
        }
        match self.peek() {
            Token::Name(name) if self.is_variable(name) => self.array().map(Some),
            _ => Ok(None),
        }
    }

    /// A parameter may have the name of a built-in function.
    fn is_variable(&self, name: &str) -> bool {
        Builtin::named(name).is_none() || self.parameter_slot(name).is_some()
    }

    fn parameter_slot(&self, name: &str) -> Option<usize> {
        self.parameters.as_ref()?.slot(name.as_bytes())
    }

    /// A name with any number of subscripts.
    pub fn array(&mut self) -> Parsed<Place> {
        let Token::Name(name) = self.peek() else { return Err(self.unexpected()) };
        let mut place = self.variable(name)?;
        while self.accept("[") {
            if matches!(place, Place::Element(_)) {
                self.count_operator()?;
            }
            place = Place::Element(Box::new(Element { array: place, subscripts: self.enclosed_list("]")? }));
        }
        Ok(place)
    }

    /// Takes the current token, which holds `name`.
    pub fn variable(&mut self, name: &str) -> Parsed<Place> {
        if !self.is_variable(name) {
            return Err(self.unexpected());
        }
        if let "SYMTAB" | "FUNCTAB" = name {
            return Err(self.error(format_args!("{name} is not supported")));
        }
        self.advance();
        if let Some(slot) = self.parameter_slot(name) {
            return Ok(Place::Variable(Variable { slot: slot as u32, is_local: true }));
        }
        let slot = self.program.globals.intern(name);
        self.program.uses_terminator |= slot == Predefined::Rt as usize;
        Ok(Place::global(slot))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let (token, position, unexpected) = (self.peek(), self.position(), self.unexpected());
        self.advance();
        Ok(match (token, self.peek()) {
            (Token::Number(number), _) => Expr::Number(number),
            (Token::String(written), _) => {
                let text = unescape(written, |warning| self.warnings.push((position.offset as usize, warning)));
                Expr::Text(text.into())
            }
            (Token::Regex(source), _) => {
                self.program.regexes.push((Text::new(source), position));
                Expr::Regex(self.program.regexes.len() - 1)
            }
            (Token::Name(name) | Token::Callee(name), _) => self.call(name)?,
            (Token::Fixed("("), _) => self.group()?,
            (Token::Fixed("getline"), _) => self.getline()?,
            (Token::Fixed("@"), Token::Regex(source)) => {
                self.advance();
                Expr::TypedRegex(Text::new(source))
            }
            (Token::Fixed("@"), Token::Callee(name)) => Expr::CallByName(self.variable(name)?, self.arguments()?),
            _ => return Err(unexpected),
        })
    }

    fn group(&mut self) -> Parsed<Expr> {
        let mut list = self.enclosed_list(")")?;
        if list.len() == 1 {
            return Ok(list.remove(0));
        }
        self.expect("in")?;
        Ok(Expr::Contains(Box::new(Element { array: self.array()?, subscripts: list })))
    }

    fn getline(&mut self) -> Parsed<Expr> {
        let target = self.getline_target()?;
        if !self.accept("<") {
            return Ok(Expr::Getline(target, None));
        }
        let file = self.expression_from(Precedence::Sum)?;
        Ok(Expr::Getline(target, Some(Box::new(Redirection { channel: Channel::ReadFile, target: file }))))
    }

    fn getline_target(&mut self) -> Parsed<Option<Place>> {
        self.nested(Self::optional_place)
    }

    fn call(&mut self, name: &str) -> Parsed<Expr> {
        let Some((builtin, arity)) = Builtin::named(name) else {
            return Ok(Expr::Call(self.program.function_names.intern(name), self.arguments()?));
        };
        let before = self.tokens;
        let is_bare = builtin == Builtin::Length && !self.is_at("(");
        let mut arguments = if is_bare { Vec::new() } else { self.arguments()? };
        let closer = before.get((before.len() - self.tokens.len()).saturating_sub(1)).map_or(0, |&(_, offset)| offset);
        match (builtin, &arguments[..]) {
            (_, given) if !arity.contains(&given.len()) => {
                let message = format!("{} is invalid as number of arguments for {name}", given.len());
                return Err(Rejection::syntax(closer, message));
            }
            (Builtin::Length, []) | (Builtin::Sub | Builtin::Gsub, [_, _]) | (Builtin::Gensub, [_, _, _]) => {
                arguments.push(Expr::record());
            }
            (Builtin::Sub | Builtin::Gsub, [.., target])
                if !matches!(target, Expr::Read(_) | Expr::Text(_) | Expr::Number(_)) =>
            {
                return Err(Rejection::syntax(closer, format!("{name} third parameter is not a changeable object")));
            }
            _ => {}
        }
        Ok(Expr::Builtin(builtin, arguments))
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.expect("(")?;
        if self.accept(")") { Ok(Vec::new()) } else { self.enclosed_list(")") }
    }
}
