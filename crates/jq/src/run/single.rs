//! Runs the nodes that yield at most one value.

use super::bindings::Binding;
use super::{Bindings, Filter, Machine};
use crate::builtins::{Arguments, Function};
use crate::exception::Result;
use crate::program::{Argument, Node, NodeId};
use crate::value::arithmetic::Operator;
use crate::value::{Object, Value, path};

/// The value of a `Result<Option<_>>`. Without one, the calling function has none either.
macro_rules! value_of {
    ($outcome:expr) => {
        match $outcome? {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}

impl Machine<'_> {
    #[inline]
    pub(super) fn one(&self, node: NodeId, bindings: &Bindings, input: Value) -> Result<Option<Value>> {
        match &self.program[node] {
            Node::Identity => Ok(Some(input)),
            Node::Constant(value) => Ok(Some(value.clone())),
            Node::Variable { up } => Ok(Some(bindings.value(*up))),
            _ => self.budget.nest(|| self.one_here(node, bindings, input)),
        }
    }

    /// Like `one`, for an input that is still needed afterwards.
    #[inline]
    pub(super) fn one_of(&self, node: NodeId, bindings: &Bindings, input: &Value) -> Result<Option<Value>> {
        match &self.program[node] {
            Node::Constant(value) => Ok(Some(value.clone())),
            Node::Variable { up } => Ok(Some(bindings.value(*up))),
            Node::Index { target, key, is_optional }
                if let (Node::Identity, Node::Constant(key)) = (&self.program[*target], &self.program[*key]) =>
            {
                self.index(input, key, *is_optional)
            }
            _ => self.one(node, bindings, input.clone()),
        }
    }

    fn one_here(&self, mut node: NodeId, outer: &Bindings, mut input: Value) -> Result<Option<Value>> {
        let mut bindings = outer;
        let mut inner;
        loop {
            self.budget.poll()?;
            match &self.program[node] {
                Node::Pipe(left, right) => (input, node) = (value_of!(self.one(*left, bindings, input)), *right),
                Node::If { condition, then, otherwise } => {
                    node = if value_of!(self.one_of(*condition, bindings, &input)).is_truthy() {
                        *then
                    } else {
                        *otherwise
                    };
                }
                Node::Alternative(left, right) => match self.one_of(*left, bindings, &input)? {
                    Some(value) if value.is_truthy() => return Ok(Some(value)),
                    _ => node = *right,
                },
                Node::Bind { source, pattern, body } => {
                    let steps = self.program.single_steps(pattern).unwrap_or_default();
                    inner = value_of!(self.bind_single(*source, steps, bindings, &input));
                    (node, bindings) = (*body, &inner);
                }
                Node::Call { body, up, arguments } if arguments.is_empty() => {
                    (node, bindings) = (*body, bindings.without(*up))
                }
                Node::Call { body, up, arguments } => {
                    inner = value_of!(self.pass_single(arguments, *up, bindings, &input));
                    (node, bindings) = (*body, &inner);
                }
                Node::Closure { up, .. } => (node, bindings) = value_of!(Result::Ok(bindings.closure(*up))),
                _ => return self.one_without_tail(node, bindings, input),
            }
        }
    }

    #[inline]
    fn one_without_tail(&self, node: NodeId, bindings: &Bindings, input: Value) -> Result<Option<Value>> {
        match &self.program[node] {
            Node::Identity => Ok(Some(input)),
            Node::Empty => Ok(None),
            Node::Constant(value) => Ok(Some(value.clone())),
            Node::Variable { up } => Ok(Some(bindings.value(*up))),
            Node::Index { target, key, is_optional } => {
                let key = value_of!(self.one_of(*key, bindings, &input));
                self.index(&value_of!(self.one(*target, bindings, input)), &key, *is_optional)
            }
            Node::Binary { operator, left, right } => self.binary(*operator, *left, *right, bindings, input),
            Node::Collect(body) => Ok(Some(Filter { machine: self, node: *body, bindings }.collect(input)?.into())),
            Node::Object(entries) => self.object(entries, bindings, &input),
            Node::Function(function, arguments) => self.function(*function, arguments, bindings, input),
            Node::HigherOrder(function, node) => {
                function(self, input, Filter { machine: self, node: *node, bindings }).map(Some)
            }
            Node::Update { paths, update } => self.update(*paths, *update, bindings, input).map(Some),
            Node::Assign { paths, operator, value } => {
                let value = value_of!(self.one_of(*value, bindings, &input));
                self.assign(*paths, *operator, &value, bindings, input).map(Some)
            }
            _ => self.capture(node, bindings, input),
        }
    }

    /// Runs a node that has no code of its own here.
    fn capture(&self, node: NodeId, bindings: &Bindings, input: Value) -> Result<Option<Value>> {
        let mut output = None;
        self.branch(node, bindings, input, (), &mut |value, ()| {
            output = Some(value);
            Ok(())
        })?;
        Ok(output)
    }

    #[inline]
    pub(super) fn index(&self, container: &Value, key: &Value, is_optional: bool) -> Result<Option<Value>> {
        match path::try_index(self.budget, container, key)? {
            None if !is_optional => Err(path::bad_index(container, key)),
            found => Ok(found),
        }
    }

    /// The right operand comes first, so that the left can have the input to itself.
    fn binary(
        &self,
        operator: Operator,
        left: NodeId,
        right: NodeId,
        bindings: &Bindings,
        input: Value,
    ) -> Result<Option<Value>> {
        let right = value_of!(self.one_of(right, bindings, &input));
        operator(self.budget, value_of!(self.one(left, bindings, input)), right).map(Some)
    }

    pub(super) fn collect_into(
        &self,
        body: NodeId,
        bindings: &Bindings,
        input: Value,
        items: &mut Vec<Value>,
    ) -> Result<()> {
        self.run(body, bindings, input, (), &mut |item, ()| {
            self.budget.grow(items, 1)?;
            items.push(item);
            Ok(())
        })
    }

    fn object(&self, entries: &[[NodeId; 2]], bindings: &Bindings, input: &Value) -> Result<Option<Value>> {
        let mut fields = Vec::with_capacity(entries.len());
        for [key, value] in entries {
            let key = value_of!(self.one_of(*key, bindings, input));
            let value = value_of!(self.one_of(*value, bindings, input));
            fields.push((key.into_key()?, value));
        }
        Ok(Some(Object::from_entries(fields).into()))
    }

    fn function(
        &self,
        function: Function,
        arguments: &[NodeId],
        bindings: &Bindings,
        input: Value,
    ) -> Result<Option<Value>> {
        if let Function::Of0(function) = function {
            return function(self, input).map(Some);
        }
        let mut values = Arguments::default();
        for (value, argument) in values.iter_mut().zip(arguments).rev() {
            *value = value_of!(self.one_of(*argument, bindings, &input));
        }
        function.call(self, input, values).map(Some)
    }

    pub(super) fn bind_single(
        &self,
        source: NodeId,
        steps: &[NodeId],
        bindings: &Bindings,
        input: &Value,
    ) -> Result<Option<Bindings>> {
        self.destructure_single(steps, bindings.with_value(value_of!(self.one_of(source, bindings, input))))
    }

    pub(super) fn destructure_single(&self, steps: &[NodeId], mut bindings: Bindings) -> Result<Option<Bindings>> {
        for step in steps {
            bindings = bindings.with_value(value_of!(self.one(*step, &bindings, Value::Null)));
        }
        Ok(Some(bindings))
    }

    /// The bindings for a function's body.
    pub(super) fn pass_single(
        &self,
        arguments: &[Argument],
        up: u32,
        bindings: &Bindings,
        input: &Value,
    ) -> Result<Option<Bindings>> {
        let mut callee = bindings.without(up).clone();
        for argument in arguments {
            callee = callee.with(match *argument {
                Argument::Value(node) => Binding::Value(value_of!(self.one_of(node, bindings, input))),
                Argument::Closure(node, _) => self.close_over(node, bindings),
            });
        }
        Ok(Some(callee))
    }

    /// A closure that is only passed on is not wrapped again, or a loop would build a chain of them.
    pub(super) fn close_over(&self, node: NodeId, bindings: &Bindings) -> Binding {
        let passed_on = if let Node::Closure { up, .. } = self.program[node] { bindings.closure(up) } else { None };
        let (node, bindings) = passed_on.unwrap_or((node, bindings));
        Binding::Closure(node, bindings.clone())
    }
}
