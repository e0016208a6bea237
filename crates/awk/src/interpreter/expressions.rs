//! Evaluating expressions.
//!
//! There is an entry for each form that a caller may want: [`value`](Interpreter::value), `number`, `truth`, `text`,
//! `append`, and `perform` for none. Each answers at once for the expressions that have that form by nature, and
//! converts a value for the rest.

use std::rc::Rc;

use super::Interpreter;
use super::settings::Settings;
use crate::data::{Field, NumberFormat, Text, Value, parse_number};
use crate::halt::{Run, fatal};
use crate::regex::Regex;
use crate::syntax::tree::{Arithmetic, Expr, Place, Variable};
use crate::syntax::{Builtin, Predefined};

impl Interpreter<'_, '_> {
    /// Runs one level of the recursion. Any operator may take long on a long string, so each one polls.
    #[inline(always)]
    pub(super) fn descend<T>(&mut self, compute: impl FnOnce(&mut Self) -> Run<T>) -> Run<T> {
        let budget = self.budget;
        let computed = budget.nest(|| compute(self));
        budget.poll()?;
        computed
    }

    #[inline(always)]
    pub(super) fn value(&mut self, expr: &Expr) -> Run<Value> {
        match (self.known_number(expr), expr) {
            (Some(number), _) => Ok(Value::Number(number)),
            (_, Expr::Read(place)) => self.read(place),
            _ => self.nested_value(expr),
        }
    }

    #[inline(never)]
    fn nested_value(&mut self, expr: &Expr) -> Run<Value> {
        self.descend(|this| this.compute_value(expr))
    }

    fn compute_value(&mut self, expr: &Expr) -> Run<Value> {
        Ok(match expr {
            Expr::Text(text) => Value::Text(text.clone()),
            Expr::TypedRegex(source) => Value::Regex(source.clone()),
            Expr::Read(place) => self.read(place)?,
            Expr::Assign(place, source) => {
                let value = self.value(source)?;
                self.assign(place, value.clone())?;
                value
            }
            Expr::Concatenate(_) => Value::Text(self.build_text(|this| this.append(expr))?),
            Expr::Choose(parts) => {
                let chosen = if self.truth(&parts[0])? { &parts[1] } else { &parts[2] };
                self.value(chosen)?
            }
            Expr::Builtin(builtin, arguments) => self.call_builtin(*builtin, arguments)?,
            Expr::Call(slot, arguments) => self.call(*slot, arguments)?,
            Expr::CallByName(name, arguments) => self.call_by_name(name, arguments)?,
            Expr::Getline(target, source) => Value::Number(self.getline(target.as_ref(), source.as_deref())?),
            Expr::Number(_)
            | Expr::Update(..)
            | Expr::PostIncrement(..)
            | Expr::Arithmetic(..)
            | Expr::Negate(_)
            | Expr::ToNumber(_) => Value::Number(self.number(expr)?),
            Expr::Regex(_)
            | Expr::Compare(..)
            | Expr::Matches(_)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::Not(_)
            | Expr::Contains(_)
            | Expr::Range(..) => self.truth(expr)?.into(),
        })
    }

    #[inline(always)]
    pub(super) fn perform(&mut self, expr: &Expr) -> Run<()> {
        match expr {
            Expr::PostIncrement(Place::Variable(variable), amount) if let Some(number) = self.number_in(*variable) => {
                *number += amount;
                Ok(())
            }
            Expr::Update(..) | Expr::PostIncrement(..) => self.compute_number(expr).map(drop),
            Expr::Assign(place, source) => self.perform_assignment(place, source),
            _ => self.value(expr).map(drop),
        }
    }

    fn perform_assignment(&mut self, place: &Place, source: &Expr) -> Run<()> {
        if let (Place::Variable(variable), true) = (place, self.is_surely_number(source)) {
            let number = self.number(source)?;
            return match self.number_in(*variable) {
                Some(old) => {
                    *old = number;
                    Ok(())
                }
                None => self.assign(place, Value::Number(number)),
            };
        }
        if let Expr::Concatenate(parts) = source
            && let [first @ Expr::Read(Place::Variable(_) | Place::Element(_)), rest @ ..] = &parts[..]
        {
            return self.assign_extended(place, first, rest);
        }
        let value = self.value(source)?;
        self.assign(place, value)
    }

    /// For `text = text more`. The old value is let go first, so that the string can usually grow in place.
    fn assign_extended(&mut self, place: &Place, first: &Expr, rest: &[Expr]) -> Run<()> {
        let (mut text, budget) = (self.text(first)?, self.budget);
        let tail = self.build_text(|this| rest.iter().try_for_each(|part| this.append(part)))?;
        self.modify(place, |value| {
            *value = Value::Unset;
            text.append(&tail, budget)?;
            *value = Value::Text(text);
            Ok(())
        })
    }

    #[inline(always)]
    fn number_in(&mut self, variable: Variable) -> Option<&mut f64> {
        let slot = self.slot(variable);
        if let Value::Number(number) = &mut self.variables[slot] { Some(number) } else { None }
    }

    /// A number that is at hand without any work.
    #[inline(always)]
    pub(super) fn known_number(&self, expr: &Expr) -> Option<f64> {
        match expr {
            Expr::Number(number) => Some(*number),
            Expr::Read(Place::Variable(variable)) => match self.variables[self.slot(*variable)] {
                Value::Number(number) => Some(number),
                _ => None,
            },
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn number(&mut self, expr: &Expr) -> Run<f64> {
        match (self.known_number(expr), expr) {
            (Some(number), _) => Ok(number),
            (_, Expr::Arithmetic(operator, operands)) => self.arithmetic(*operator, operands),
            _ => self.nested_number(expr),
        }
    }

    /// It needs no poll: an operand that could take long has its own.
    #[inline(never)]
    fn arithmetic(&mut self, operator: Arithmetic, [left, right]: &[Expr; 2]) -> Run<f64> {
        self.budget.nest(|| calculate(operator, self.number(left)?, self.number(right)?, false))
    }

    #[inline(never)]
    fn nested_number(&mut self, expr: &Expr) -> Run<f64> {
        self.descend(|this| match expr {
            Expr::Call(slot, arguments) => this.call_for_number(*slot, arguments),
            _ => this.compute_number(expr),
        })
    }

    /// Apart from arithmetic and calls, whose recursion is quicker without this function's large frame.
    #[inline(never)]
    fn compute_number(&mut self, expr: &Expr) -> Run<f64> {
        match expr {
            Expr::Read(Place::Field(number)) => match self.field_number(number)? {
                0 => Ok(parse_number(&self.whole_record()?)),
                number => Ok(match self.record.field(number)? {
                    Field::Unchanged(text) => parse_number(text),
                    Field::Assigned(value) => value.to_number(),
                    Field::Missing => 0.0,
                }),
            },
            Expr::Update(place, operator, operand) => {
                let operand = self.number(operand)?;
                self.modify(place, |value| {
                    let result = calculate(*operator, value.to_number(), operand, true)?;
                    value.set_number(result);
                    Ok(result)
                })
            }
            Expr::PostIncrement(place, amount) => self.modify(place, |value| {
                let before = value.to_number();
                value.set_number(before + amount);
                Ok(before)
            }),
            Expr::Read(Place::Setting(Predefined::Nf)) => Ok(self.record.field_count()? as f64),
            Expr::Builtin(Builtin::Length, arguments) if let [subject] = &arguments[..] => {
                Ok(self.length(subject)? as f64)
            }
            Expr::Builtin(Builtin::Int, arguments) if let [operand] = &arguments[..] => {
                Ok(self.number(operand)?.trunc())
            }
            Expr::Negate(operand) => Ok(-self.number(operand)?),
            Expr::ToNumber(operand) => self.number(operand),
            _ => Ok(self.value(expr)?.to_number()),
        }
    }

    #[inline(always)]
    pub(super) fn is_surely_number(&self, expr: &Expr) -> bool {
        self.known_number(expr).is_some()
            || matches!(expr, Expr::Arithmetic(..) | Expr::Read(Place::Setting(Predefined::Nf)))
            || matches!(expr, Expr::Builtin(Builtin::Length | Builtin::Int, _))
    }

    #[inline]
    pub(super) fn text(&mut self, expr: &Expr) -> Run<Text> {
        let value = self.value(expr)?;
        self.to_text(value)
    }

    #[inline]
    pub(super) fn to_text(&self, value: Value) -> Run<Text> {
        value.into_text(&self.settings.conversion_format, self.budget)
    }

    /// Adds the text of `expr` to the scratch stack.
    pub(super) fn append(&mut self, expr: &Expr) -> Run<()> {
        self.append_with(expr, |settings| &settings.conversion_format)
    }

    /// `format` picks how a number is written.
    #[inline]
    pub(super) fn append_with(&mut self, expr: &Expr, format: fn(&Settings) -> &NumberFormat) -> Run<()> {
        let value = match expr {
            Expr::Text(text) => return self.push_text(text),
            Expr::Concatenate(parts) => {
                return self.descend(|this| parts.iter().try_for_each(|part| this.append(part)));
            }
            Expr::Read(Place::Field(number)) => match self.field_number(number)? {
                number @ 1.. if let Field::Unchanged(text) = self.record.field(number)? => {
                    self.budget.grow(&mut self.scratch, text.len())?;
                    self.scratch.extend_from_slice(text);
                    return Ok(());
                }
                number => self.read_field(number)?,
            },
            _ => self.value(expr)?,
        };
        value.append_to(&mut self.scratch, format(&self.settings), self.budget)
    }

    #[inline(always)]
    pub(super) fn push_text(&mut self, text: &[u8]) -> Run<()> {
        self.budget.grow(&mut self.scratch, text.len())?;
        self.scratch.extend_from_slice(text);
        Ok(())
    }

    /// Takes what `fill` adds to the scratch stack.
    #[inline]
    pub(super) fn build_text(&mut self, fill: impl FnOnce(&mut Self) -> Run<()>) -> Run<Text> {
        let start = self.scratch.len();
        fill(self)?;
        let text = Text::within(self.budget, &self.scratch[start..])?;
        self.scratch.truncate(start);
        Ok(text)
    }

    /// An expression where a regex is expected: a literal, or any other value as the source of one.
    pub(super) fn regex(&mut self, expr: &Expr) -> Run<Rc<Regex>> {
        if let Expr::Regex(index) = expr {
            return Ok(self.literal_regexes[*index].clone());
        }
        let source = self.text(expr)?;
        self.compile(source)
    }
}

#[inline(always)]
fn calculate(operator: Arithmetic, left: f64, right: f64, is_assignment: bool) -> Run<f64> {
    Ok(match operator {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => left * right,
        Arithmetic::Divide if right != 0.0 => left / right,
        Arithmetic::Remainder if right != 0.0 => remainder(left, right),
        Arithmetic::Power => power(left, right),
        Arithmetic::Divide if !is_assignment => return Err(fatal("division by zero attempted")),
        Arithmetic::Divide => return Err(fatal("division by zero attempted in `/='")),
        Arithmetic::Remainder if !is_assignment => return Err(fatal("division by zero attempted in `%'")),
        Arithmetic::Remainder => return Err(fatal("division by zero attempted in `%='")),
    })
}

/// Integer division is several times faster than `fmod`.
#[inline(always)]
fn remainder(left: f64, right: f64) -> f64 {
    let (dividend, divisor) = (left as i64, right as i64);
    let is_exact = dividend as f64 == left && divisor as f64 == right && (1..i64::MAX).contains(&dividend);
    if is_exact { (dividend % divisor) as f64 } else { left % right }
}

/// gawk takes whole powers by repeated squaring, whose last digits can differ from `pow`'s.
fn power(base: f64, exponent: f64) -> f64 {
    if f64::from(exponent as i32) == exponent { base.powi(exponent as i32) } else { base.powf(exponent) }
}
