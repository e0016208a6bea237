//! Control, paths and streams: the builtins that are written in the language itself, and what they stand on.

use super::{Builtin, defined, generator, higher_order, node, of0, of1, of2};
use crate::exception::{Result, error};
use crate::program::Node;
use crate::run::{Emit, Filter, Machine};
use crate::value::{Value, arithmetic, compare, path};

pub const BUILTINS: &[Builtin] = &[
    node("empty", 0, |_| Node::Empty),
    node("recurse", 0, |_| Node::Recurse),
    node("path", 1, |arguments| Node::PathOf(arguments[0])),
    node("getpath", 1, |arguments| Node::GetPath(arguments[0])),
    node("first", 1, |arguments| Node::First(arguments[0])),
    node("limit", 2, |arguments| Node::Limit { count: arguments[0], body: arguments[1] }),
    of0("not", |_, input| Ok((!input.is_truthy()).into())),
    of0("type", |_, input| Ok(input.type_name().into())),
    defined("select", &["keep"], "if keep then . else empty end"),
    defined("map", &["f"], "[.[] | f]"),
    defined("map_values", &["f"], ".[] |= f"),
    defined("with_entries", &["f"], "[to_entries[] | f] | from_entries"),
    defined("walk", &["f"], "def visit: if _is_container then _visit_members(visit) end | f; visit"),
    defined("_visit_members", &["f"], r#"if type == "array" then [.[] | f] else .[] |= f end"#),
    of0("_is_container", |_, input| Ok(input.is_container().into())),
    // Selection by type
    defined("values", &[], "select(. != null)"),
    defined("nulls", &[], "select(. == null)"),
    defined("booleans", &[], r#"select(type == "boolean")"#),
    defined("numbers", &[], r#"select(type == "number")"#),
    defined("strings", &[], r#"select(type == "string")"#),
    defined("arrays", &[], r#"select(type == "array")"#),
    defined("objects", &[], r#"select(type == "object")"#),
    defined("iterables", &[], "select(_is_container)"),
    defined("scalars", &[], "select(_is_container | not)"),
    // Loops
    generator("range", 1, |machine, _, [end, ..], emit| range(machine, 0.0.into(), &end, emit)),
    generator("range", 2, |machine, _, [start, end, _], emit| range(machine, start, &end, emit)),
    generator("range", 3, |machine, _, [start, end, step], emit| range_by(machine, start, &end, &step, emit)),
    defined("recurse", &["children"], "def visit: ., (children | visit); visit"),
    defined("recurse", &["children", "keep"], "recurse(children | select(keep))"),
    defined("repeat", &["f"], "def again: f, again; again"),
    defined("until", &["done", "next"], "def step: if done then . else next | step end; step"),
    defined("while", &["goes_on", "next"], "def step: select(goes_on) | ., (next | step); step"),
    // Parts of a stream
    defined("first", &[], ".[0]"),
    defined("last", &[], ".[-1]"),
    defined("nth", &["$position"], ".[$position]"),
    defined("last", &["stream"], "_last(stream)[]"),
    higher_order("_last", last),
    defined(
        "skip",
        &["$count", "stream"],
        r#"if $count < 0 then error("skip doesn't support negative count")
           else foreach stream as $value ($count; . - 1; select(. < 0) | $value) end"#,
    ),
    defined(
        "nth",
        &["$position", "stream"],
        r#"if $position < 0 then error("nth doesn't support negative indices")
           else first(skip($position; stream)) end"#,
    ),
    defined("isempty", &["stream"], "first((stream | false), true)"),
    defined("any", &["stream", "holds"], "first(stream | select(holds) | true) // false"),
    defined("all", &["stream", "holds"], "any(stream; holds | not) | not"),
    defined("any", &["holds"], "any(.[]; holds)"),
    defined("all", &["holds"], "all(.[]; holds)"),
    defined("any", &[], "any(.[]; .)"),
    defined("all", &[], "all(.[]; .)"),
    // Paths
    defined("paths", &[], "path(.[]? | ..)"),
    defined("paths", &["keep"], "path(.[]? | .. | select(keep))"),
    defined("leaf_paths", &[], "paths(scalars)"),
    defined(
        "pick",
        &["parts"],
        ". as $whole | reduce path(parts) as $part (null; setpath($part; $whole | getpath($part)))",
    ),
    of2("setpath", |machine, mut root, keys, value| {
        path::set(machine.budget, &mut root, path::keys(&keys)?, value).map(|()| root)
    }),
    of1("delpaths", delete_paths),
    higher_order("del", |machine, mut root, targets| {
        let paths = targets.paths(&root)?;
        path::delete_all(machine.budget, &mut root, paths.iter().map(Vec::as_slice).collect()).map(|()| root)
    }),
    // Events, as `--stream` gives them
    generator("tostream", 0, |machine, input, _, emit| stream(machine, &input, &mut Vec::new(), emit)),
    defined(
        "fromstream",
        &["events"],
        "foreach events as $event ([null, false];
           if .[1] then [null, false] end
           | if $event | length == 2 then setpath([0] + $event[0]; $event[1]) end
           | .[1] = (($event | length) + ($event[0] | length) == 2);
           select(.[1])[0])",
    ),
    defined(
        "truncate_stream",
        &["events"],
        ". as $depth | null | events | select(.[0] | length > $depth) | .[0] |= .[$depth:]",
    ),
    // In the style of SQL
    defined("INDEX", &["rows", "key"], "reduce rows as $row ({}; .[$row | key | tostring] = $row)"),
    defined("INDEX", &["key"], "INDEX(.[]; key)"),
    defined("JOIN", &["$index", "rows", "key"], "rows | [., $index[key]]"),
    defined("JOIN", &["$index", "rows", "key", "join"], "JOIN($index; rows; key) | join"),
    defined("JOIN", &["$index", "key"], "[JOIN($index; .[]; key)]"),
    defined("IN", &["candidates"], "any(candidates == .; .)"),
    defined("IN", &["stream", "candidates"], "any(stream == candidates; .)"),
];

fn range(machine: &Machine, start: Value, end: &Value, emit: Emit) -> Result<()> {
    let (mut number, end) =
        start.as_number().zip(end.as_number()).ok_or_else(|| error("Range bounds must be numeric"))?;
    let mut value = start;
    while number < end {
        machine.budget.poll()?;
        number += 1.0;
        emit(std::mem::replace(&mut value, number.into()), ())?;
    }
    Ok(())
}

fn range_by(machine: &Machine, mut value: Value, end: &Value, step: &Value, emit: Emit) -> Result<()> {
    let budget = machine.budget;
    let direction = compare::order(budget, &0.0.into(), step)?;
    while direction.is_ne() && compare::order(budget, &value, end)? == direction {
        budget.poll()?;
        emit(value.clone(), ())?;
        value = arithmetic::add(budget, value, step.clone())?;
    }
    Ok(())
}

/// The last value in an array, which is empty if there is none.
fn last(_: &Machine, input: Value, stream: Filter) -> Result<Value> {
    let mut last = None;
    stream.each(input, |value| {
        last = Some(value);
        Ok(())
    })?;
    Ok(last.into_iter().collect())
}

fn delete_paths(machine: &Machine, mut root: Value, paths: Value) -> Result<Value> {
    let paths = paths.as_array().ok_or_else(|| error("Paths must be specified as an array"))?;
    let paths = paths.iter().map(|keys| match keys {
        Value::Array(_) => path::keys(keys),
        _ => Err(error(format_args!("Path must be specified as array, not {}", keys.type_name()))),
    });
    path::delete_all(machine.budget, &mut root, paths.collect::<Result<_>>()?)?;
    Ok(root)
}

fn stream(machine: &Machine, value: &Value, keys: &mut Vec<Value>, emit: Emit) -> Result<()> {
    machine.budget.poll()?;
    let count = value.children().map_or(0, Iterator::count);
    if count == 0 {
        return emit(vec![keys.clone().into(), value.clone()].into(), ());
    }
    for (position, child) in value.children()?.enumerate() {
        keys.push(value.key_at(position));
        machine.budget.nest(|| stream(machine, child, keys, emit))?;
        if position + 1 == count {
            emit(vec![keys.clone().into()].into(), ())?;
        }
        keys.pop();
    }
    Ok(())
}
