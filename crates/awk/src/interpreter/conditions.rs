//! Evaluating an expression as true or false, and comparing values.

use std::cmp::Ordering;

use super::Interpreter;
use crate::data::Value;
use crate::halt::Run;
use crate::syntax::tree::{Comparison, Expr};

impl Interpreter<'_, '_> {
    #[inline(always)]
    pub(super) fn truth(&mut self, expr: &Expr) -> Run<bool> {
        if let Expr::Compare(comparison, operands) = expr
            && let Some(left) = self.known_number(&operands[0])
            && let Some(right) = self.known_number(&operands[1])
        {
            return Ok(holds(*comparison, left.partial_cmp(&right)));
        }
        self.nested_truth(expr)
    }

    #[inline(never)]
    fn nested_truth(&mut self, expr: &Expr) -> Run<bool> {
        if let Expr::Regex(index) = expr {
            return self.record_matches(*index);
        }
        // Evaluating the left side could change a variable on the right, unless it is known already.
        if let Expr::Compare(comparison, operands) = expr
            && let [left, right] = &**operands
            && (self.known_number(left).is_some() && self.is_surely_number(right)
                || matches!(right, Expr::Number(_)) && self.is_surely_number(left))
        {
            return Ok(holds(*comparison, self.number(left)?.partial_cmp(&self.number(right)?)));
        }
        self.descend(|this| this.compute_truth(expr))
    }

    #[inline(never)]
    fn record_matches(&mut self, regex: usize) -> Run<bool> {
        self.budget.poll()?;
        let record = self.whole_record()?;
        Ok(self.literal_regexes[regex].is_match(&record)?)
    }

    #[inline(never)]
    fn compute_truth(&mut self, expr: &Expr) -> Run<bool> {
        Ok(match expr {
            Expr::Compare(comparison, operands) if let [left, Expr::Text(right)] = &**operands => {
                let left = self.text(left)?;
                holds(*comparison, Some(self.compare_text(&left, right)?))
            }
            Expr::Compare(comparison, operands) => {
                let (left, right) = (self.value(&operands[0])?, self.value(&operands[1])?);
                self.compare(*comparison, left, right)?
            }
            Expr::Matches(operands) => {
                let subject = self.text(&operands[0])?;
                self.regex(&operands[1])?.is_match(&subject)?
            }
            Expr::And(operands) => self.truth(&operands[0])? && self.truth(&operands[1])?,
            Expr::Or(operands) => self.truth(&operands[0])? || self.truth(&operands[1])?,
            Expr::Not(operand) => !self.truth(operand)?,
            Expr::Contains(element) => {
                let key = self.key(&element.subscripts)?;
                self.array(&element.array)?.borrow().get(&key).is_some()
            }
            Expr::Range(index, patterns) => {
                let is_inside = self.ranges_under_way[*index] || self.truth(&patterns[0])?;
                self.ranges_under_way[*index] = is_inside && !self.truth(&patterns[1])?;
                is_inside
            }
            _ => self.value(expr)?.is_true(),
        })
    }

    #[inline]
    pub(super) fn compare(&self, comparison: Comparison, left: Value, right: Value) -> Run<bool> {
        let ordering = match left.as_numbers(&right) {
            Some((left, right)) => left.partial_cmp(&right),
            None => Some(self.compare_text(&self.to_text(left)?, &self.to_text(right)?)?),
        };
        Ok(holds(comparison, ordering))
    }

    pub(super) fn compare_text(&self, left: &[u8], right: &[u8]) -> Run<Ordering> {
        if !self.settings.ignore_case {
            return Ok(left.cmp(right));
        }
        Ok(self.fold_case(left)?.cmp(&self.fold_case(right)?))
    }
}

/// `ordering` is `None` if either side is not a number.
#[inline]
fn holds(comparison: Comparison, ordering: Option<Ordering>) -> bool {
    match comparison {
        Comparison::Less => ordering.is_some_and(Ordering::is_lt),
        Comparison::LessOrEqual => ordering.is_some_and(Ordering::is_le),
        Comparison::Equal => ordering.is_some_and(Ordering::is_eq),
        Comparison::NotEqual => ordering.is_none_or(Ordering::is_ne),
        Comparison::GreaterOrEqual => ordering.is_some_and(Ordering::is_ge),
        Comparison::Greater => ordering.is_some_and(Ordering::is_gt),
    }
}
