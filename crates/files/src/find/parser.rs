//! The operators of an expression. What stands between them is read in [`primaries`](super::primaries).

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Result};
use tenantbox_pattern::Syntax;

use super::action::{Action, Output, Outputs};
use super::expression::Expression;
use crate::Follow;
use crate::clock::Clock;

/// Bounds the recursion that drops an expression.
const MOST_NESTING: usize = 200;

/// What an expression says about the search as a whole.
#[derive(Default)]
pub struct Settings {
    pub follow: Follow,
    pub least_depth: usize,
    pub most_depth: usize,
    pub is_depth_first: bool,
    pub stays_on_device: bool,
    pub paths_file: Option<Vec<u8>>,
    pub has_test: bool,
    pub has_action: bool,
    pub deletes: bool,
    pub prunes: bool,
}

pub struct Parser<'a, 'call> {
    pub context: &'a mut Context<'call>,
    pub words: &'a [Vec<u8>],
    pub clock: &'a Clock,
    pub settings: Settings,
    pub outputs: Outputs,
    /// For the regular expressions that come later.
    pub syntax: Syntax,
    /// For the ages that come later, in nanoseconds: now, or with `-daystart` the end of today.
    pub origin: i64,
    pub last_primary: &'a [u8],
    nesting: usize,
}

pub fn parse(
    context: &mut Context,
    words: &[Vec<u8>],
    follow: Follow,
    clock: &Clock,
) -> Result<(Expression, Settings, Outputs)> {
    let mut parser = Parser {
        context,
        words,
        clock,
        settings: Settings { follow, most_depth: usize::MAX, ..Settings::default() },
        outputs: Outputs::default(),
        syntax: Syntax::Emacs,
        origin: clock.now.0,
        last_primary: b"",
        nesting: 0,
    };
    let mut parts = if words.is_empty() { Vec::new() } else { vec![parser.list(b"")?] };
    let Parser { words, mut settings, outputs, .. } = parser;
    if !words.is_empty() {
        return Err(Error::failed("you have too many ')'"));
    }
    if settings.deletes && settings.prunes && !settings.is_depth_first {
        return Err(Error::failed(
            "The -delete action automatically turns on -depth, but -prune does nothing when -depth is in effect.  \
             If you want to carry on anyway, just explicitly use the -depth option.",
        ));
    }
    settings.is_depth_first |= settings.deletes;
    if !settings.has_action {
        parts.push(Expression::Action(Action::Print(Output::Standard, b'\n')));
    }
    Ok((combine(parts, Expression::And), settings, outputs))
}

fn combine(mut parts: Vec<Expression>, operator: fn(Vec<Expression>) -> Expression) -> Expression {
    if parts.len() == 1 { parts.remove(0) } else { operator(parts) }
}

fn invalid(reason: impl std::fmt::Display) -> Error {
    Error::failed(format_args!("invalid expression; {reason}"))
}

/// Each rule is told the operator that it comes `after`, for the message if nothing follows that.
impl<'a> Parser<'a, '_> {
    pub fn take(&mut self) -> Option<&'a [u8]> {
        let (first, rest) = self.words.split_first()?;
        self.words = rest;
        Some(first)
    }

    fn comes_next(&self, spellings: &[&str]) -> bool {
        self.words.first().is_some_and(|word| spellings.iter().any(|spelling| spelling.as_bytes() == word))
    }

    fn take_any(&mut self, spellings: &[&str]) -> Option<&'a [u8]> {
        if self.comes_next(spellings) { self.take() } else { None }
    }

    fn list(&mut self, after: &'a [u8]) -> Result<Expression> {
        let mut parts = vec![self.alternatives(after)?];
        while let Some(operator) = self.take_any(&[","]) {
            parts.push(self.alternatives(operator)?);
        }
        Ok(combine(parts, Expression::List))
    }

    fn alternatives(&mut self, after: &'a [u8]) -> Result<Expression> {
        let mut parts = vec![self.conjunction(after)?];
        while let Some(operator) = self.take_any(&["-o", "-or"]) {
            parts.push(self.conjunction(operator)?);
        }
        Ok(combine(parts, Expression::Or))
    }

    fn conjunction(&mut self, after: &'a [u8]) -> Result<Expression> {
        let mut parts = vec![self.negation(after)?];
        while !self.words.is_empty() && !self.comes_next(&["-o", "-or", ",", ")"]) {
            let operator = self.take_any(&["-a", "-and"]).unwrap_or_default();
            self.context.budget.grow(&mut parts, 1)?;
            parts.push(self.negation(operator)?);
        }
        Ok(combine(parts, Expression::And))
    }

    fn negation(&mut self, mut after: &'a [u8]) -> Result<Expression> {
        let mut is_negated = false;
        while let Some(operator) = self.take_any(&["!", "-not"]) {
            (after, is_negated) = (operator, !is_negated);
        }
        let operand = self.operand(after)?;
        Ok(if is_negated { Expression::Not(Box::new(operand)) } else { operand })
    }

    fn operand(&mut self, after: &[u8]) -> Result<Expression> {
        self.context.budget.poll()?;
        let after = after.as_bstr();
        match self.take() {
            None if after == "(" => {
                Err(invalid("expected to find a ')' but didn't see one. Perhaps you need an extra predicate after '('"))
            }
            None => Err(Error::failed(format_args!("expected an expression after '{after}'"))),
            Some(b")") if after == "(" => Err(invalid("empty parentheses are not allowed.")),
            Some(b")") => Err(Error::failed(format_args!("expected an expression between '{after}' and ')'"))),
            Some(operator @ (b"-a" | b"-and" | b"-o" | b"-or" | b",")) => Err(invalid(format_args!(
                "you have used a binary operator '{}' with nothing before it.",
                operator.as_bstr()
            ))),
            Some(b"(") => self.group(),
            Some(word) => self.primary(word),
        }
    }

    fn group(&mut self) -> Result<Expression> {
        if self.nesting == MOST_NESTING {
            return Err(invalid("the parentheses are nested too deeply."));
        }
        self.nesting += 1;
        let inner = self.context.budget.nest(|| self.list(b"("))?;
        self.nesting -= 1;
        self.take_any(&[")"]).ok_or_else(|| invalid("I was expecting to find a ')' somewhere but did not see one."))?;
        Ok(inner)
    }
}
