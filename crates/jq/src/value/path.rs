//! Reading, changing and deleting by key. A key is a string, a number, or a slice's `{"start": .., "end": ..}`.

use std::ops::Range;
use std::rc::Rc;

use tenantbox_command::Budget;

use super::{Array, MOST_DEPTH, Object, Text, Value, arithmetic, compare};
use crate::exception::{Exception, Result, error};

const MOST_ITEMS: usize = 1 << 29;

/// `container[key]`, or nothing if such a container takes no such key.
#[inline]
pub fn try_index(budget: &Budget, container: &Value, key: &Value) -> Result<Option<Value>> {
    Ok(match (container, key) {
        (Value::Object(object), Value::String(key)) => Some(object.get(key).cloned().unwrap_or_default()),
        (Value::Array(items), Value::Number(_) | Value::Literal(_)) => {
            Some(item_position(key, items.len()).and_then(|position| items.get(position)).cloned().unwrap_or_default())
        }
        (Value::Null, Value::String(_) | Value::Number(_) | Value::Literal(_) | Value::Object(_)) => Some(Value::Null),
        (Value::Array(items), Value::Array(run)) => Some(find_runs(budget, items, run)?),
        (_, Value::Object(bounds)) => budget.poll().map(|()| slice(container, bounds))?,
        _ => None,
    })
}

#[inline]
pub fn index(budget: &Budget, container: &Value, key: &Value) -> Result<Value> {
    try_index(budget, container, key)?.ok_or_else(|| bad_index(container, key))
}

#[cold]
pub fn bad_index(container: &Value, key: &Value) -> Exception {
    match (container, key) {
        (Value::Array(_) | Value::String(_), Value::Object(_)) => error("Array/string slice indices must be integers"),
        _ => error(format_args!("Cannot index {} with {}", container.type_name(), key.describe())),
    }
}

/// A negative index counts from the end. The result may lie past the end, but not before the start.
#[inline]
fn item_position(key: &Value, length: usize) -> Option<usize> {
    let index = key.as_number().filter(|index| !index.is_nan())? as isize;
    if index < 0 { length.checked_add_signed(index) } else { Some(index.unsigned_abs()) }
}

fn slice(container: &Value, bounds: &Object) -> Option<Value> {
    match container {
        Value::Array(items) => Some(items[slice_range(bounds, items.len())?].to_vec().into()),
        Value::String(text) if text.is_ascii() => Some(Text::new(&text[slice_range(bounds, text.len())?]).into()),
        Value::String(text) => {
            let range = slice_range(bounds, Text::count_characters(text))?;
            Some(text.characters(range.start, range.end).into())
        }
        _ => None,
    }
}

/// Fractions widen the slice.
fn slice_range(bounds: &Object, length: usize) -> Option<Range<usize>> {
    let length = length as f64;
    let bound = |name, default| match bounds.field(name)? {
        Value::Null => Some(default),
        given => match given.as_number()? {
            number if number.is_nan() => Some(default),
            number => Some(if number < 0.0 { number + length } else { number }.clamp(0.0, length)),
        },
    };
    let start = bound("start", 0.0)? as usize;
    Some(start..start.max(bound("end", length)?.ceil() as usize))
}

/// Each position at which `run` occurs in `items`.
fn find_runs(budget: &Budget, items: &[Value], run: &[Value]) -> Result<Value> {
    let mut positions = Vec::new();
    for (position, window) in items.windows(run.len().max(1)).enumerate().filter(|_| !run.is_empty()) {
        if compare::all(budget, window.iter().zip(run), |(item, wanted)| compare::equal(budget, item, wanted))? {
            positions.push(position);
        }
    }
    arithmetic::collect(budget, positions.into_iter().map(Value::from))
}

/// The keys of a path that the program gave as a value.
pub fn keys(path: &Value) -> Result<&[Value]> {
    let keys = path.as_array().ok_or_else(|| error("Path must be specified as an array"))?;
    check_depth(keys).map(|()| keys)
}

pub fn check_depth(keys: &[Value]) -> Result<()> {
    if keys.len() > MOST_DEPTH { Err(error("Path too deep")) } else { Ok(()) }
}

pub fn get(budget: &Budget, root: &Value, path: &[Value]) -> Result<Value> {
    path.iter().try_fold(root.clone(), |container, key| {
        budget.poll()?;
        index(budget, &container, key)
    })
}

pub fn set(budget: &Budget, root: &mut Value, path: &[Value], value: Value) -> Result<()> {
    let mut value = Some(value);
    modify(budget, root, path, &mut |slot| {
        *slot = value.take().unwrap_or_default();
        Ok(())
    })
}

/// Lets `change` at the value under `path`, making the containers on the way if they are missing.
pub fn modify(
    budget: &Budget,
    mut value: &mut Value,
    mut path: &[Value],
    change: &mut dyn FnMut(&mut Value) -> Result<()>,
) -> Result<()> {
    while let [key, rest @ ..] = path {
        budget.poll()?;
        if let Value::Object(bounds) = key {
            let mut part = index(budget, value, key)?;
            budget.nest(|| modify(budget, &mut part, rest, change))?;
            return splice(budget, value, key, bounds, &part);
        }
        (value, path) = (slot(budget, value, key)?, rest);
    }
    change(value)
}

fn slot<'a>(budget: &Budget, container: &'a mut Value, key: &Value) -> Result<&'a mut Value> {
    match key {
        Value::String(_) if container.is_null() => *container = Object::default().into(),
        Value::Number(_) | Value::Literal(_) if container.is_null() => *container = Vec::new().into(),
        _ => {}
    }
    match (container, key) {
        (Value::Object(object), Value::String(key)) => Ok(Rc::make_mut(object).slot(key.clone())),
        (Value::Array(array), Value::Number(_) | Value::Literal(_)) => {
            item_slot(budget, Rc::<Array>::make_mut(array), key)
        }
        (Value::Array(_), Value::Array(_)) => Err(error("Cannot update field at array index of array")),
        (container, _) => Err(bad_index(container, key)),
    }
}

fn item_slot<'a>(budget: &Budget, items: &'a mut Vec<Value>, key: &Value) -> Result<&'a mut Value> {
    let position = match item_position(key, items.len()) {
        Some(MOST_ITEMS..) => return Err(error("Array index too large")),
        Some(position) => position,
        None if key.as_number().is_some_and(f64::is_nan) => return Err(error("Cannot set array element at NaN index")),
        None => return Err(error("Out of bounds negative array index")),
    };
    if position >= items.len() {
        budget.grow(items, position + 1 - items.len())?;
        items.resize(position + 1, Value::Null);
    }
    Ok(&mut items[position])
}

fn splice(budget: &Budget, container: &mut Value, key: &Value, bounds: &Object, part: &Value) -> Result<()> {
    if container.is_null() {
        *container = Vec::new().into();
    }
    let length = container.as_array().ok_or_else(|| error("Cannot update string slices"))?.len();
    let range = slice_range(bounds, length).ok_or_else(|| bad_index(container, key))?;
    let part = part.as_array().ok_or_else(|| error("A slice of an array can only be assigned another array"))?;
    if let Value::Array(array) = container {
        let items = Rc::make_mut(array);
        budget.grow(items, part.len())?;
        items.splice(range, part.iter().cloned());
    }
    Ok(())
}

/// Deletes all the paths at once, so that no deletion moves the target of another.
pub fn delete_all(budget: &Budget, root: &mut Value, mut paths: Vec<&[Value]>) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    if paths.iter().any(|path| path.is_empty()) {
        *root = Value::Null;
        return Ok(());
    }
    delete_within(budget, root, &mut paths, 0)
}

/// The paths agree on the `depth` keys that lead to `container`, and all go further.
fn delete_within(budget: &Budget, container: &mut Value, paths: &mut [&[Value]], depth: usize) -> Result<()> {
    compare::sort(budget, paths, |left, right| Ok(compare::order(budget, &left[depth], &right[depth])?.is_lt()))?;
    let mut doomed = Vec::new();
    for group in paths.chunk_by_mut(|left, right| left[depth].is_identical(&right[depth])) {
        budget.poll()?;
        let key = &group[0][depth..=depth];
        if group.iter().any(|path| path.len() == depth + 1) {
            doomed.extend(key);
        } else if !get(budget, container, key)?.is_null() {
            budget
                .nest(|| modify(budget, container, key, &mut |inner| delete_within(budget, inner, group, depth + 1)))?;
        }
    }
    match container {
        _ if doomed.is_empty() => Ok(()),
        Value::Null => Ok(()),
        Value::Array(array) => delete_items(budget, Rc::<Array>::make_mut(array), &doomed),
        Value::Object(object) => delete_fields(budget, Rc::make_mut(object), &doomed),
        other => Err(error(format_args!("Cannot delete fields from {}", other.type_name()))),
    }
}

fn delete_items(budget: &Budget, items: &mut Vec<Value>, keys: &[&Value]) -> Result<()> {
    let mut is_doomed = vec![false; items.len()];
    for key in keys {
        budget.poll()?;
        let range = match key {
            Value::Number(_) | Value::Literal(_) => {
                item_position(key, items.len()).filter(|&at| at < items.len()).map_or(0..0, |at| at..at + 1)
            }
            Value::Object(bounds) => {
                slice_range(bounds, items.len()).ok_or_else(|| bad_index(&Vec::new().into(), key))?
            }
            _ => return Err(error(format_args!("Cannot delete {} element of array", key.type_name()))),
        };
        is_doomed[range].fill(true);
    }
    let mut is_doomed = is_doomed.into_iter();
    items.retain(|_| is_doomed.next() == Some(false));
    Ok(())
}

fn delete_fields(budget: &Budget, object: &mut Object, keys: &[&Value]) -> Result<()> {
    let mut positions = Vec::new();
    for key in keys {
        budget.poll()?;
        let not_a_string = || error(format_args!("Cannot delete {} field of object", key.type_name()));
        positions.extend(object.position(key.as_text().ok_or_else(not_a_string)?));
    }
    positions.sort_unstable();
    object.remove_all(&positions);
    Ok(())
}

/// The positions must be in order, and not repeat.
pub fn remove_positions<T>(items: &mut Vec<T>, positions: &[usize]) {
    let (mut doomed, mut all) = (positions.iter().peekable(), 0..);
    items.retain(|_| all.next().is_some_and(|position| doomed.next_if_eq(&&position).is_none()));
}
