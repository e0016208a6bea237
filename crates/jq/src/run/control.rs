//! Errors, early exits, folds and destructuring.

use super::bindings::Binding;
use super::place::Place;
use super::{Bindings, Emit, Machine};
use crate::exception::{Cause, Exception, Result, error};
use crate::program::{Argument, Choice, Fold, NodeId, Pattern};
use crate::value::{Value, arithmetic, compare};

type WithBindings<'a> = &'a mut dyn FnMut(&Bindings) -> Result<()>;

impl Machine<'_> {
    pub(super) fn alternative<P: Place>(
        &self,
        left: NodeId,
        right: NodeId,
        bindings: &Bindings,
        input: Value,
        place: P,
        emit: Emit<P>,
    ) -> Result<()> {
        let mut has_output = false;
        self.each(left, bindings, input.clone(), place.clone(), |value, place| {
            has_output |= value.is_truthy();
            if value.is_truthy() { emit(value, place) } else { Ok(()) }
        })?;
        if has_output { Ok(()) } else { self.run(right, bindings, input, place, emit) }
    }

    /// An error that `emit` raises passes through the body, but is not the body's own.
    pub(super) fn attempt<P: Place>(
        &self,
        body: NodeId,
        handler: NodeId,
        bindings: &Bindings,
        input: Value,
        place: P,
        emit: Emit<P>,
    ) -> Result<()> {
        let mut is_from_downstream = false;
        let outcome = self.each(body, bindings, input, place.clone(), |value, place| {
            let outcome = emit(value, place);
            is_from_downstream = outcome.is_err();
            outcome
        });
        match outcome {
            Err(exception) if !is_from_downstream => self.run(handler, bindings, exception.caught()?, place, emit),
            outcome => outcome,
        }
    }

    pub(super) fn label<P: Place>(
        &self,
        body: NodeId,
        bindings: &Bindings,
        input: Value,
        place: P,
        emit: Emit<P>,
    ) -> Result<()> {
        let token = Value::object([("__jq", self.labels_made.replace(self.labels_made.get() + 1).into())]);
        match self.run(body, &bindings.with_value(token.clone()), input, place, emit) {
            Err(exception) if matches!(exception.cause(), Cause::Error(raised) if raised.is_identical(&token)) => {
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// Runs `body` until `wants_more` says no.
    fn take_while<P: Place>(
        &self,
        body: NodeId,
        bindings: &Bindings,
        input: Value,
        place: P,
        mut wants_more: impl FnMut(Value, P) -> Result<bool>,
    ) -> Result<()> {
        let mut has_had_enough = false;
        let outcome = self.each(body, bindings, input, place, |value, place| {
            has_had_enough = !wants_more(value, place)?;
            if has_had_enough { Err(Exception::new(Cause::Enough)) } else { Ok(()) }
        });
        if has_had_enough { Ok(()) } else { outcome }
    }

    pub(super) fn first<P: Place>(
        &self,
        body: NodeId,
        bindings: &Bindings,
        input: Value,
        place: P,
    ) -> Result<Option<(Value, P)>> {
        if self.program.is_single(body) {
            return self.last(body, bindings, input, place);
        }
        let mut first = None;
        self.take_while(body, bindings, input, place, |value, place| {
            first = Some((value, place));
            Ok(false)
        })?;
        Ok(first)
    }

    pub(super) fn limit<P: Place>(
        &self,
        count: &Value,
        body: NodeId,
        bindings: &Bindings,
        input: Value,
        place: P,
        emit: Emit<P>,
    ) -> Result<()> {
        match compare::order(self.budget, count, &0.0.into())? {
            std::cmp::Ordering::Less => return Err(error("limit doesn't support negative count")),
            std::cmp::Ordering::Equal => return Ok(()),
            std::cmp::Ordering::Greater => {}
        }
        let mut left = count.clone();
        self.take_while(body, bindings, input, place, |value, place| {
            left = arithmetic::subtract(self.budget, std::mem::take(&mut left), 1.0.into())?;
            emit(value, place)?;
            Ok(left.as_number().is_some_and(|left| left > 0.0))
        })
    }

    /// The state is moved into the update, so that the update can change it in place.
    pub(super) fn reduce<P: Place>(
        &self,
        fold: &Fold,
        bindings: &Bindings,
        input: Value,
        place: P,
        emit: Emit<P>,
    ) -> Result<()> {
        self.each(fold.initial, bindings, input.clone(), place, |mut state, mut place| {
            self.each_value(fold.source, bindings, input.clone(), |value| {
                self.destructure(&fold.pattern, value, bindings, &mut |inner| {
                    if let Some(next) = self.last(fold.update, inner, std::mem::take(&mut state), place.clone())? {
                        (state, place) = next;
                    }
                    Ok(())
                })
            })?;
            emit(state, place)
        })
    }

    /// As a path, it starts from the place of each value of the source, which is what `skip` needs.
    pub(super) fn foreach<P: Place>(
        &self,
        fold: &Fold,
        extract: NodeId,
        bindings: &Bindings,
        input: Value,
        place: P,
        emit: Emit<P>,
    ) -> Result<()> {
        let source_place = place.clone();
        self.each(fold.initial, bindings, input.clone(), place, |mut state, _| {
            self.each(fold.source, bindings, input.clone(), source_place.clone(), |value, place| {
                self.destructure(&fold.pattern, value, bindings, &mut |inner| {
                    self.each(fold.update, inner, std::mem::take(&mut state), place.clone(), |next, place| {
                        state = next.clone();
                        self.run(extract, inner, next, place, emit)
                    })
                })
            })
        })
    }

    pub(super) fn destructure(
        &self,
        pattern: &Pattern,
        value: Value,
        bindings: &Bindings,
        then: WithBindings,
    ) -> Result<()> {
        let choices = match pattern {
            Pattern::Steps(steps) => return self.take_steps(steps, &bindings.with_value(value), then),
            Pattern::Choices(choices) => choices,
        };
        let mut outcome: Result<()> = Ok(());
        for choice in choices {
            outcome.or_else(|exception| exception.caught().map(drop))?;
            outcome = self.choose(choice, &value, bindings, then);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    fn choose(&self, choice: &Choice, value: &Value, bindings: &Bindings, then: WithBindings) -> Result<()> {
        self.take_steps(&choice.steps, &bindings.with_value(value.clone()), &mut |matched| {
            let values = choice.variables.iter().map(|up| up.map_or(Value::Null, |up| matched.value(up)));
            then(&values.fold(bindings.clone(), |bindings, value| bindings.with_value(value)))
        })
    }

    fn take_steps(&self, steps: &[NodeId], bindings: &Bindings, then: WithBindings) -> Result<()> {
        let Some((step, rest)) = steps.split_first() else { return then(bindings) };
        self.each_value(*step, bindings, Value::Null, |value| self.take_steps(rest, &bindings.with_value(value), then))
    }

    /// Adds each combination of the arguments to `callee`.
    pub(super) fn pass(
        &self,
        arguments: &[Argument],
        caller: &Bindings,
        callee: &Bindings,
        input: &Value,
        then: WithBindings,
    ) -> Result<()> {
        let Some((argument, rest)) = arguments.split_first() else { return then(callee) };
        let mut go_on = |binding| self.pass(rest, caller, &callee.with(binding), input, then);
        match *argument {
            Argument::Value(node) => self.each_value(node, caller, input.clone(), |value| go_on(Binding::Value(value))),
            Argument::Closure(node, _) => self.budget.nest(|| go_on(self.close_over(node, caller))),
        }
    }
}
