//! The variables and closures in scope at run time: a stack whose clones share their frames.

use std::rc::Rc;

use crate::program::NodeId;
use crate::value::Value;

#[derive(Clone, Default)]
pub struct Bindings(Option<Rc<Frame>>);

struct Frame {
    binding: Binding,
    outer: Bindings,
}

#[derive(Clone)]
pub enum Binding {
    Value(Value),
    Closure(NodeId, Bindings),
}

impl Bindings {
    #[inline]
    pub fn with(&self, binding: Binding) -> Self {
        Self(Some(Rc::new(Frame { binding, outer: self.clone() })))
    }

    #[inline]
    pub fn with_value(&self, value: Value) -> Self {
        self.with(Binding::Value(value))
    }

    #[inline]
    pub fn without(&self, count: u32) -> &Self {
        (0..count).fold(self, |bindings, _| bindings.0.as_ref().map_or(bindings, |frame| &frame.outer))
    }

    #[inline]
    fn get(&self, up: u32) -> Option<&Binding> {
        self.without(up).0.as_ref().map(|frame| &frame.binding)
    }

    /// The compiler has made sure that it is a value.
    #[inline]
    pub fn value(&self, up: u32) -> Value {
        if let Some(Binding::Value(value)) = self.get(up) { value.clone() } else { Value::Null }
    }

    #[inline]
    pub fn closure(&self, up: u32) -> Option<(NodeId, &Self)> {
        if let Some(Binding::Closure(node, bindings)) = self.get(up) { Some((*node, bindings)) } else { None }
    }

    fn take_if_unshared(&mut self) -> Option<Rc<Frame>> {
        self.0.take().filter(|frame| Rc::strong_count(frame) == 1)
    }
}

/// A recursive function can chain closures without end, so this is a loop.
impl Drop for Frame {
    #[inline]
    fn drop(&mut self) {
        let mut doomed = Vec::new();
        self.detach(&mut doomed);
        while let Some(mut frame) = doomed.pop().and_then(Rc::into_inner) {
            frame.detach(&mut doomed);
        }
    }
}

impl Frame {
    #[inline]
    fn detach(&mut self, doomed: &mut Vec<Rc<Self>>) {
        doomed.extend(self.outer.take_if_unshared());
        if let Binding::Closure(_, captured) = &mut self.binding {
            doomed.extend(captured.take_if_unshared());
        }
    }
}
