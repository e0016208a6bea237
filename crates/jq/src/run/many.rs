//! Runs any node, as a value or as a path, and hands each output to a callback.

use std::rc::Rc;

use super::place::{Place, Trail};
use super::{Bindings, Emit, Machine};
use crate::builtins::Arguments;
use crate::exception::{Exception, Result, error};
use crate::program::{Node, NodeId};
use crate::value::{Object, Value, path};

impl Machine<'_> {
    pub(super) fn run<P: Place>(
        &self,
        node: NodeId,
        bindings: &Bindings,
        input: Value,
        place: P,
        emit: Emit<P>,
    ) -> Result<()> {
        self.budget.nest(|| self.run_here(node, bindings, input, place, emit))
    }

    /// Runs a node whose outputs need more work. Callbacks call callbacks as deep as the recursion that made them, so
    /// they too must nest.
    #[inline]
    pub(super) fn each<P: Place>(
        &self,
        node: NodeId,
        bindings: &Bindings,
        input: Value,
        place: P,
        mut then: impl FnMut(Value, P) -> Result<()>,
    ) -> Result<()> {
        self.run(node, bindings, input, place, &mut |value, place| self.budget.nest(|| then(value, place)))
    }

    #[inline]
    pub(super) fn each_value(
        &self,
        node: NodeId,
        bindings: &Bindings,
        input: Value,
        mut then: impl FnMut(Value) -> Result<()>,
    ) -> Result<()> {
        self.each(node, bindings, input, (), |value, ()| then(value))
    }

    /// Gives `then` each output, and the input again. If there can be only one output, that is the input's last use.
    fn each_with_input(
        &self,
        node: NodeId,
        bindings: &Bindings,
        input: Value,
        then: &mut dyn FnMut(Value, Value) -> Result<()>,
    ) -> Result<()> {
        if self.program.is_single(node) {
            return self.one_of(node, bindings, &input)?.map_or(Ok(()), |value| then(value, input));
        }
        self.each_value(node, bindings, input.clone(), |value| then(value, input.clone()))
    }

    /// The last output of a node.
    pub(super) fn last<P: Place>(
        &self,
        node: NodeId,
        bindings: &Bindings,
        input: Value,
        place: P,
    ) -> Result<Option<(Value, P)>> {
        if !P::IS_TRACED && self.program.is_single(node) {
            return Ok(self.one(node, bindings, input)?.map(|value| (value, place)));
        }
        let mut last = None;
        self.run(node, bindings, input, place, &mut |value, place| {
            last = Some((value, place));
            Ok(())
        })?;
        Ok(last)
    }

    /// Loops while the work that is left is one node.
    fn run_here<P: Place>(
        &self,
        mut node: NodeId,
        outer: &Bindings,
        mut input: Value,
        mut place: P,
        emit: Emit<P>,
    ) -> Result<()> {
        let program = self.program;
        let mut bindings = outer;
        let mut inner;
        loop {
            self.budget.poll()?;
            self.publish(&place);
            if !P::IS_TRACED && program.is_single(node) {
                return self.one(node, bindings, input)?.map_or(Ok(()), |value| emit(value, place));
            }
            match &program[node] {
                Node::Pipe(left, right) if program.is_single(*left) => {
                    let Some(output) = self.last(*left, bindings, input, place)? else { return Ok(()) };
                    ((input, place), node) = (output, *right);
                }
                Node::Comma(parts, last) => {
                    parts.iter().try_for_each(|part| self.run(*part, bindings, input.clone(), place.clone(), emit))?;
                    node = *last;
                }
                Node::If { condition, then, otherwise } if program.is_single(*condition) => {
                    let Some(verdict) = self.one_of(*condition, bindings, &input)? else { return Ok(()) };
                    node = if verdict.is_truthy() { *then } else { *otherwise };
                }
                Node::Bind { source, pattern, body }
                    if let Some(steps) = program.single_steps(pattern).filter(|_| program.is_single(*source)) =>
                {
                    let Some(bound) = self.bind_single(*source, steps, bindings, &input)? else { return Ok(()) };
                    inner = bound;
                    (node, bindings) = (*body, &inner);
                }
                Node::Call { body, up, arguments } if program.are_arguments_single(arguments) => {
                    let Some(callee) = self.pass_single(arguments, *up, bindings, &input)? else { return Ok(()) };
                    inner = callee;
                    (node, bindings) = (*body, &inner);
                }
                Node::Located(body) if P::IS_TRACED => node = *body,
                Node::Closure { up, .. } if let Some(closure) = bindings.closure(*up) => (node, bindings) = closure,
                _ => return self.branch(node, bindings, input, place, emit),
            }
        }
    }

    /// Runs the nodes that can lead to a place.
    pub(super) fn branch<P: Place>(
        &self,
        node: NodeId,
        bindings: &Bindings,
        input: Value,
        place: P,
        emit: Emit<P>,
    ) -> Result<()> {
        match &self.program[node] {
            Node::Identity => emit(input, place),
            Node::Recurse => self.recurse(input, place, emit),
            Node::Located(body) => self.locate(*body, bindings, input, &mut |value, _| emit(value, place.clone())),
            Node::Parent if P::IS_TRACED => place.parent().map_or(Ok(()), |(container, place)| emit(container, place)),
            Node::Parent => self.locate(node, bindings, input, &mut |container, _| emit(container, place.clone())),
            Node::Pipe(left, right) => self.each(*left, bindings, input, place, |value, place| {
                self.run_here(*right, bindings, value, place, emit)
            }),
            Node::Index { target, key, is_optional } => {
                self.each_with_input(*key, bindings, input, &mut |key, input| {
                    self.each(*target, bindings, input, place.clone(), |container, place| {
                        self.step(&container, &place, &key, *is_optional)?
                            .map_or(Ok(()), |(value, place)| emit(value, place))
                    })
                })
            }
            Node::Iterate { target, is_optional } => self.each(*target, bindings, input, place, |container, place| {
                if !place.holds(&container) {
                    return Err(lost_path("near attempt to iterate through", &container));
                }
                if container.is_container() || *is_optional {
                    self.iterate(container, &place, emit)
                } else {
                    Err(container.not_iterable())
                }
            }),
            Node::GetPath(keys) => self.each_with_input(*keys, bindings, input, &mut |keys, input| {
                self.follow(input, place.clone(), path::keys(&keys)?, emit)
            }),
            Node::If { condition, then, otherwise } => {
                self.each_with_input(*condition, bindings, input, &mut |verdict, input| {
                    self.run(if verdict.is_truthy() { *then } else { *otherwise }, bindings, input, place.clone(), emit)
                })
            }
            Node::Bind { source, pattern, body } => {
                self.each_with_input(*source, bindings, input, &mut |value, input| {
                    self.destructure(pattern, value, bindings, &mut |inner| {
                        self.run(*body, inner, input.clone(), place.clone(), emit)
                    })
                })
            }
            Node::Call { body, up, arguments } => {
                self.pass(arguments, bindings, bindings.without(*up), &input, &mut |callee| {
                    self.run(*body, callee, input.clone(), place.clone(), emit)
                })
            }
            Node::Alternative(left, right) => self.alternative(*left, *right, bindings, input, place, emit),
            Node::Try { body, handler } => self.attempt(*body, *handler, bindings, input, place, emit),
            Node::Label(body) => self.label(*body, bindings, input, place, emit),
            Node::First(body) => {
                self.first(*body, bindings, input, place)?.map_or(Ok(()), |(value, place)| emit(value, place))
            }
            Node::Limit { count, body } => self.each_with_input(*count, bindings, input, &mut |count, input| {
                self.limit(&count, *body, bindings, input, place.clone(), emit)
            }),
            Node::Reduce(fold) => self.reduce(fold, bindings, input, place, emit),
            Node::Foreach(fold, extract) => self.foreach(fold, *extract, bindings, input, place, emit),
            _ if P::IS_TRACED && self.program.is_single(node) => {
                self.one(node, bindings, input)?.map_or(Ok(()), |value| emit(value, place))
            }
            _ => self.compute(node, bindings, input, &mut |value, ()| {
                emit(value, place.clone()).map(|()| self.publish(&place))
            }),
        }
    }

    /// Runs the nodes that make new values.
    fn compute(&self, node: NodeId, bindings: &Bindings, input: Value, emit: Emit) -> Result<()> {
        match &self.program[node] {
            Node::PathOf(paths) => self.each_path(*paths, bindings, input, |keys| emit(keys.into(), ())),
            Node::Binary { operator, left, right } => {
                self.each_with_input(*right, bindings, input, &mut |right, input| {
                    self.each_value(*left, bindings, input, |left| {
                        emit(operator(self.budget, left, right.clone())?, ())
                    })
                })
            }
            Node::Assign { paths, operator, value } => {
                self.each_with_input(*value, bindings, input, &mut |value, input| {
                    emit(self.assign(*paths, *operator, &value, bindings, input)?, ())
                })
            }
            Node::Object(entries) => {
                self.combine(entries.as_flattened(), bindings, &input, &mut Vec::new(), &mut |parts| {
                    let entries =
                        parts.as_chunks().0.iter().map(|[key, value]| Ok((key.clone().into_key()?, value.clone())));
                    emit(entries.collect::<Result<Object>>()?.into(), ())
                })
            }
            Node::Function(function, arguments) => {
                let last_first: Vec<_> = arguments.iter().rev().copied().collect();
                self.combine(&last_first, bindings, &input, &mut Vec::new(), &mut |values| {
                    emit(function.call(self, input.clone(), to_arguments(values.iter().rev()))?, ())
                })
            }
            Node::Generator(generator, arguments) => {
                self.combine(arguments, bindings, &input, &mut Vec::new(), &mut |values| {
                    generator(self, input.clone(), to_arguments(values.iter()), emit)
                })
            }
            _ => self.one(node, bindings, input)?.map_or(Ok(()), |value| emit(value, ())),
        }
    }

    /// Gives `then` each combination of the nodes' outputs. The last node's change fastest.
    fn combine(
        &self,
        nodes: &[NodeId],
        bindings: &Bindings,
        input: &Value,
        chosen: &mut Vec<Value>,
        then: &mut dyn FnMut(&[Value]) -> Result<()>,
    ) -> Result<()> {
        let Some((first, rest)) = nodes.split_first() else { return then(chosen) };
        let position = chosen.len();
        self.each_value(*first, bindings, input.clone(), |value| {
            chosen.truncate(position);
            chosen.push(value);
            self.combine(rest, bindings, input, chosen, then)
        })
    }

    pub(super) fn each_path(
        &self,
        node: NodeId,
        bindings: &Bindings,
        input: Value,
        mut then: impl FnMut(Vec<Value>) -> Result<()>,
    ) -> Result<()> {
        let root = Trail::root(&input);
        self.each_along(node, bindings, input, root, &mut |value, trail| {
            if trail.holds(&value) { then(trail.keys()) } else { Err(lost_path("with result", &value)) }
        })
    }

    /// Follows a filter on from the current location.
    pub(super) fn locate(&self, node: NodeId, bindings: &Bindings, input: Value, emit: Emit<Trail>) -> Result<()> {
        let start = self.location.borrow().as_ref().map_or(Trail::INFORMAL, Trail::informal);
        self.each_along(node, bindings, input, start, emit)
    }

    /// Whatever runs outside the node sees the location as it was.
    fn each_along(
        &self,
        node: NodeId,
        bindings: &Bindings,
        input: Value,
        start: Trail,
        emit: Emit<Trail>,
    ) -> Result<()> {
        let outside = self.location.take();
        let outcome = self.each(node, bindings, input, start, |value, trail| {
            self.location.replace(outside.clone());
            emit(value, trail)
        });
        self.location.replace(outside);
        outcome
    }

    /// Only yq asks for the location.
    #[inline]
    fn publish(&self, place: &impl Place) {
        if let Some(trail) = place.as_trail().filter(|_| self.documents.is_some()) {
            self.location.replace(Some(trail.clone()));
        }
    }

    fn step<P: Place>(
        &self,
        container: &Value,
        place: &P,
        key: &Value,
        is_optional: bool,
    ) -> Result<Option<(Value, P)>> {
        if !place.holds(container) {
            return Err(lost_path(&format!("near attempt to access element {} of", key.excerpt()), container));
        }
        Ok(self.index(container, key, is_optional)?.map(|value| {
            let place = place.child(container, || key.clone(), &value);
            (value, place)
        }))
    }

    fn follow<P: Place>(&self, mut value: Value, mut place: P, keys: &[Value], emit: Emit<P>) -> Result<()> {
        for key in keys {
            self.budget.poll()?;
            let member = path::index(self.budget, &value, key)?;
            if place.holds(&value) {
                place = place.child(&value, || key.clone(), &member);
            }
            value = member;
        }
        emit(value, place)
    }

    /// Hands over the items of an array that nobody else has, so that they too can be changed in place.
    fn iterate<P: Place>(&self, mut container: Value, place: &P, emit: Emit<P>) -> Result<()> {
        for position in 0.. {
            self.budget.poll()?;
            let member = match &mut container {
                Value::Array(array) if !P::IS_TRACED && Rc::strong_count(array) == 1 => {
                    Rc::make_mut(array).get_mut(position).map(std::mem::take)
                }
                _ => container.member_at(position).cloned(),
            };
            let Some(member) = member else { break };
            let place = place.child(&container, || container.key_at(position), &member);
            emit(member, place)?;
        }
        Ok(())
    }

    /// `..`, which keeps its own stack so that no value is too deep for it.
    fn recurse<P: Place>(&self, root: Value, place: P, emit: Emit<P>) -> Result<()> {
        emit(root.clone(), place.clone())?;
        let mut open = vec![(root, place, 0)];
        while let Some((container, place, position)) = open.last_mut() {
            self.budget.poll()?;
            let Some(member) = container.member_at(*position).cloned() else {
                open.pop();
                continue;
            };
            let place = place.child(container, || container.key_at(*position), &member);
            *position += 1;
            if member.is_container() {
                self.budget.grow(&mut open, 1)?;
                open.push((member.clone(), place.clone(), 0));
            }
            emit(member, place)?;
        }
        Ok(())
    }
}

fn to_arguments<'a>(mut values: impl Iterator<Item = &'a Value>) -> Arguments {
    std::array::from_fn(|_| values.next().cloned().unwrap_or_default())
}

fn lost_path(situation: &str, value: &Value) -> Exception {
    error(format_args!("Invalid path expression {situation} {}", value.excerpt()))
}
