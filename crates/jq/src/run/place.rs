//! Where a value is. One evaluator serves values and paths: it carries `()` for the one and a [`Trail`] for the other.

use std::rc::Rc;

use crate::value::Value;

pub trait Place: Clone {
    const IS_TRACED: bool;

    fn child(&self, key: impl FnOnce() -> Value, value: &Value) -> Self;

    /// Whether `value` is the one at this place, and not one that was computed from it.
    fn holds(&self, value: &Value) -> bool;
}

impl Place for () {
    const IS_TRACED: bool = false;

    #[inline]
    fn child(&self, _: impl FnOnce() -> Value, _: &Value) {}

    #[inline]
    fn holds(&self, _: &Value) -> bool {
        true
    }
}

#[derive(Clone)]
pub struct Trail(Rc<Step>);

struct Step {
    key: Value,
    value: Value,
    /// The root has none, and its key means nothing.
    parent: Option<Trail>,
}

impl Trail {
    pub fn root(value: &Value) -> Self {
        Self(Rc::new(Step { key: Value::Null, value: value.clone(), parent: None }))
    }

    pub fn keys(&self) -> Vec<Value> {
        let trails = std::iter::successors(Some(self), |trail| trail.0.parent.as_ref());
        let mut keys: Vec<_> =
            trails.filter(|trail| trail.0.parent.is_some()).map(|trail| trail.0.key.clone()).collect();
        keys.reverse();
        keys
    }
}

impl Place for Trail {
    const IS_TRACED: bool = true;

    fn child(&self, key: impl FnOnce() -> Value, value: &Value) -> Self {
        Self(Rc::new(Step { key: key(), value: value.clone(), parent: Some(self.clone()) }))
    }

    fn holds(&self, value: &Value) -> bool {
        self.0.value.is_identical(value)
    }
}

/// A trail is as long as a value is deep, so this is a loop.
impl Drop for Step {
    fn drop(&mut self) {
        let mut parent = self.parent.take();
        while let Some(mut step) = parent.and_then(|trail| Rc::into_inner(trail.0)) {
            parent = step.parent.take();
        }
    }
}
