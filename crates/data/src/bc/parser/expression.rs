use super::{Parser, Result};
use crate::bc::decimal::Decimal;
use crate::bc::lexer::Token;
use crate::bc::syntax::{Argument, Arithmetic, Expression, Name, Operator, Place, Setting};
use crate::comparison::Comparison;

/// How tightly operators bind. Unlike in C, a comparison binds more loosely than an assignment, and `!` more loosely
/// than both.
const COMPARISON: u8 = 3;
const SUM: u8 = 4;
const POWER: u8 = 6;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        self.binding_at_least(0)
    }

    pub(super) fn parenthesized(&mut self) -> Result<Expression> {
        self.expect("(")?;
        let inner = self.expression()?;
        self.expect(")").map(|()| inner)
    }

    fn binding_at_least(&mut self, weakest: u8) -> Result<Expression> {
        self.nested(|parser| {
            let first = parser.operand()?;
            parser.chain(first, weakest)
        })
    }

    fn chain(&mut self, first: Expression, weakest: u8) -> Result<Expression> {
        let mut rest = Vec::new();
        while let Some((strength, operator)) = binary(self.peek_fixed()?).filter(|&(strength, _)| strength >= weakest) {
            self.take()?;
            self.budget.grow(&mut rest, 1)?;
            rest.push((operator, self.binding_at_least(POWER.min(strength + 1))?));
        }
        Ok(if rest.is_empty() { first } else { Expression::Chain(Box::new(first), rest) })
    }

    fn operand(&mut self) -> Result<Expression> {
        if let Token::Number(digits) = self.peek()? {
            let digits = digits.clone();
            self.take()?;
            let value = Decimal::parse(&digits, 10, self.budget)?;
            return Ok(Expression::Number(digits, value));
        }
        let parse: fn(&mut Self) -> Result<Expression> = match self.peek_fixed()? {
            "(" => return self.parenthesized(),
            "-" => |parser| Ok(Expression::Negate(Box::new(parser.nested(Self::operand)?))),
            "!" => |parser| Ok(Expression::Not(Box::new(parser.binding_at_least(COMPARISON)?))),
            "++" => {
                |parser| Ok(Expression::Step { place: parser.place()?, by: Arithmetic::Add, gives_old_value: false })
            }
            "--" => |parser| {
                Ok(Expression::Step { place: parser.place()?, by: Arithmetic::Subtract, gives_old_value: false })
            },
            "length" => |parser| Ok(Expression::Length(Box::new(parser.parenthesized()?))),
            "sqrt" => |parser| Ok(Expression::SquareRoot(Box::new(parser.parenthesized()?))),
            "read" => |parser| parser.expect("(").and_then(|()| parser.expect(")")).map(|()| Expression::Read),
            _ => return self.place().and_then(|place| self.after_place(place)),
        };
        self.take()?;
        parse(self)
    }

    fn place(&mut self) -> Result<Place> {
        let place = match self.peek_fixed()? {
            "scale" => Place::Setting(Setting::Scale),
            "ibase" => Place::Setting(Setting::InputBase),
            "obase" => Place::Setting(Setting::OutputBase),
            "last" => Place::Last,
            _ => {
                let name = self.name()?;
                return if self.accept("[")? { self.element(name) } else { Ok(Place::Variable(name)) };
            }
        };
        self.take().map(|_| place)
    }

    /// After the opening bracket.
    fn element(&mut self, array: Name) -> Result<Place> {
        let index = self.expression()?;
        self.expect("]").map(|()| Place::Element(array, Box::new(index)))
    }

    fn after_place(&mut self, place: Place) -> Result<Expression> {
        let next = self.peek_fixed()?;
        let combining = next.strip_suffix('=').and_then(arithmetic);
        match place {
            Place::Setting(Setting::Scale) if next == "(" => Ok(Expression::ScaleOf(Box::new(self.parenthesized()?))),
            Place::Variable(name) if self.accept("(")? => {
                let arguments = self.optional(")", |parser| parser.list(Self::argument))?;
                Ok(Expression::Call(name, arguments.unwrap_or_default()))
            }
            _ if self.accept("++")? => Ok(Expression::Step { place, by: Arithmetic::Add, gives_old_value: true }),
            _ if self.accept("--")? => Ok(Expression::Step { place, by: Arithmetic::Subtract, gives_old_value: true }),
            _ if next == "=" || combining.is_some() => {
                self.take()?;
                Ok(Expression::Assign(place, combining, Box::new(self.binding_at_least(SUM)?)))
            }
            _ => Ok(Expression::Load(place)),
        }
    }

    /// `name[]` looks like the start of an expression up to its last token.
    fn argument(&mut self) -> Result<Argument> {
        if !matches!(self.peek()?, Token::Name(_)) {
            return self.expression().map(Argument::Value);
        }
        let name = self.name()?;
        let place = match self.accept("[")? {
            true if self.accept("]")? => return Ok(Argument::Array(name)),
            true => self.element(name)?,
            false => Place::Variable(name),
        };
        let first = self.nested(|parser| parser.after_place(place))?;
        self.chain(first, 0).map(Argument::Value)
    }
}

fn binary(spelling: &str) -> Option<(u8, Operator)> {
    Some(match spelling {
        "||" => (1, Operator::Or),
        "&&" => (2, Operator::And),
        "<" | "<=" | "==" | "!=" | ">=" | ">" => (COMPARISON, Operator::Compare(Comparison::parse(spelling))),
        "+" | "-" => (SUM, Operator::Arithmetic(arithmetic(spelling)?)),
        "^" => (POWER, Operator::Arithmetic(Arithmetic::Power)),
        _ => (SUM + 1, Operator::Arithmetic(arithmetic(spelling)?)),
    })
}

fn arithmetic(spelling: &str) -> Option<Arithmetic> {
    Some(match spelling {
        "+" => Arithmetic::Add,
        "-" => Arithmetic::Subtract,
        "*" => Arithmetic::Multiply,
        "/" => Arithmetic::Divide,
        "%" => Arithmetic::Remainder,
        "^" => Arithmetic::Power,
        _ => return None,
    })
}
