//! The functions that work on text and lists. Text is counted in characters.

use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Error, Result};
use tenantbox_pattern::Captures;

use super::Value;
use crate::xan::selection::from_either_end;

pub fn length(value: &Value) -> usize {
    if let Value::List(items) = value { items.len() } else { value.text().chars().count() }
}

pub fn get(value: &Value, index: i64) -> Option<Value> {
    let index = from_either_end(index, length(value))?;
    if let Value::List(items) = value { items.get(index).cloned() } else { Some(part(value, index..index + 1)) }
}

pub fn slice(args: &[Value]) -> Result<Value> {
    let length = length(&args[0]) as i64;
    let place = |bound: &Value| bound.number().map(|number| number.to_integer());
    let clamp = |place: i64| if place < 0 { (length + place).max(0) } else { place.min(length) } as usize;
    let (start, end) = (clamp(place(&args[1])?), clamp(args.get(2).map_or(Ok(length), place)?));
    Ok(part(&args[0], start..end.max(start)))
}

/// `range` lies within the value's length.
fn part(value: &Value, range: Range<usize>) -> Value {
    if let Value::List(items) = value {
        return Value::List(items[range].into());
    }
    let text = value.text();
    let offset = |index| text.char_indices().nth(index).map_or(text.len(), |(start, ..)| start);
    text[offset(range.start)..offset(range.end)].into()
}

/// Of white space, or of the second argument's characters.
pub fn trim(args: &[Value], at_start: bool, at_end: bool) -> Value {
    let given: Option<foldhash::HashSet<char>> = args.get(1).map(|characters| characters.text().chars().collect());
    let is_trimmed =
        |character: char| given.as_ref().map_or(character.is_whitespace(), |given| given.contains(&character));
    let text = args[0].text();
    text.trim_start_with(|character| at_start && is_trimmed(character))
        .trim_end_with(|character| at_end && is_trimmed(character))
        .into()
}

fn append(output: &mut Vec<u8>, text: &[u8], budget: &Budget) -> Result<()> {
    budget.poll()?;
    budget.grow(output, text.len())?;
    output.extend_from_slice(text);
    Ok(())
}

pub fn join(items: &[Value], separator: &[u8], budget: &Budget) -> Result<Value> {
    let mut joined = Vec::new();
    for (index, item) in items.iter().enumerate() {
        append(&mut joined, if index > 0 { separator } else { b"" }, budget)?;
        append(&mut joined, &item.text(), budget)?;
    }
    Ok(joined[..].into())
}

/// Puts the other arguments in the place of each `{}` in the first.
pub fn format(args: &[Value], budget: &Budget) -> Result<Value> {
    let (template, mut output) = (args[0].text(), Vec::new());
    for (index, piece) in template.splitn_str(args.len(), "{}").enumerate() {
        if index > 0 {
            append(&mut output, &args[index].text(), budget)?;
        }
        append(&mut output, piece, budget)?;
    }
    Ok(output[..].into())
}

/// Where a regex or a plain text occurs, without overlaps.
fn occurrences(text: &[u8], pattern: &Value, limit: usize, budget: &Budget) -> Result<Vec<Range<usize>>> {
    let (needle, mut found, mut from) = (pattern.text(), Vec::new(), 0);
    while found.len() < limit && from <= text.len() {
        budget.poll()?;
        let next = match pattern {
            Value::Regex(regex) => regex.find_at(text, from, budget)?,
            _ => text[from..].find(&needle).map(|start| from + start..from + start + needle.len()),
        };
        let Some(next) = next else { break };
        from = if next.is_empty() { next.end + bstr::decode_utf8(&text[next.end..]).1.max(1) } else { next.end };
        budget.grow(&mut found, 1)?;
        found.push(next);
    }
    Ok(found)
}

pub fn contains(args: &[Value], budget: &Budget) -> Result<Value> {
    Ok(Value::Bool(match &args[0] {
        Value::List(items) => items.iter().any(|item| item.text() == args[1].text()),
        text => !occurrences(&text.text(), &args[1], 1, budget)?.is_empty(),
    }))
}

pub fn count(args: &[Value], budget: &Budget) -> Result<Value> {
    Ok(occurrences(&args[0].text(), &args[1], usize::MAX, budget)?.len().into())
}

pub fn split(args: &[Value], budget: &Budget) -> Result<Value> {
    let limit =
        args.get(2).map(Value::number).transpose()?.map_or(usize::MAX, |limit| limit.to_integer().max(0) as usize);
    let (text, mut start) = (args[0].text(), 0);
    let separators =
        occurrences(&text, &args[1], limit, budget)?.into_iter().chain(std::iter::once(text.len()..text.len()));
    Value::list(
        separators.map(|separator| text[std::mem::replace(&mut start, separator.end)..separator.start].into()),
        budget,
    )
}

pub fn first_match(args: &[Value], budget: &Budget) -> Result<Value> {
    let Value::Regex(regex) = &args[1] else { return Err(Error::failed("match needs a /regex/")) };
    let group = args.get(2).map(Value::number).transpose()?.map_or(0, |group| group.to_integer() as usize);
    let (text, mut captures) = (args[0].text(), Captures::default());
    regex.captures_at(&text, 0, &mut captures, budget)?;
    Ok(captures.get(group).map(|span| text[span].into()).unwrap_or_default())
}

pub fn replace(args: &[Value], budget: &Budget) -> Result<Value> {
    let (text, replacement) = (args[0].text(), args[2].text());
    let (mut output, mut copied, mut captures) = (Vec::new(), 0, Captures::default());
    for found in occurrences(&text, &args[1], usize::MAX, budget)? {
        append(&mut output, &text[copied..found.start], budget)?;
        match &args[1] {
            Value::Regex(regex) if regex.captures_at(&text, found.start, &mut captures, budget)? => {
                expand(&replacement, &text, &captures, &mut output, budget)?;
            }
            _ => append(&mut output, &replacement, budget)?,
        }
        copied = found.end;
    }
    append(&mut output, &text[copied..], budget)?;
    Ok(output[..].into())
}

/// `$1` and `${1}` stand for a group, and `$$` for a dollar.
fn expand(mut template: &[u8], text: &[u8], captures: &Captures, output: &mut Vec<u8>, budget: &Budget) -> Result<()> {
    while !template.is_empty() {
        let (piece, rest) = match template {
            [b'$', digit @ b'0'..=b'9', rest @ ..] | [b'$', b'{', digit @ b'0'..=b'9', b'}', rest @ ..] => {
                (&text[captures.get(usize::from(digit - b'0')).unwrap_or_default()], rest)
            }
            [b'$', b'$', rest @ ..] => (&b"$"[..], rest),
            _ => template.split_at(1),
        };
        append(output, piece, budget)?;
        template = rest;
    }
    Ok(())
}
