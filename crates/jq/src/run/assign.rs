//! Assignment. All the paths are found first, so that nothing shares the input by the time it is changed.

use std::rc::Rc;

use super::{Bindings, Machine};
use crate::exception::Result;
use crate::program::{Node, NodeId};
use crate::value::arithmetic::Operator;
use crate::value::{Object, Text, Value, path};

impl Machine<'_> {
    pub(super) fn paths(&self, node: NodeId, bindings: &Bindings, input: &Value) -> Result<Vec<Vec<Value>>> {
        let mut paths = Vec::new();
        self.each_path(node, bindings, input.clone(), |keys| {
            path::check_depth(&keys)?;
            self.budget.grow(&mut paths, 1)?;
            paths.push(keys);
            Ok(())
        })?;
        Ok(paths)
    }

    /// Like `paths`, but a key that does not fit may go unnoticed until the assignment meets it.
    fn targets(&self, node: NodeId, bindings: &Bindings, input: &Value) -> Result<Vec<Vec<Value>>> {
        if self.is_plain_path(node) {
            self.plain_path(node, bindings, input).map(Vec::from_iter)
        } else {
            self.paths(node, bindings, input)
        }
    }

    /// Whether the node is like `.a[$b]`, whose path is just its keys.
    fn is_plain_path(&self, mut node: NodeId) -> bool {
        while let Node::Index { target, key, is_optional: false } = self.program[node]
            && self.program.is_single(key)
        {
            node = target;
        }
        matches!(self.program[node], Node::Identity)
    }

    /// The key of a path of one step, such as `.a` or `.[$b]`.
    fn only_key(&self, node: NodeId) -> Option<NodeId> {
        let Node::Index { target, key, is_optional: false } = self.program[node] else { return None };
        (matches!(self.program[target], Node::Identity) && self.program.is_single(key)).then_some(key)
    }

    fn plain_path(&self, mut node: NodeId, bindings: &Bindings, input: &Value) -> Result<Option<Vec<Value>>> {
        let mut keys = Vec::new();
        while let Node::Index { target, key, .. } = self.program[node] {
            let Some(key) = self.one_of(key, bindings, input)? else { return Ok(None) };
            keys.push(key);
            node = target;
        }
        keys.reverse();
        Ok(Some(keys))
    }

    pub(super) fn assign(
        &self,
        paths: NodeId,
        operator: Operator,
        value: &Value,
        bindings: &Bindings,
        mut root: Value,
    ) -> Result<Value> {
        let mut change = |slot: &mut Value| {
            *slot = operator(self.budget, std::mem::take(slot), value.clone())?;
            Ok(())
        };
        if let Some(key) = self.only_key(paths) {
            if let Some(key) = self.one_of(key, bindings, &root)? {
                path::modify(self.budget, &mut root, &[key], &mut change)?;
            }
            return Ok(root);
        }
        for keys in self.targets(paths, bindings, &root)? {
            self.budget.poll()?;
            path::modify(self.budget, &mut root, &keys, &mut change)?;
        }
        Ok(root)
    }

    /// A path for which `update` yields nothing is deleted, once all the others are done.
    pub(super) fn update(&self, paths: NodeId, update: NodeId, bindings: &Bindings, mut root: Value) -> Result<Value> {
        let apply = |old| Ok(self.first(update, bindings, old, ())?.map(|(new, ())| new));
        if let Node::Iterate { target, .. } = self.program[paths]
            && matches!(self.program[target], Node::Identity)
            && root.is_container()
        {
            return self.update_members(root, apply);
        }
        if let Some(key) = self.only_key(paths)
            && let (Node::Constant(Value::String(key)), Value::Object(object)) = (&self.program[key], &mut root)
        {
            return update_field(Rc::make_mut(object), key, apply).map(|()| root);
        }
        let paths = self.targets(paths, bindings, &root)?;
        let mut doomed = Vec::new();
        for (position, keys) in paths.iter().enumerate() {
            self.budget.poll()?;
            let old = path::get(self.budget, &root, keys)?;
            // No later path can need the old value, so the update may as well have it to itself.
            if position + 1 == paths.len() && old.is_container() && !keys.iter().any(Value::is_container) {
                path::set(self.budget, &mut root, keys, Value::Null)?;
            }
            match apply(old)? {
                Some(new) => path::set(self.budget, &mut root, keys, new)?,
                None => doomed.push(&keys[..]),
            }
        }
        path::delete_all(self.budget, &mut root, doomed)?;
        Ok(root)
    }

    /// `.[] |= f`, which needs no paths.
    fn update_members(&self, mut container: Value, apply: impl Fn(Value) -> Result<Option<Value>>) -> Result<Value> {
        let mut doomed = Vec::new();
        let mut update = |(position, member): (usize, &mut Value)| {
            self.budget.poll()?;
            match apply(std::mem::take(member))? {
                Some(new) => *member = new,
                None => doomed.push(position),
            }
            Result::Ok(())
        };
        match &mut container {
            Value::Array(array) => {
                let array = Rc::make_mut(array);
                array.iter_mut().enumerate().try_for_each(&mut update)?;
                path::remove_positions(array, &doomed);
            }
            Value::Object(object) => {
                let object = Rc::make_mut(object);
                object.values_mut().enumerate().try_for_each(&mut update)?;
                object.remove_all(&doomed);
            }
            _ => {}
        }
        Ok(container)
    }
}

/// `.key |= f`, which needs no paths.
fn update_field(object: &mut Object, key: &Text, apply: impl Fn(Value) -> Result<Option<Value>>) -> Result<()> {
    let slot = object.slot(key.clone());
    match apply(std::mem::take(slot))? {
        Some(new) => *slot = new,
        None => object.remove_all(object.position(key).as_slice()),
    }
    Ok(())
}
