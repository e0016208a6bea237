//! Sorting, grouping and extremes.

use std::cmp::Ordering;

use tenantbox_command::Budget;

use super::{Builtin, higher_order, of0, of1};
use crate::exception::Result;
use crate::run::{Filter, Machine};
use crate::value::{Object, Value, compare};

const NOT_AN_ARRAY: &str = "cannot be sorted, as it is not an array";
const NOT_BOTH_ARRAYS: &str = "cannot be sorted, as they are not both arrays";
const NOT_ITERABLE: &str = "cannot be iterated over";

pub const BUILTINS: &[Builtin] = &[
    of0("sort", |machine, input| by_value(machine, &input, sort)),
    of0("unique", |machine, input| by_value(machine, &input, unique)),
    of0("min", |machine, input| extreme_value(machine, &input, least)),
    of0("max", |machine, input| extreme_value(machine, &input, greatest)),
    higher_order("sort_by", |machine, input, key| by_key(machine, &input, key, NOT_BOTH_ARRAYS, sort)),
    higher_order("group_by", |machine, input, key| by_key(machine, &input, key, NOT_BOTH_ARRAYS, group)),
    higher_order("unique_by", |machine, input, key| by_key(machine, &input, key, NOT_BOTH_ARRAYS, unique)),
    higher_order("min_by", |machine, input, key| by_key(machine, &input, key, NOT_ITERABLE, least)),
    higher_order("max_by", |machine, input, key| by_key(machine, &input, key, NOT_ITERABLE, greatest)),
    of1("bsearch", binary_search),
];

/// Takes the items, and the key of each.
type Operation = fn(&Budget, &[Value], &[Value]) -> Result<Value>;

fn by_value(machine: &Machine, input: &Value, operation: Operation) -> Result<Value> {
    let items = input.as_array().ok_or_else(|| input.complaint(NOT_AN_ARRAY))?;
    operation(machine.budget, items, items)
}

fn extreme_value(machine: &Machine, input: &Value, operation: Operation) -> Result<Value> {
    let items = input.as_array().ok_or_else(|| input.joint_complaint(input, NOT_ITERABLE))?;
    operation(machine.budget, items, items)
}

fn by_key(machine: &Machine, input: &Value, key: Filter, complaint: &str, operation: Operation) -> Result<Value> {
    if let Some(items) = input.as_array() {
        return operation(machine.budget, items, &keys(items, key)?);
    }
    let keys: Result<Value> = input.children()?.map(|child| key.collect(child.clone()).map(Value::from)).collect();
    Err(input.joint_complaint(&keys?, complaint))
}

/// A key is the array of all that the filter yields. While that is always one value, the arrays are left out.
fn keys(items: &[Value], key: Filter) -> Result<Vec<Value>> {
    let mut keys = Vec::with_capacity(items.len());
    for (position, item) in items.iter().enumerate() {
        key.collect_into(item.clone(), &mut keys)?;
        if keys.len() != position + 1 {
            let current = keys.split_off(position);
            let earlier = keys.into_iter().map(|only| vec![only]).chain([current]).map(Ok);
            let later = items[position + 1..].iter().map(|item| key.collect(item.clone()));
            return earlier.chain(later).map(|values| values.map(Value::from)).collect();
        }
    }
    Ok(keys)
}

/// The positions of the keys, in the order of the keys.
fn sorted_positions(budget: &Budget, keys: &[Value]) -> Result<Vec<usize>> {
    let as_number = |(position, key): (usize, &Value)| match key {
        Value::Number(number) if !number.is_nan() => Some(u128::from(rank_of(*number)) << 64 | position as u128),
        _ => None,
    };
    if let Some(mut numbers) = keys.iter().enumerate().map(as_number).collect::<Option<Vec<_>>>() {
        compare::sort_distinct(budget, &mut numbers, |left, right| left.cmp(&right))?;
        return Ok(numbers.into_iter().map(|number| number as u64 as usize).collect());
    }
    let mut positions: Vec<usize> = (0..keys.len()).collect();
    compare::sort(
        budget,
        &mut positions,
        |left, right| Ok(compare::order(budget, &keys[left], &keys[right])?.is_lt()),
    )?;
    Ok(positions)
}

/// An integer that is ordered as the number is, with both zeros alike.
fn rank_of(number: f64) -> u64 {
    let bits = (number + 0.0).to_bits();
    if number < 0.0 { !bits } else { bits | 1 << 63 }
}

fn sort(budget: &Budget, items: &[Value], keys: &[Value]) -> Result<Value> {
    Ok(sorted_positions(budget, keys)?.into_iter().map(|position| items[position].clone()).collect())
}

fn group(budget: &Budget, items: &[Value], keys: &[Value]) -> Result<Value> {
    Ok(groups(budget, items, keys, usize::MAX)?.into_iter().map(Value::from).collect())
}

fn unique(budget: &Budget, items: &[Value], keys: &[Value]) -> Result<Value> {
    Ok(groups(budget, items, keys, 1)?.into_iter().flatten().collect())
}

/// The first `most` items for each distinct key, in the order of the keys.
fn groups(budget: &Budget, items: &[Value], keys: &[Value], most: usize) -> Result<Vec<Vec<Value>>> {
    if keys.iter().all(|key| key.as_text().is_some()) {
        return groups_by_hash(budget, items, keys, most);
    }
    let mut groups: Vec<Vec<Value>> = Vec::new();
    let mut group_key = None;
    for position in sorted_positions(budget, keys)? {
        budget.poll()?;
        if !group_key.map_or(Ok(false), |key| compare::equal(budget, key, &keys[position]))? {
            group_key = Some(&keys[position]);
            groups.push(vec![items[position].clone()]);
        } else if let Some(group) = groups.last_mut().filter(|group| group.len() < most) {
            group.push(items[position].clone());
        }
    }
    Ok(groups)
}

/// With strings for keys, only the distinct ones need sorting.
fn groups_by_hash(budget: &Budget, items: &[Value], keys: &[Value], most: usize) -> Result<Vec<Vec<Value>>> {
    let (mut distinct, mut groups) = (Object::default(), Vec::<Vec<Value>>::new());
    for (item, key) in items.iter().zip(keys.iter().filter_map(Value::as_text)) {
        budget.poll()?;
        match distinct.position(key).map(|position| &mut groups[position]) {
            Some(group) if group.len() < most => group.push(item.clone()),
            Some(_) => {}
            None => {
                distinct.insert(key.clone(), Value::Null);
                groups.push(vec![item.clone()]);
            }
        }
    }
    let distinct: Vec<Value> = distinct.keys().cloned().map(Value::from).collect();
    Ok(sorted_positions(budget, &distinct)?.into_iter().map(|position| std::mem::take(&mut groups[position])).collect())
}

/// Of equal keys, the first.
fn least(budget: &Budget, items: &[Value], keys: &[Value]) -> Result<Value> {
    extreme(budget, items, keys, Ordering::is_lt)
}

/// Of equal keys, the last.
fn greatest(budget: &Budget, items: &[Value], keys: &[Value]) -> Result<Value> {
    extreme(budget, items, keys, Ordering::is_ge)
}

fn extreme(budget: &Budget, items: &[Value], keys: &[Value], beats: fn(Ordering) -> bool) -> Result<Value> {
    let mut best = 0;
    for (position, key) in keys.iter().enumerate().skip(1) {
        budget.poll()?;
        if beats(compare::order(budget, key, &keys[best])?) {
            best = position;
        }
    }
    Ok(items.get(best).cloned().unwrap_or_default())
}

fn binary_search(machine: &Machine, input: Value, wanted: Value) -> Result<Value> {
    let items = input.as_array().ok_or_else(|| input.complaint("cannot be searched from"))?;
    let (mut low, mut high) = (0, items.len());
    while low < high {
        let middle = low.midpoint(high);
        match compare::order(machine.budget, &wanted, &items[middle])? {
            Ordering::Equal => return Ok(middle.into()),
            Ordering::Less => high = middle,
            Ordering::Greater => low = middle + 1,
        }
    }
    Ok((-1.0 - low as f64).into())
}
