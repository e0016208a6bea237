//! yq's indexing and operators, which are more forgiving than jq's and carry comments along.

use std::cmp::Ordering;
use std::rc::Rc;

use tenantbox_command::Budget;
use tenantbox_pattern::{Glob, GlobOptions};

use crate::builtins::{Builtin, defined, of1, of3};
use crate::exception::{Result, error};
use crate::run::Machine;
use crate::value::arithmetic::{self, Operator};
use crate::value::compare::{self, descend};
use crate::value::{Text, Value};
use crate::yaml::{Layout, Slot, text_of};

pub const BUILTINS: &[Builtin] = &[
    defined("_index", &["target", "$key"], "target | getpath(_step($key) // empty)"),
    of1("_step", step),
    defined("_index_matching", &["target", "$pattern"], "target | getpath(_steps_matching($pattern)[])"),
    of1("_steps_matching", steps_matching),
    defined("_or_unchanged", &["assignment"], "first(assignment, _documents)"),
    defined(
        "_update",
        &["paths", "update"],
        "_documents
         | reduce path(paths) as $path (.;
             [first(_located(getpath($path) | update))] as $new | if $new != [] then setpath($path; $new[0]) end)",
    ),
    of3("_merge", |machine, _, [left, right, flags]| merge(machine.budget, left, &right, &text_of(&flags), 0)),
    defined("_merge_into", &["paths", "$value", "$flags"], "_documents | paths |= _merge(.; $value; $flags)"),
];

pub fn operator(symbol: &str) -> Option<Operator> {
    Some(match symbol {
        "+" => add,
        "-" => subtract,
        "*" => multiply,
        "==" => |budget, left, right| Ok(equal(budget, &left, &right)?.into()),
        "!=" => |budget, left, right| Ok((!equal(budget, &left, &right)?).into()),
        "<" | "<=" | ">" | ">=" => comparison(symbol),
        _ => return arithmetic::operator(symbol),
    })
}

/// Null is neither less nor more than anything.
fn comparison(symbol: &str) -> Operator {
    fn holds(budget: &Budget, left: &Value, right: &Value, test: fn(Ordering) -> bool) -> Result<Value> {
        Ok((left.is_null() == right.is_null() && test(compare::order(budget, left, right)?)).into())
    }
    match symbol {
        "<" => |budget, left, right| holds(budget, &left, &right, Ordering::is_lt),
        "<=" => |budget, left, right| holds(budget, &left, &right, Ordering::is_le),
        ">" => |budget, left, right| holds(budget, &left, &right, Ordering::is_gt),
        _ => |budget, left, right| holds(budget, &left, &right, Ordering::is_ge),
    }
}

/// The path of one step that `key` means in `container`, or null if a scalar is in the way.
fn step(_: &Machine, container: Value, key: Value) -> Result<Value> {
    let position = || key.as_text()?.as_str().parse::<i32>().ok().map(|position| Value::Number(position.into()));
    let key = match (&container, &key) {
        (_, Value::Object(_)) => key,
        (Value::Object(_), _) => text_of(&key).into(),
        (Value::Array(_), Value::String(name)) => {
            position().ok_or_else(|| error(format_args!("cannot index array with '{name}'")))?
        }
        (Value::Null, Value::Null | Value::Bool(_)) => text_of(&key).into(),
        (Value::Array(_) | Value::Null, _) => key,
        _ => return Ok(Value::Null),
    };
    Ok(vec![key].into())
}

/// A pattern that matches no key is a key itself.
fn steps_matching(machine: &Machine, container: Value, pattern: Value) -> Result<Value> {
    let (glob, mut steps) = (wildcard(&text_of(&pattern)), Vec::new());
    for key in container.as_object().into_iter().flat_map(|object| object.keys()) {
        if glob.matches(key, machine.budget)? {
            steps.push(vec![key.clone().into()].into());
        }
    }
    if steps.is_empty() && container.as_array().is_none() {
        steps.extend(Some(step(machine, container, pattern)?).filter(Value::is_truthy));
    }
    Ok(steps.into())
}

/// Only `*` and `?` are special.
fn wildcard(pattern: &Text) -> Glob {
    let escaped = pattern.as_str().replace('\\', "\\\\").replace('[', "\\[");
    Glob::new(escaped.as_bytes(), GlobOptions { utf8: true, ..GlobOptions::default() })
}

/// Scalars are equal if they are spelled alike, and the right one may be a pattern.
fn equal(budget: &Budget, left: &Value, right: &Value) -> Result<bool> {
    let is_spelled = |value: &Value| !value.is_container() && !value.is_null();
    match right {
        Value::String(pattern) if is_spelled(left) && pattern.iter().any(|byte| b"*?".contains(byte)) => {
            Ok(wildcard(pattern).matches(&text_of(left), budget)?)
        }
        _ if is_spelled(left) && is_spelled(right) && text_of(left) == text_of(right) => Ok(true),
        _ => compare::equal(budget, left, right),
    }
}

fn add(budget: &Budget, mut left: Value, right: Value) -> Result<Value> {
    match (&left, &right) {
        (Value::Null, _) | (_, Value::Null) => {}
        (Value::Array(_), Value::Array(_)) | (Value::Object(_), Value::Object(_)) => adopt_slots(&mut left, &right),
        (Value::Array(_), _) => return arithmetic::add(budget, left, vec![right].into()),
        (Value::String(_), other) | (other, Value::String(_)) if !other.is_container() => {
            return arithmetic::add(budget, text_of(&left).into(), text_of(&right).into());
        }
        _ => {}
    }
    arithmetic::add(budget, left, right)
}

fn subtract(budget: &Budget, left: Value, right: Value) -> Result<Value> {
    let layout = Layout::of(&left).cloned();
    let mut difference = arithmetic::subtract(budget, left, right)?;
    Layout::set(&mut difference, layout);
    Ok(difference)
}

fn multiply(budget: &Budget, left: Value, right: Value) -> Result<Value> {
    if [&left, &right].iter().all(|operand| operand.is_container() || operand.is_null()) {
        merge(budget, left, &right, b"", 0)
    } else {
        arithmetic::multiply(budget, left, right)
    }
}

/// The flags are `+` to append to arrays, `d` to merge their items, `?` for existing keys only and `n` for new ones.
fn merge(budget: &Budget, mut left: Value, right: &Value, flags: &[u8], depth: usize) -> Result<Value> {
    let has = |flag| flags.contains(&flag);
    let merge_into = |slot: &mut Value, value| {
        merge(budget, std::mem::take(slot), value, flags, depth + 1).map(|merged| *slot = merged)
    };
    if left.as_object().is_some() && right.as_object().is_some() && !has(b'?') {
        adopt_slots(&mut left, right);
    }
    match (&mut left, right) {
        (_, Value::Null) if depth == 0 => {}
        (Value::Object(object), Value::Object(more)) => descend(budget, depth, "Object merge", || {
            let object = Rc::make_mut(object);
            for (key, value) in more.entries() {
                if object.get(key).is_some() || !has(b'?') {
                    merge_into(object.slot(key.clone()), value)?;
                }
            }
            Ok(())
        })?,
        (Value::Array(_), Value::Array(_)) if has(b'+') => return add(budget, left, right.clone()),
        (Value::Array(array), Value::Array(more)) if has(b'd') => descend(budget, depth, "Object merge", || {
            let items = Rc::make_mut(array);
            let length = items.len().max(more.len());
            items.resize(length, Value::Null);
            items.iter_mut().zip(more.iter()).try_for_each(|(slot, value)| merge_into(slot, value))
        })?,
        (old, _) if has(b'n') && !old.is_null() => {}
        _ => return Ok(right.clone()),
    }
    Ok(left)
}

/// Brings over the comments and styles of the members that `left` is about to get from `right`.
fn adopt_slots(left: &mut Value, right: &Value) {
    let Some(theirs) = Layout::of(right) else { return };
    if left.children().is_ok_and(|mut children| children.next().is_none()) {
        return Layout::set(left, Some(theirs.clone()));
    }
    if let (Some(items), Some(more)) = (left.as_array(), right.as_array()) {
        let slots =
            [Layout::slots_for(Layout::of(left).map(|layout| &**layout), items), Layout::slots_for(Some(theirs), more)]
                .concat();
        return Layout::edit(left, |layout| layout.slots = slots);
    }
    let is_new = |key: &&Text| left.as_object().is_some_and(|object| object.get(key).is_none());
    let new_keys: Vec<_> = theirs.keys.keys().filter(is_new).collect();
    let Some(layout) = Layout::of_mut(left) else { return };
    for (key, slot) in new_keys.into_iter().filter_map(|key| Some((key, theirs.field(key)?))) {
        let is_first = theirs.keys.position(key) == Some(0) && slot.head_comment.is_empty();
        let head_comment = if is_first { theirs.leading_comment() } else { slot.head_comment.clone() };
        *layout.field_mut(key) = Slot { head_comment, is_inherited: false, ..slot.clone() };
    }
}
