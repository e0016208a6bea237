//! Strings, and conversions to and from them.

use bstr::ByteSlice;

use super::{Builtin, defined, of0, of1};
use crate::exception::{Result, error};
use crate::json::{self, Style};
use crate::run::Machine;
use crate::value::{Text, Value, arithmetic, number};

pub const BUILTINS: &[Builtin] = &[
    of0("tostring", |machine, input| json::to_string(machine.budget, &input).map(Value::from)),
    of0("tojson", |machine, input| json::to_text(machine.budget, &input, &Style::default()).map(Value::from)),
    of0("fromjson", |machine, input| {
        json::parse(machine.budget, input.as_text().ok_or_else(|| input.complaint("only strings can be parsed"))?)
    }),
    of0("tonumber", |_, input| match &input {
        Value::Number(_) | Value::Literal(_) => Ok(input),
        Value::String(text) if let Some(number) = number::parse(text) => Ok(number),
        _ => Err(input.complaint("cannot be parsed as a number")),
    }),
    of0("toboolean", |_, input| match &input {
        Value::Bool(_) => Ok(input),
        Value::String(text) if matches!(&text[..], b"true" | b"false") => Ok((**text == *b"true").into()),
        _ => Err(input.complaint("cannot be parsed as a boolean")),
    }),
    of0("utf8bytelength", |_, input| {
        Ok(input.as_text().ok_or_else(|| input.complaint("only strings have UTF-8 byte length"))?.len().into())
    }),
    of0("ascii_downcase", |_, input| Ok(Text::from_vec(to_explode(&input)?.to_ascii_lowercase()).into())),
    of0("ascii_upcase", |_, input| Ok(Text::from_vec(to_explode(&input)?.to_ascii_uppercase()).into())),
    of0("explode", |machine, input| {
        arithmetic::collect(machine.budget, to_explode(&input)?.chars().map(|character| (character as usize).into()))
    }),
    of0("implode", implode),
    of1("startswith", |_, input, part| {
        both(&input, &part, "startswith").map(|(text, part)| text.starts_with(part).into())
    }),
    of1("endswith", |_, input, part| both(&input, &part, "endswith").map(|(text, part)| text.ends_with(part).into())),
    of1("ltrimstr", |_, input, part| {
        both(&input, &part, "startswith").map(|(text, part)| Text::new(text.strip_prefix(part).unwrap_or(text)).into())
    }),
    of1("rtrimstr", |_, input, part| {
        both(&input, &part, "endswith").map(|(text, part)| Text::new(text.strip_suffix(part).unwrap_or(text)).into())
    }),
    defined("trimstr", &["$part"], "ltrimstr($part) | rtrimstr($part)"),
    of0("trim", |_, input| trim(&input, str::trim)),
    of0("ltrim", |_, input| trim(&input, str::trim_start)),
    of0("rtrim", |_, input| trim(&input, str::trim_end)),
    of1("split", |machine, input, separator| match input.as_text().zip(separator.as_text()) {
        Some((text, separator)) => arithmetic::split(machine.budget, text, separator),
        None => Err(error("split input and separator must be strings")),
    }),
    of1("join", join),
];

fn to_explode(input: &Value) -> Result<&Text> {
    input.as_text().ok_or_else(|| error("explode input must be a string"))
}

fn both<'a>(input: &'a Value, argument: &'a Value, name: &str) -> Result<(&'a [u8], &'a [u8])> {
    match (input, argument) {
        (Value::String(input), Value::String(argument)) => Ok((input, argument)),
        _ => Err(error(format_args!("{name}() requires string inputs"))),
    }
}

fn trim(input: &Value, trim: fn(&str) -> &str) -> Result<Value> {
    Ok(trim(input.as_text().ok_or_else(|| error("trim input must be a string"))?.as_str()).into())
}

fn implode(_: &Machine, input: Value) -> Result<Value> {
    let character = |code: &Value| match code.as_number() {
        Some(code) if !code.is_nan() => {
            Ok(u32::try_from(code as i64).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER))
        }
        _ => Err(code.complaint("can't be imploded, unicode codepoint needs to be numeric")),
    };
    let codes = input.as_array().ok_or_else(|| error("implode input must be an array"))?;
    codes.iter().map(character).collect::<Result<String>>().map(Value::from)
}

fn join(machine: &Machine, input: Value, separator: Value) -> Result<Value> {
    let budget = machine.budget;
    let mut joined = Value::from("");
    for (position, item) in input.children()?.enumerate() {
        budget.poll()?;
        if position > 0 {
            joined = arithmetic::add(budget, joined, separator.clone())?;
        }
        let piece =
            if item.is_null() || item.is_container() { item.clone() } else { json::to_string(budget, item)?.into() };
        joined = arithmetic::add(budget, joined, piece)?;
    }
    Ok(joined)
}
