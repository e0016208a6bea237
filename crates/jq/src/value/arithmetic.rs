//! The binary operators. Each owns its left operand, and changes it in place unless it is shared.

use std::rc::Rc;

use bstr::ByteSlice;
use tenantbox_command::Budget;

use super::compare::{self, descend};
use super::{Object, Text, Value};
use crate::exception::{Result, error};

pub type Operator = fn(&Budget, Value, Value) -> Result<Value>;

const MOST_STRING_BYTES: f64 = i32::MAX as f64;

/// The operator that `symbol` stands for.
pub fn operator(symbol: &str) -> Option<Operator> {
    Some(match symbol {
        "+" => add,
        "-" => subtract,
        "*" => multiply,
        "/" => divide,
        "%" => remainder,
        "//" => |_, left, right| Ok(if left.is_truthy() { left } else { right }),
        "==" => |budget, left, right| Ok(compare::equal(budget, &left, &right)?.into()),
        "!=" => |budget, left, right| Ok((!compare::equal(budget, &left, &right)?).into()),
        "<" => |budget, left, right| Ok(compare::order(budget, &left, &right)?.is_lt().into()),
        "<=" => |budget, left, right| Ok(compare::order(budget, &left, &right)?.is_le().into()),
        ">" => |budget, left, right| Ok(compare::order(budget, &left, &right)?.is_gt().into()),
        ">=" => |budget, left, right| Ok(compare::order(budget, &left, &right)?.is_ge().into()),
        _ => return None,
    })
}

#[inline]
fn numbers(left: &Value, right: &Value, verb: &str) -> Result<(f64, f64)> {
    left.as_number().zip(right.as_number()).ok_or_else(|| left.joint_complaint(right, &format!("cannot be {verb}")))
}

pub fn add(budget: &Budget, mut left: Value, right: Value) -> Result<Value> {
    match (&mut left, &right) {
        (Value::Number(sum), Value::Number(term)) => *sum += term,
        (Value::Null, _) => return Ok(right),
        (_, Value::Null) => {}
        (Value::String(text), Value::String(more)) => text.append(more, budget)?,
        (Value::Array(array), Value::Array(more)) => {
            let items = Rc::make_mut(array);
            budget.grow(items, more.len())?;
            items.extend_from_slice(more);
        }
        (Value::Object(object), Value::Object(more)) => {
            let object = Rc::make_mut(object);
            for (key, value) in more.entries() {
                budget.poll()?;
                object.insert(key.clone(), value.clone());
            }
        }
        _ => return numbers(&left, &right, "added").map(|(left, right)| (left + right).into()),
    }
    Ok(left)
}

pub fn subtract(budget: &Budget, left: Value, right: Value) -> Result<Value> {
    let (Some(items), Some(unwanted)) = (left.as_array(), right.as_array()) else {
        return numbers(&left, &right, "subtracted").map(|(left, right)| (left - right).into());
    };
    let (mut strings, mut others) = (Object::default(), Vec::new());
    for value in unwanted {
        budget.poll()?;
        match value {
            Value::String(text) => strings.insert(text.clone(), Value::Null),
            other => others.push(other),
        }
    }
    let mut kept = Vec::new();
    for item in items {
        budget.poll()?;
        let is_unwanted = match item {
            Value::String(text) => strings.position(text).is_some(),
            _ => compare::any(budget, others.iter(), |other| compare::equal(budget, item, other))?,
        };
        kept.extend((!is_unwanted).then(|| item.clone()));
    }
    Ok(kept.into())
}

pub fn multiply(budget: &Budget, mut left: Value, right: Value) -> Result<Value> {
    if let (Value::Object(object), Value::Object(more)) = (&mut left, &right) {
        merge(budget, Rc::make_mut(object), more, 0)?;
        return Ok(left);
    }
    match left.as_text().zip(right.as_number()).or(right.as_text().zip(left.as_number())) {
        Some((text, times)) => repeat(budget, text, times),
        None => numbers(&left, &right, "multiplied").map(|(left, right)| (left * right).into()),
    }
}

fn merge(budget: &Budget, object: &mut Object, more: &Object, depth: usize) -> Result<()> {
    descend(budget, depth, "Object merge", || {
        for (key, value) in more.entries() {
            match (object.slot(key.clone()), value) {
                (Value::Object(inner), Value::Object(more)) => merge(budget, Rc::make_mut(inner), more, depth + 1)?,
                (slot, _) => *slot = value.clone(),
            }
        }
        Ok(())
    })
}

fn repeat(budget: &Budget, text: &Text, times: f64) -> Result<Value> {
    if times < 0.0 || times.is_nan() {
        return Ok(Value::Null);
    }
    let times = times.min(MOST_STRING_BYTES).trunc();
    if times * text.len() as f64 >= MOST_STRING_BYTES {
        return Err(error("Repeat string result too long"));
    }
    budget.reserve(times as usize * text.len())?;
    Ok(Text::from_vec(text.repeat(times as usize)).into())
}

pub fn divide(budget: &Budget, left: Value, right: Value) -> Result<Value> {
    if let (Value::String(text), Value::String(separator)) = (&left, &right) {
        return split(budget, text, separator);
    }
    match numbers(&left, &right, "divided")? {
        (_, 0.0) => Err(left.joint_complaint(&right, "cannot be divided because the divisor is zero")),
        (dividend, divisor) => Ok((dividend / divisor).into()),
    }
}

pub fn split(budget: &Budget, text: &Text, separator: &Text) -> Result<Value> {
    if separator.is_empty() || text.is_empty() {
        return collect(budget, text.char_indices().map(|(start, end, _)| Text::new(&text[start..end]).into()));
    }
    collect(budget, text.split_str(&separator[..]).map(|piece| Text::new(piece).into()))
}

/// An array that may be much larger than what it is made from.
pub fn collect(budget: &Budget, values: impl Iterator<Item = Value>) -> Result<Value> {
    let mut items = Vec::new();
    for value in values {
        budget.poll()?;
        budget.grow(&mut items, 1)?;
        items.push(value);
    }
    Ok(items.into())
}

fn remainder(_: &Budget, left: Value, right: Value) -> Result<Value> {
    let (dividend, divisor) = numbers(&left, &right, "divided (remainder)")?;
    if dividend.is_nan() || divisor.is_nan() {
        return Ok(f64::NAN.into());
    }
    match divisor as i64 {
        0 => Err(left.joint_complaint(&right, "cannot be divided (remainder) because the divisor is zero")),
        divisor => Ok(((dividend as i64).wrapping_rem(divisor) as f64).into()),
    }
}

pub fn negate(value: &Value) -> Result<Value> {
    match value {
        Value::Number(number) => Ok((0.0 - number).into()),
        Value::Literal(literal) => Ok(literal.negated()),
        _ => Err(value.complaint("cannot be negated")),
    }
}
