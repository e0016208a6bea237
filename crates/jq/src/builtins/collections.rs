//! Arrays and objects.

use std::rc::Rc;

use memchr::memmem;

use super::{Builtin, defined, higher_order, of0, of1};
use crate::exception::{Result, error};
use crate::run::{Filter, Machine};
use crate::value::{Object, Text, Value, arithmetic, compare, path};

pub const BUILTINS: &[Builtin] = &[
    of0("length", |_, input| length(&input)),
    of0("keys", |machine, input| match input.as_object() {
        Some(object) => {
            Ok(object.sorted_entries(machine.budget)?.into_iter().map(|(key, _)| key.clone().into()).collect())
        }
        None => keys(&input).map(Value::from),
    }),
    of0("keys_unsorted", |_, input| keys(&input).map(Value::from)),
    of1("has", has),
    defined("in", &["$container"], ". as $key | $container | has($key)"),
    of1("contains", |machine, whole, part| Ok(compare::contains(machine.budget, &whole, &part)?.into())),
    of1("inside", |machine, part, whole| Ok(compare::contains(machine.budget, &whole, &part)?.into())),
    defined("add", &[], "add(.[])"),
    higher_order("add", add),
    of0("to_entries", to_entries),
    of0("from_entries", from_entries),
    of0("reverse", reverse),
    of0("flatten", |machine, input| flatten(machine, &input, f64::INFINITY)),
    of1("flatten", |machine, input, depth| {
        if compare::order(machine.budget, &depth, &0.0.into())?.is_lt() {
            return Err(error("flatten depth must not be negative"));
        }
        let levels = depth.as_number().ok_or_else(|| depth.joint_complaint(&1.0.into(), "cannot be subtracted"))?;
        flatten(machine, &input, levels)
    }),
    of1("indices", indices),
    of1("_strindices", string_indices),
    defined("index", &["$part"], "indices($part)[0]"),
    defined("rindex", &["$part"], "indices($part)[-1]"),
    defined("transpose", &[], "[range([0, (.[] | length)] | max) as $column | [.[][$column]]]"),
    defined(
        "combinations",
        &[],
        ". as $sets
         | def extend: length as $next | if $next < ($sets | length) then . + ($sets[$next][] | [.]) | extend end;
           [] | extend",
    ),
    defined("combinations", &["count"], "[range(count) as $_ | .] | combinations"),
];

fn length(input: &Value) -> Result<Value> {
    Ok(match input {
        Value::Null => 0.0.into(),
        Value::Bool(_) => return Err(input.complaint("has no length")),
        Value::Number(number) => number.abs().into(),
        Value::Literal(literal) if literal.nearest.is_sign_negative() => literal.negated(),
        Value::Literal(_) => input.clone(),
        Value::String(text) => Text::count_characters(text).into(),
        Value::Array(items) => items.len().into(),
        Value::Object(object) => object.len().into(),
    })
}

fn keys(input: &Value) -> Result<Vec<Value>> {
    match input {
        Value::Object(object) => Ok(object.keys().cloned().map(Value::from).collect()),
        Value::Array(items) => Ok((0..items.len()).map(Value::from).collect()),
        _ => Err(input.complaint("has no keys")),
    }
}

fn has(_: &Machine, container: Value, key: Value) -> Result<Value> {
    Ok(Value::Bool(match (&container, &key, key.as_number()) {
        (Value::Object(object), Value::String(key), _) => object.position(key).is_some(),
        (Value::Array(items), _, Some(index)) => index > -1.0 && index < items.len() as f64,
        (Value::Null, _, _) => false,
        _ => {
            let (container, key) = (container.type_name(), key.type_name());
            return Err(error(format_args!("Cannot check whether {container} has a {key} key")));
        }
    }))
}

fn add(machine: &Machine, input: Value, terms: Filter) -> Result<Value> {
    let mut sum = Value::Null;
    terms.each(input, |term| {
        sum = arithmetic::add(machine.budget, std::mem::take(&mut sum), term)?;
        Ok(())
    })?;
    Ok(sum)
}

fn to_entries(machine: &Machine, input: Value) -> Result<Value> {
    let entry = |(key, value): (Value, &Value)| Value::object([("key", key), ("value", value.clone())]);
    arithmetic::collect(machine.budget, keys(&input)?.into_iter().zip(input.children()?).map(entry))
}

fn from_entries(machine: &Machine, input: Value) -> Result<Value> {
    let mut object = Object::default();
    for entry in input.children()? {
        machine.budget.poll()?;
        if !entry.is_null() && entry.as_object().is_none() {
            return Err(path::bad_index(entry, &"key".into()));
        }
        let field = |name| entry.as_object()?.field(name);
        let key = ["key", "Key", "name", "Name"].into_iter().filter_map(field).find(|key| key.is_truthy());
        let value = field("value").or_else(|| field("Value"));
        object.insert(key.cloned().unwrap_or_default().into_key()?, value.cloned().unwrap_or_default());
    }
    Ok(object.into())
}

fn reverse(_: &Machine, mut input: Value) -> Result<Value> {
    if let Value::Array(array) = &mut input {
        Rc::make_mut(array).reverse();
        return Ok(input);
    }
    match length(&input)?.as_number() {
        Some(length) if length > 0.0 => Err(path::bad_index(&input, &(length - 1.0).into())),
        _ => Ok(Vec::new().into()),
    }
}

fn flatten(machine: &Machine, input: &Value, levels: f64) -> Result<Value> {
    let (mut flat, mut open) = (Vec::new(), vec![input.children()?]);
    while let Some(children) = open.last_mut() {
        machine.budget.poll()?;
        match children.next() {
            Some(array @ Value::Array(_)) if open.len() as f64 != levels + 1.0 => open.push(array.children()?),
            Some(other) => {
                machine.budget.grow(&mut flat, 1)?;
                flat.push(other.clone());
            }
            None => _ = open.pop(),
        }
    }
    Ok(flat.into())
}

fn indices(machine: &Machine, input: Value, part: Value) -> Result<Value> {
    match (&input, &part) {
        (Value::String(_), Value::String(_)) => string_indices(machine, input, part),
        (Value::Array(_), _) if part.as_array().is_none() => path::index(machine.budget, &input, &vec![part].into()),
        _ => path::index(machine.budget, &input, &part),
    }
}

/// In characters. Occurrences may overlap.
fn string_indices(machine: &Machine, input: Value, part: Value) -> Result<Value> {
    let text = input.as_text().ok_or_else(|| input.complaint("cannot be searched, as it is not a string"))?;
    let part = part.as_text().ok_or_else(|| part.complaint("is not a string"))?;
    let finder = memmem::Finder::new(&part[..]);
    let (mut searched, mut characters) = (0, 0);
    let indices = std::iter::from_fn(|| {
        let found = searched + finder.find(&text[searched..]).filter(|_| !part.is_empty())?;
        characters += Text::count_characters(&text[searched..=found]);
        searched = found + 1;
        Some((characters - 1).into())
    });
    arithmetic::collect(machine.budget, indices)
}
