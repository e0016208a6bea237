//! Equality, order and containment. Shared content can make a small value vast, so each walk polls the budget.

use std::cmp::Ordering;

use memchr::memmem;
use tenantbox_command::Budget;

use super::{MOST_DEPTH, Object, Value};
use crate::exception::{Result, error};

/// Runs one level of a recursive `walk`, on a value that is `depth` deep.
#[inline]
pub fn descend<T>(budget: &Budget, depth: usize, walk: &str, level: impl FnOnce() -> Result<T>) -> Result<T> {
    if depth > MOST_DEPTH {
        return Err(error(format_args!("{walk} too deep")));
    }
    budget.poll()?;
    budget.nest(level)
}

/// NaN is less than every number, itself included.
#[inline]
fn order_doubles(left: f64, right: f64) -> Ordering {
    left.partial_cmp(&right).unwrap_or(if left.is_nan() { Ordering::Less } else { Ordering::Greater })
}

#[inline]
fn order_shallowly(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => order_doubles(*left, *right),
        (Value::String(left), Value::String(right)) => left.cmp(right),
        (Value::Literal(left), Value::Literal(right)) => left.compare(right),
        _ => match left.as_number().zip(right.as_number()) {
            Some((left, right)) => order_doubles(left, right),
            None => left.rank().cmp(&right.rank()),
        },
    }
}

#[inline]
pub fn order(budget: &Budget, left: &Value, right: &Value) -> Result<Ordering> {
    if left.is_container() { order_at(budget, left, right, 0) } else { Ok(order_shallowly(left, right)) }
}

fn order_at(budget: &Budget, left: &Value, right: &Value, depth: usize) -> Result<Ordering> {
    descend(budget, depth, "Comparison", || match (left, right) {
        (Value::Array(left), Value::Array(right)) => {
            Ok(first_difference(budget, left.iter().zip(right.iter()), depth)?.then(left.len().cmp(&right.len())))
        }
        (Value::Object(left), Value::Object(right)) => {
            let (left, right) = (left.sorted_entries(budget)?, right.sorted_entries(budget)?);
            let values = left.iter().zip(&right).map(|(left, right)| (&left.1, &right.1));
            match left.iter().map(|(key, _)| key).cmp(right.iter().map(|(key, _)| key)) {
                Ordering::Equal => first_difference(budget, values, depth),
                by_keys => Ok(by_keys),
            }
        }
        _ => Ok(order_shallowly(left, right)),
    })
}

fn first_difference<'a>(
    budget: &Budget,
    pairs: impl Iterator<Item = (&'a Value, &'a Value)>,
    depth: usize,
) -> Result<Ordering> {
    for (left, right) in pairs {
        let order = order_at(budget, left, right, depth + 1)?;
        if order.is_ne() {
            return Ok(order);
        }
    }
    Ok(Ordering::Equal)
}

#[inline]
pub fn equal(budget: &Budget, left: &Value, right: &Value) -> Result<bool> {
    if left.is_container() { equal_at(budget, left, right, 0) } else { Ok(order_shallowly(left, right).is_eq()) }
}

fn equal_at(budget: &Budget, left: &Value, right: &Value, depth: usize) -> Result<bool> {
    let equal_inside = |left, right| equal_at(budget, left, right, depth + 1);
    descend(budget, depth, "Equality check", || match (left, right) {
        _ if left.is_container() && left.is_identical(right) => Ok(true),
        (Value::Array(left), Value::Array(right)) => {
            let pairs = left.iter().zip(right.iter());
            Ok(left.len() == right.len() && all(budget, pairs, |(left, right)| equal_inside(left, right))?)
        }
        (Value::Object(left), Value::Object(right)) => {
            Ok(left.len() == right.len() && covers(budget, left, right, equal_inside)?)
        }
        _ => Ok(order_shallowly(left, right).is_eq()),
    })
}

pub fn contains(budget: &Budget, whole: &Value, part: &Value) -> Result<bool> {
    if whole.rank() != part.rank() {
        return Err(whole.joint_complaint(part, "cannot have their containment checked"));
    }
    contains_at(budget, whole, part, 0)
}

fn contains_at(budget: &Budget, whole: &Value, part: &Value, depth: usize) -> Result<bool> {
    let contains_inside = |whole, part| contains_at(budget, whole, part, depth + 1);
    descend(budget, depth, "Containment check", || match (whole, part) {
        (Value::String(whole), Value::String(part)) => Ok(memmem::find(whole, part).is_some()),
        (Value::Array(whole), Value::Array(part)) => {
            all(budget, part.iter(), |wanted| any(budget, whole.iter(), |item| contains_inside(item, wanted)))
        }
        (Value::Object(whole), Value::Object(part)) => covers(budget, whole, part, contains_inside),
        _ => Ok(order_shallowly(whole, part).is_eq()),
    })
}

/// Whether `whole` has each key of `part`, with a value that `matches`.
fn covers<'a>(
    budget: &Budget,
    whole: &'a Object,
    part: &'a Object,
    matches: impl Fn(&'a Value, &'a Value) -> Result<bool>,
) -> Result<bool> {
    all(budget, part.entries().iter(), |(key, wanted)| whole.get(key).map_or(Ok(false), |found| matches(found, wanted)))
}

pub fn all<T>(budget: &Budget, items: impl Iterator<Item = T>, test: impl Fn(T) -> Result<bool>) -> Result<bool> {
    for item in items {
        budget.poll()?;
        if !test(item)? {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn any<T>(budget: &Budget, items: impl Iterator<Item = T>, test: impl Fn(T) -> Result<bool>) -> Result<bool> {
    Ok(!all(budget, items, |item| Ok(!test(item)?))?)
}

/// For a total order in which no two items are equal. The library's sort is faster, and can have a short list.
pub fn sort_distinct<T: Copy>(budget: &Budget, items: &mut [T], order: impl Fn(T, T) -> Ordering) -> Result<()> {
    const MOST_AT_ONCE: usize = 1 << 16;
    for part in items.chunks_mut(MOST_AT_ONCE) {
        budget.poll()?;
        part.sort_unstable_by(|&left, &right| order(left, right));
    }
    if items.len() > MOST_AT_ONCE { sort(budget, items, |left, right| Ok(order(left, right).is_lt())) } else { Ok(()) }
}

/// A stable merge sort. The library's cannot be stopped, and panics on an order that is not total, as NaN's is not.
pub fn sort<T: Copy>(budget: &Budget, items: &mut [T], is_less: impl Fn(T, T) -> Result<bool>) -> Result<()> {
    budget.reserve(size_of_val(items) / 2)?;
    merge_sort(budget, items, &mut Vec::new(), &is_less)
}

fn merge_sort<T: Copy>(
    budget: &Budget,
    items: &mut [T],
    left: &mut Vec<T>,
    is_less: &impl Fn(T, T) -> Result<bool>,
) -> Result<()> {
    let middle = items.len() / 2;
    if middle == 0 {
        return Ok(());
    }
    merge_sort(budget, &mut items[..middle], left, is_less)?;
    merge_sort(budget, &mut items[middle..], left, is_less)?;
    if !is_less(items[middle], items[middle - 1])? {
        return Ok(());
    }
    left.clear();
    left.extend_from_slice(&items[..middle]);
    let (mut from_left, mut from_right) = (0, middle);
    while from_left < middle && from_right < items.len() {
        budget.poll()?;
        let takes_right = is_less(items[from_right], left[from_left])?;
        items[from_left + from_right - middle] = if takes_right { items[from_right] } else { left[from_left] };
        from_right += usize::from(takes_right);
        from_left += usize::from(!takes_right);
    }
    items[from_left + from_right - middle..from_right].copy_from_slice(&left[from_left..]);
    Ok(())
}
