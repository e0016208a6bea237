//! The part of xan's expression language that works on text, numbers and flat lists.

mod functions;
mod lexer;
mod parser;
mod text;
mod value;

use tenantbox_command::{Budget, Error, Result};

use self::functions::Function;
pub use self::functions::function_names;
pub use self::parser::{AggregateClause, Clause, parse, parse_aggregations, parse_clauses, parse_transformation};
pub use self::value::{Number, Value};
use super::job::Input;
use crate::comparison::Comparison;
use crate::csv::Record;

pub enum Expression {
    Constant(Value),
    Column(usize),
    RowIndex,
    /// `_`: the left side of a pipe, or the cell being transformed.
    Subject,
    Pipe(Box<[Expression; 2]>),
    Call(&'static Function, Vec<Expression>),
    CompareNumbers(Comparison, Box<[Expression; 2]>),
    CompareTexts(Comparison, Box<[Expression; 2]>),
    /// The first operand whose truth is this one, or else the last: `or` for true, and `and` for false.
    FirstThatIs(bool, Vec<Expression>),
    If(Box<[Expression; 3]>),
}

/// What an expression can see.
pub struct Scope<'a> {
    pub row: &'a Record,
    pub index: usize,
    pub subject: Value,
    pub budget: &'a Budget,
}

impl<'a> Scope<'a> {
    pub fn new(input: &'a Input, budget: &'a Budget) -> Self {
        Self { row: &input.row, index: input.rows_read - 1, subject: Value::None, budget }
    }

    pub fn run(&self, expression: &Expression) -> Result<Value> {
        self.evaluate(expression).map_err(|error| self.locate(error))
    }

    /// Names the row in a failure.
    pub fn locate(&self, error: Error) -> Error {
        if let Error::Failed(message) = error {
            Error::failed(format_args!("row {}: {message}", self.index + 1))
        } else {
            error
        }
    }

    fn evaluate(&self, expression: &Expression) -> Result<Value> {
        self.budget.poll()?;
        self.budget.nest(|| match expression {
            Expression::Constant(value) => Ok(value.clone()),
            Expression::Column(index) => Ok(self.row.field(*index).into()),
            Expression::RowIndex => Ok(self.index.into()),
            Expression::Subject => Ok(self.subject.clone()),
            Expression::Pipe(sides) => Self { subject: self.evaluate(&sides[0])?, ..*self }.evaluate(&sides[1]),
            Expression::Call(function, arguments) => {
                let values = arguments.iter().map(|argument| self.evaluate(argument)).collect::<Result<Vec<_>>>()?;
                (function.apply)(&values, self.budget)
            }
            Expression::CompareNumbers(comparison, sides) => {
                let number = |side| self.evaluate(side)?.number();
                Ok(Value::Bool(comparison.holds(number(&sides[0])?.compare(number(&sides[1])?))))
            }
            Expression::CompareTexts(comparison, sides) => Ok(Value::Bool(
                comparison.holds(self.evaluate(&sides[0])?.text().cmp(&self.evaluate(&sides[1])?.text())),
            )),
            Expression::FirstThatIs(truth, operands) => self.first_that_is(*truth, operands),
            Expression::If(parts) => self.evaluate(&parts[if self.evaluate(&parts[0])?.is_true() { 1 } else { 2 }]),
        })
    }

    fn first_that_is(&self, truth: bool, operands: &[Expression]) -> Result<Value> {
        let mut value = Value::None;
        for operand in operands {
            value = self.evaluate(operand)?;
            if value.is_true() == truth {
                break;
            }
        }
        Ok(value)
    }
}
