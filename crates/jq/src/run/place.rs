//! Where a value is. One evaluator serves values and paths: it carries `()` for the one and a [`Trail`] for the other.

use std::rc::Rc;

use crate::value::Value;

pub trait Place: Clone {
    const IS_TRACED: bool;

    fn child(&self, container: &Value, key: impl FnOnce() -> Value, value: &Value) -> Self;

    /// Whether `value` is the one at this place, and not one that was computed from it.
    fn holds(&self, value: &Value) -> bool;

    /// The place that holds this one, and what is there.
    fn parent(&self) -> Option<(Value, Self)>;

    fn as_trail(&self) -> Option<&Trail>;
}

impl Place for () {
    const IS_TRACED: bool = false;

    #[inline]
    fn child(&self, _: &Value, _: impl FnOnce() -> Value, _: &Value) {}

    #[inline]
    fn holds(&self, _: &Value) -> bool {
        true
    }

    fn parent(&self) -> Option<(Value, Self)> {
        None
    }

    #[inline]
    fn as_trail(&self) -> Option<&Trail> {
        None
    }
}

#[derive(Clone)]
pub struct Trail {
    last: Option<Rc<Step>>,
    /// What is there. Without it the trail is only for information, and goes on through computed values.
    expected: Option<Value>,
}

pub struct Step {
    pub container: Value,
    pub key: Value,
    previous: Option<Rc<Step>>,
}

impl Trail {
    pub const INFORMAL: Self = Self { last: None, expected: None };

    pub fn root(value: &Value) -> Self {
        Self { last: None, expected: Some(value.clone()) }
    }

    pub(super) fn informal(&self) -> Self {
        Self { last: self.last.clone(), expected: None }
    }

    /// From the last to the first.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        std::iter::successors(self.last.as_deref(), |step| step.previous.as_deref())
    }

    pub fn keys(&self) -> Vec<Value> {
        let mut keys: Vec<_> = self.steps().map(|step| step.key.clone()).collect();
        keys.reverse();
        keys
    }
}

impl Place for Trail {
    const IS_TRACED: bool = true;

    fn child(&self, container: &Value, key: impl FnOnce() -> Value, value: &Value) -> Self {
        let step = Step { container: container.clone(), key: key(), previous: self.last.clone() };
        Self { last: Some(Rc::new(step)), expected: self.expected.as_ref().map(|_| value.clone()) }
    }

    fn holds(&self, value: &Value) -> bool {
        self.expected.as_ref().is_none_or(|expected| expected.is_identical(value))
    }

    fn parent(&self) -> Option<(Value, Self)> {
        let Step { container, previous, .. } = self.last.as_deref()?;
        Some((
            container.clone(),
            Self { last: previous.clone(), expected: self.expected.as_ref().map(|_| container.clone()) },
        ))
    }

    fn as_trail(&self) -> Option<&Trail> {
        Some(self)
    }
}

/// A trail is as long as a value is deep, so this is a loop.
impl Drop for Step {
    fn drop(&mut self) {
        let mut previous = self.previous.take();
        while let Some(mut step) = previous.and_then(Rc::into_inner) {
            previous = step.previous.take();
        }
    }
}
