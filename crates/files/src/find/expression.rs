use tenantbox_command::{Context, Result};

use super::Search;
use super::action::Action;
use super::test::Test;
use crate::Walk;

pub enum Expression {
    And(Vec<Expression>),
    Or(Vec<Expression>),
    /// The comma: all parts run, and the last gives the answer.
    List(Vec<Expression>),
    Not(Box<Expression>),
    Test(Test),
    Action(Action),
}

/// The file that is being put through the expression.
pub struct Visit<'a, 'call> {
    pub context: &'a mut Context<'call>,
    pub search: &'a mut Search,
    pub walk: &'a mut Walk<'call>,
    pub root: &'a [u8],
}

impl Expression {
    /// Fails with `Error::Os` if the file's metadata is needed and cannot be had.
    pub fn evaluate(&mut self, visit: &mut Visit) -> Result<bool> {
        match self {
            _ if visit.search.has_quit => Ok(false),
            Self::Test(test) => test.holds(visit),
            Self::Action(action) => action.perform(visit),
            Self::Not(inner) => Ok(!inner.evaluate(visit)?),
            Self::And(parts) => evaluate_until(parts, Some(false), visit),
            Self::Or(parts) => evaluate_until(parts, Some(true), visit),
            Self::List(parts) => evaluate_until(parts, None, visit),
        }
    }

    /// Runs the commands that still wait for more files.
    pub fn finish(&mut self, context: &mut Context, search: &mut Search) -> Result<()> {
        match self {
            Self::Action(Action::Batch(batch)) => batch.run(context, search),
            Self::Test(_) | Self::Action(_) => Ok(()),
            Self::Not(inner) => inner.finish(context, search),
            Self::And(parts) | Self::Or(parts) | Self::List(parts) => {
                context.budget.nest(|| parts.iter_mut().try_for_each(|part| part.finish(context, search)))
            }
        }
    }
}

/// The answer of the first part that gives the `decisive` one, or else of the last.
fn evaluate_until(parts: &mut [Expression], decisive: Option<bool>, visit: &mut Visit) -> Result<bool> {
    let budget = visit.context.budget;
    budget.nest(|| {
        let mut answer = true;
        for part in parts {
            budget.poll()?;
            answer = part.evaluate(visit)?;
            if Some(answer) == decisive {
                break;
            }
        }
        Ok(answer)
    })
}
