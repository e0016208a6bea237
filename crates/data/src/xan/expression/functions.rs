//! The table of functions, and those that work on numbers.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Error, Result};

use super::{Number, Value, text};

type Apply = fn(&[Value], &Budget) -> Result<Value>;

pub struct Function {
    pub name: &'static str,
    pub arity: RangeInclusive<usize>,
    /// Is given as many arguments as the arity allows.
    pub apply: Apply,
}

const fn function(name: &'static str, arity: RangeInclusive<usize>, apply: Apply) -> Function {
    Function { name, arity, apply }
}

const ANY: usize = usize::MAX;

/// The parser handles these itself.
const FORMS: [&str; 7] = ["and", "coalesce", "col", "if", "index", "or", "unless"];

const FUNCTIONS: &[Function] = &[
    function("abs", 1..=1, |args, _| map_number(&args[0], i64::checked_abs, f64::abs)),
    function("add", 2..=ANY, |args, _| fold(args, i64::checked_add, |left, right| left + right)),
    function("ceil", 1..=2, |args, _| round(args, f64::ceil)),
    function("compact", 1..=1, |args, budget| {
        Value::list(args[0].items().iter().filter(|item| item.is_true()).cloned(), budget)
    }),
    function("concat", 1..=ANY, |args, budget| text::join(args, b"", budget)),
    function("contains", 2..=2, text::contains),
    function("count", 2..=2, text::count),
    function("div", 2..=ANY, |args, _| fold(args, |_, _| None, |left, right| left / right)),
    function("endswith", 2..=2, |args, _| Ok(Value::Bool(args[0].text().ends_with(&args[1].text())))),
    function("first", 1..=1, |args, _| Ok(text::get(&args[0], 0).unwrap_or_default())),
    function("float", 1..=1, |args, _| map_number(&args[0], |_| None, |value| value)),
    function("floor", 1..=2, |args, _| round(args, f64::floor)),
    function("fmt", 1..=ANY, text::format),
    function("get", 2..=3, |args, _| {
        Ok(text::get(&args[0], args[1].number()?.to_integer()).or(args.get(2).cloned()).unwrap_or_default())
    }),
    function("idiv", 2..=2, |args, _| fold(args, divide_down, |left, right| (left / right).floor())),
    function("int", 1..=1, |args, _| round(args, f64::trunc)),
    function("join", 2..=2, |args, budget| text::join(args[0].items(), &args[1].text(), budget)),
    function("last", 1..=1, |args, _| Ok(text::get(&args[0], -1).unwrap_or_default())),
    function("len", 1..=1, |args, _| Ok(text::length(&args[0]).into())),
    function("list", 0..=ANY, |args, budget| Value::list(args.iter().cloned(), budget)),
    function("log", 1..=1, |args, _| map_number(&args[0], |_| None, f64::ln)),
    function("log10", 1..=1, |args, _| map_number(&args[0], |_| None, f64::log10)),
    function("log2", 1..=1, |args, _| map_number(&args[0], |_| None, f64::log2)),
    function("lower", 1..=1, |args, _| Ok(args[0].text().to_lowercase()[..].into())),
    function("ltrim", 1..=2, |args, _| Ok(text::trim(args, true, false))),
    function("match", 2..=3, text::first_match),
    function("max", 1..=ANY, |args, _| extreme(args, Ordering::Greater)),
    function("min", 1..=ANY, |args, _| extreme(args, Ordering::Less)),
    function("mod", 2..=2, |args, _| fold(args, i64::checked_rem, |left, right| left % right)),
    function("mul", 2..=ANY, |args, _| fold(args, i64::checked_mul, |left, right| left * right)),
    function("neg", 1..=1, |args, _| map_number(&args[0], i64::checked_neg, |value| -value)),
    function("not", 1..=1, |args, _| Ok(Value::Bool(!args[0].is_true()))),
    function("pow", 2..=2, |args, _| {
        fold(args, |base, exponent| base.checked_pow(exponent.try_into().ok()?), f64::powf)
    }),
    function("replace", 3..=3, text::replace),
    function("round", 1..=2, |args, _| round(args, f64::round)),
    function("rtrim", 1..=2, |args, _| Ok(text::trim(args, false, true))),
    function("slice", 2..=3, |args, _| text::slice(args)),
    function("split", 2..=3, text::split),
    function("sqrt", 1..=1, |args, _| map_number(&args[0], |_| None, f64::sqrt)),
    function("startswith", 2..=2, |args, _| Ok(Value::Bool(args[0].text().starts_with(&args[1].text())))),
    function("sub", 2..=ANY, |args, _| fold(args, i64::checked_sub, |left, right| left - right)),
    function("sum", 1..=1, |args, _| fold(args[0].items(), i64::checked_add, |left, right| left + right)),
    function("to_fixed", 2..=2, |args, _| to_fixed(args)),
    function("trim", 1..=2, |args, _| Ok(text::trim(args, true, true))),
    function("trunc", 1..=2, |args, _| round(args, f64::trunc)),
    function("upper", 1..=1, |args, _| Ok(args[0].text().to_uppercase()[..].into())),
];

pub fn function_names() -> impl Iterator<Item = &'static str> {
    FORMS.into_iter().chain(FUNCTIONS.iter().map(|function| function.name))
}

pub fn find(name: &str) -> Result<&'static Function> {
    let found = FUNCTIONS.iter().find(|function| function.name == name);
    found.ok_or_else(|| Error::failed(format_args!("unknown function \"{name}\"; 'xan help' lists them")))
}

pub fn check_arity(name: &str, arity: RangeInclusive<usize>, given: usize) -> Result<()> {
    if arity.contains(&given) { Ok(()) } else { Err(wrong_arity(name, given)) }
}

pub fn wrong_arity(name: &str, given: usize) -> Error {
    Error::failed(format_args!("{name} cannot take {given} argument{}", if given == 1 { "" } else { "s" }))
}

fn map_number(value: &Value, exact: fn(i64) -> Option<i64>, rounded: fn(f64) -> f64) -> Result<Value> {
    Ok(Value::Number(match value.number()? {
        Number::Integer(value) if let Some(result) = exact(value) => Number::Integer(result),
        number => Number::Float(rounded(number.to_float())),
    }))
}

fn reduce<'a>(
    values: impl IntoIterator<Item = &'a Value>,
    combine: impl Fn(Number, Number) -> Number,
) -> Result<Value> {
    let mut result = None;
    for value in values {
        let number = value.number()?;
        result = Some(result.map_or(number, |result| combine(result, number)));
    }
    Ok(result.into())
}

fn fold(values: &[Value], exact: fn(i64, i64) -> Option<i64>, rounded: fn(f64, f64) -> f64) -> Result<Value> {
    reduce(values, |left, right| left.combine(right, exact, rounded))
}

fn extreme(args: &[Value], wanted: Ordering) -> Result<Value> {
    reduce(args.iter().flat_map(Value::items), |best, next| if next.compare(best) == wanted { next } else { best })
}

fn divide_down(dividend: i64, divisor: i64) -> Option<i64> {
    let is_rounded_up = dividend.checked_rem(divisor)? != 0 && (dividend < 0) != (divisor < 0);
    Some(dividend / divisor - i64::from(is_rounded_up))
}

/// To a whole number, or to a multiple of the second argument.
fn round(args: &[Value], to_whole: fn(f64) -> f64) -> Result<Value> {
    let Some(unit) = args.get(1) else { return map_number(&args[0], Some, to_whole).map(without_negative_zero) };
    let (value, unit) = (args[0].number()?.to_float(), unit.number()?.to_float());
    // Dividing by 100 gives the nearest float to a number of hundredths. Multiplying by 0.01 does not.
    let rounded =
        if unit < 1.0 { to_whole(value * unit.recip()) / unit.recip() } else { to_whole(value / unit) * unit };
    Ok(without_negative_zero(Number::Float(rounded).into()))
}

fn without_negative_zero(value: Value) -> Value {
    if value.is_true() { value } else { 0.into() }
}

fn to_fixed(args: &[Value]) -> Result<Value> {
    let places = args[1].number()?.to_integer().clamp(0, 100) as usize;
    Ok(format!("{:.places$}", args[0].number()?.to_float()).as_bytes().into())
}
