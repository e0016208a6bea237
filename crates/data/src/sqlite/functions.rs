//! The SQL functions that the usual shell has and the bundled library lacks, and some that it has in a form too slow.

use bstr::ByteSlice;
use foldhash::HashSet;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::{Assign, Value, ValueRef};
use rusqlite::{Connection, Error, Result, ToSql, ffi};
use tenantbox_format::number::parse_decimal_prefix;
use tenantbox_pattern::{Regex, RegexOptions, Syntax};

use super::meter::{must_stop, with_budget};
use super::stretch::LONGEST_VALUE;
use super::values::text_of;

pub const PURE: FunctionFlags =
    FunctionFlags::SQLITE_UTF8.union(FunctionFlags::SQLITE_DETERMINISTIC).union(FunctionFlags::SQLITE_INNOCUOUS);

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const UNARY: [(&str, Unary); 20] = [
    ("acos", f64::acos),
    ("acosh", f64::acosh),
    ("asin", f64::asin),
    ("asinh", f64::asinh),
    ("atan", f64::atan),
    ("atanh", f64::atanh),
    ("cos", f64::cos),
    ("cosh", f64::cosh),
    ("degrees", f64::to_degrees),
    ("exp", f64::exp),
    ("ln", |value| positive(value).ln()),
    ("log", |value| positive(value).log10()),
    ("log10", |value| positive(value).log10()),
    ("log2", |value| positive(value).log2()),
    ("radians", f64::to_radians),
    ("sin", f64::sin),
    ("sinh", f64::sinh),
    ("sqrt", f64::sqrt),
    ("tan", f64::tan),
    ("tanh", f64::tanh),
];

/// These leave an integer as it is.
const ROUNDING: [(&str, Unary); 4] =
    [("ceil", f64::ceil), ("ceiling", f64::ceil), ("floor", f64::floor), ("trunc", f64::trunc)];

const BINARY: [(&str, Binary); 5] = [
    ("atan2", f64::atan2),
    ("log", |base, value| positive(value).ln() / positive(positive(base).ln())),
    ("mod", |dividend, divisor| dividend % divisor),
    ("pow", f64::powf),
    ("power", f64::powf),
];

pub fn register(connection: &Connection) -> Result<()> {
    for (name, function) in UNARY {
        connection.create_scalar_function(name, 1, PURE, move |call| Ok(real(function(number(call, 0)))))?;
    }
    for (name, function) in ROUNDING {
        connection.create_scalar_function(name, 1, PURE, move |call| {
            let whole = str::from_utf8(&text_of(call.get_raw(0))).ok().and_then(|text| text.trim().parse().ok());
            Ok(whole.map_or_else(|| real(function(number(call, 0))), Value::Integer))
        })?;
    }
    for (name, function) in BINARY {
        connection.create_scalar_function(name, 2, PURE, move |call| {
            let operands = [number(call, 0), number(call, 1)];
            Ok(if operands.iter().any(|value| value.is_nan()) {
                Value::Null
            } else {
                real(function(operands[0], operands[1]))
            })
        })?;
    }
    connection.create_scalar_function("pi", 0, PURE, |_| Ok(std::f64::consts::PI))?;
    let last_regex = std::cell::RefCell::default();
    connection.create_scalar_function("regexp", 2, PURE, move |call| matches(call, &mut last_regex.borrow_mut()))?;
    // SQLite's own take quadratic time, during which they cannot be stopped.
    connection.create_scalar_function("instr", 2, PURE, |call| poll().map(|()| position(call)))?;
    connection.create_scalar_function("replace", 3, PURE, replace)?;
    for (name, at_start, at_end) in [("trim", true, true), ("ltrim", true, false), ("rtrim", false, true)] {
        connection.create_scalar_function(name, 2, PURE, move |call| poll().map(|()| trim(call, at_start, at_end)))?;
    }
    rusqlite::vtab::series::load_module(connection)
}

fn poll() -> Result<()> {
    if must_stop() { Err(Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_INTERRUPT), None)) } else { Ok(()) }
}

fn positive(value: f64) -> f64 {
    if value > 0.0 { value } else { f64::NAN }
}

fn real(value: f64) -> Value {
    if value.is_nan() { Value::Null } else { Value::Real(value) }
}

/// NaN for what is not a number.
fn number(call: &Context, index: usize) -> f64 {
    match call.get_raw(index) {
        ValueRef::Integer(value) => value as f64,
        ValueRef::Real(value) => value,
        ValueRef::Text(text) => match parse_decimal_prefix(text.trim_ascii()) {
            Some((value, length)) if length == text.trim_ascii().len() => value,
            _ => f64::NAN,
        },
        ValueRef::Null | ValueRef::Blob(_) => f64::NAN,
    }
}

/// `text REGEXP pattern`. `last` spares compiling the same pattern for each row.
fn matches(call: &Context, last: &mut Option<(Vec<u8>, Regex)>) -> Result<Option<bool>> {
    if has_null(call) {
        return Ok(None);
    }
    let (pattern, text) = (text_of(call.get_raw(0)), text_of(call.get_raw(1)));
    let compiled = match last.take().filter(|(known, _)| *known == *pattern) {
        Some(compiled) => compiled,
        None => {
            let options = RegexOptions { syntax: Syntax::Perl, utf8: true, ..RegexOptions::default() };
            (pattern.to_vec(), Regex::new(&pattern, options).map_err(|error| Error::UserFunctionError(error.into()))?)
        }
    };
    let (_, regex) = last.insert(compiled);
    with_budget(|budget| regex.is_match(&text, budget))
        .transpose()
        .map_err(|stop| Error::UserFunctionError(stop.into()))
}

pub fn has_null(call: &Context) -> bool {
    (0..call.len()).any(|index| matches!(call.get_raw(index), ValueRef::Null))
}

/// Counted from 1, in characters unless both are blobs.
fn position(call: &Context) -> Option<i64> {
    let (haystack, needle) = (call.get_raw(0), call.get_raw(1));
    let (counts_bytes, text) =
        (matches!((haystack, needle), (ValueRef::Blob(_), ValueRef::Blob(_))), text_of(haystack));
    let before =
        text.find(text_of(needle)).map(|start| if counts_bytes { start } else { text[..start].chars().count() });
    (!has_null(call)).then(|| before.map_or(0, |before| before as i64 + 1))
}

/// Text that need not be UTF-8.
struct Text(Vec<u8>);

impl ToSql for Text {
    fn to_sql(&self, assign: Assign) -> Result<()> {
        ValueRef::Text(&self.0).to_sql(assign)
    }
}

fn replace(call: &mut Context) -> Result<Option<Text>> {
    poll()?;
    if has_null(call) {
        return Ok(None);
    }
    let [text, old, new] = [0, 1, 2].map(|index| text_of(call.get_raw(index)));
    let count = if old.is_empty() { 0 } else { text.find_iter(&old).count() };
    if count.saturating_mul(new.len().saturating_sub(old.len())) > LONGEST_VALUE as usize {
        return Err(Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_TOOBIG), Some("string or blob too big".into())));
    }
    Ok(Some(Text(text.replacen(&old, &new, count))))
}

fn trim(call: &Context, at_start: bool, at_end: bool) -> Option<Text> {
    let (text, unwanted) = (text_of(call.get_raw(0)), text_of(call.get_raw(1)).chars().collect::<HashSet<_>>());
    let text = text.trim_start_with(|character| at_start && unwanted.contains(&character));
    (!has_null(call)).then(|| Text(text.trim_end_with(|character| at_end && unwanted.contains(&character)).into()))
}
