//! Frees nested values without recursing as deep as they are.

use std::rc::Rc;

use super::Value;

const MOST_LEVELS_ON_STACK: usize = 32;

/// Frees the containers among `children`, which belong to a container that is being dropped.
#[inline]
pub fn all<'a>(children: impl Iterator<Item = &'a mut Value>) {
    let mut deferred = Vec::new();
    release_children(children, 0, &mut deferred);
    while let Some(container) = deferred.pop() {
        release(container, 0, &mut deferred);
    }
}

#[inline]
fn release_children<'a>(children: impl Iterator<Item = &'a mut Value>, level: usize, deferred: &mut Vec<Value>) {
    for child in children.filter(|child| child.is_container()) {
        release(std::mem::take(child), level + 1, deferred);
    }
}

/// Leaves the container with only scalars before it drops, so that its own `Drop` goes no deeper.
fn release(mut container: Value, level: usize, deferred: &mut Vec<Value>) {
    match &mut container {
        _ if level > MOST_LEVELS_ON_STACK => deferred.push(container),
        Value::Array(array) => {
            if let Some(array) = Rc::get_mut(array) {
                release_children(array.iter_mut(), level, deferred);
            }
        }
        Value::Object(object) => {
            if let Some(object) = Rc::get_mut(object) {
                release_children(object.values_mut(), level, deferred);
            }
        }
        _ => {}
    }
}
