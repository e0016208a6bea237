//! Regular expressions.

use std::ops::Range;
use std::rc::Rc;

use tenantbox_command::Budget;
use tenantbox_pattern::{Captures, Regex, RegexOptions, Syntax};

use super::{Builtin, defined, of0, of1, of2};
use crate::exception::{Result, error};
use crate::run::Machine;
use crate::value::{Object, Text, Value, arithmetic};

const MOST_CACHED: usize = 64;

pub const BUILTINS: &[Builtin] = &[
    of1("test", |machine, input, both| unpack(both).and_then(|[pattern, flags]| test(machine, input, pattern, flags))),
    of2("test", test),
    of0("_unpack", |_, both| unpack(both).map(|parts| parts.into_iter().collect())),
    defined("match", &["both"], "(both | _unpack) as [$pattern, $flags] | match($pattern; $flags)"),
    defined("match", &["pattern", "flags"], "_matches(pattern; flags)[]"),
    of2("_matches", |machine, input, pattern, flags| search(machine, &input, &pattern, &flags, describe)),
    defined("capture", &["both"], "(both | _unpack) as [$pattern, $flags] | capture($pattern; $flags)"),
    defined("capture", &["pattern", "flags"], "_captures(pattern; flags)[]"),
    of2("_captures", |machine, input, pattern, flags| {
        search(machine, &input, &pattern, &flags, |found| Ok(named_groups(found)))
    }),
    defined("scan", &["pattern"], "scan(pattern; null)"),
    defined("scan", &["$pattern", "$flags"], r#"_scan($pattern; "g" + $flags)[]"#),
    of2("_scan", |machine, input, pattern, flags| search(machine, &input, &pattern, &flags, scanned)),
    defined("split", &["$pattern", "$flags"], r#"_split($pattern; $flags + "g")"#),
    of2("_split", split),
    defined("splits", &["pattern"], "split(pattern; null)[]"),
    defined("splits", &["pattern", "flags"], "split(pattern; flags)[]"),
    defined("sub", &["pattern", "new"], r#"sub(pattern; new; "")"#),
    defined("gsub", &["pattern", "new"], r#"sub(pattern; new; "g")"#),
    defined("gsub", &["pattern", "new", "flags"], r#"sub(pattern; new; flags + "g")"#),
    defined("sub", &["$pattern", "new", "$flags"], "_substitute([_spans($pattern; $flags)[] | .[2] |= [new]])[]"),
    of2("_spans", |machine, input, pattern, flags| search(machine, &input, &pattern, &flags, span)),
    of1("_substitute", substitute),
];

#[derive(Default)]
pub struct RegexCache(Vec<(Text, Text, Rc<Compiled>)>);

struct Compiled {
    regex: Regex,
    is_global: bool,
}

struct Match<'a> {
    budget: &'a Budget,
    text: &'a [u8],
    regex: &'a Regex,
    captures: &'a Captures,
    whole: Range<usize>,
    /// How many characters come before it.
    offset: usize,
}

/// The one-argument forms take a pattern, or `[pattern, flags]`.
fn unpack(both: Value) -> Result<[Value; 2]> {
    match both.as_array() {
        Some([pattern, rest @ ..]) => Ok([pattern.clone(), rest.first().cloned().unwrap_or_default()]),
        None if both.as_text().is_some() => Ok([both, Value::Null]),
        _ => Err(error(format_args!("{} not a string or array", both.type_name()))),
    }
}

fn prepare<'a>(
    machine: &Machine,
    input: &'a Value,
    pattern: &Value,
    flags: &Value,
) -> Result<(&'a Text, Rc<Compiled>)> {
    let text = input.as_text().ok_or_else(|| input.complaint("cannot be matched, as it is not a string"))?;
    let pattern = pattern.as_text().ok_or_else(|| pattern.complaint("is not a string"))?;
    let flags = if flags.is_null() {
        &Text::default()
    } else {
        flags.as_text().ok_or_else(|| flags.complaint("is not a string"))?
    };
    let RegexCache(cached) = &mut *machine.regexes.borrow_mut();
    if let Some((_, _, compiled)) = cached.iter().find(|entry| entry.0 == *pattern && entry.1 == *flags) {
        return Ok((text, compiled.clone()));
    }
    let compiled = Rc::new(compile(pattern, flags)?);
    cached.truncate(MOST_CACHED - 1);
    cached.insert(0, (pattern.clone(), flags.clone(), compiled.clone()));
    Ok((text, compiled))
}

fn compile(pattern: &Text, flags: &Text) -> Result<Compiled> {
    if flags.iter().any(|flag| !b"gimnpslx".contains(flag)) {
        return Err(error(format_args!("{flags} is not a valid modifier string")));
    }
    let has = |flag| flags.contains(&flag);
    let modes = [(has(b'x'), "(?x)"), (has(b'm') || has(b'p'), "(?s)")];
    let prefix: String = modes.into_iter().filter_map(|(is_on, mode)| is_on.then_some(mode)).collect();
    let options = RegexOptions {
        syntax: Syntax::Oniguruma,
        ignore_case: has(b'i'),
        longest: has(b'l'),
        not_empty: has(b'n'),
        utf8: true,
        ..RegexOptions::default()
    };
    let regex = Regex::new(&[prefix.as_bytes(), pattern].concat(), options);
    let regex = regex.map_err(|cause| error(format_args!("Regex failure: {}", reword(&cause.to_string()))))?;
    Ok(Compiled { regex, is_global: has(b'g') })
}

/// From PCRE's words to Oniguruma's.
fn reword(message: &str) -> &str {
    match message {
        "missing closing parenthesis" => "end pattern with unmatched parenthesis",
        "unmatched closing parenthesis" => "unmatched close parenthesis",
        "missing terminating ] for character class" => "premature end of char-class",
        "range out of order in character class" => "empty range in char class",
        "quantifier does not follow a repeatable item" => "target of repeat operator is not specified",
        "\\ at end of pattern" => "end pattern at escape",
        other => other,
    }
}

impl Compiled {
    fn each_match(&self, budget: &Budget, text: &[u8], mut then: impl FnMut(&Match) -> Result<()>) -> Result<()> {
        let mut captures = Captures::default();
        let (mut from, mut counted, mut offset) = (0, 0, 0);
        while self.regex.captures_at(text, from, &mut captures, budget)?
            && let Some(whole) = captures.get(0)
        {
            from = whole.end + if whole.is_empty() { bstr::decode_utf8(&text[whole.end..]).1.max(1) } else { 0 };
            let groups = (0..=self.regex.group_count()).filter_map(|group| captures.get(group));
            budget.reserve(groups.fold(0, |bytes: usize, range| bytes.saturating_add(range.len())))?;
            offset += Text::count_characters(&text[counted.min(whole.start)..whole.start]);
            counted = whole.start;
            then(&Match { budget, text, regex: &self.regex, captures: &captures, whole, offset })?;
            if !self.is_global {
                break;
            }
        }
        Ok(())
    }
}

fn test(machine: &Machine, input: Value, pattern: Value, flags: Value) -> Result<Value> {
    let (text, compiled) = prepare(machine, &input, &pattern, &flags)?;
    Ok(compiled.regex.is_match(text, machine.budget)?.into())
}

/// An array of what `view` makes of each match.
fn search(
    machine: &Machine,
    input: &Value,
    pattern: &Value,
    flags: &Value,
    view: fn(&Match) -> Result<Value>,
) -> Result<Value> {
    let (text, compiled) = prepare(machine, input, pattern, flags)?;
    let mut views = Vec::new();
    compiled.each_match(machine.budget, text, |found| {
        machine.budget.grow(&mut views, 1)?;
        views.push(view(found)?);
        Ok(())
    })?;
    Ok(views.into())
}

impl Match<'_> {
    fn groups(&self) -> impl Iterator<Item = usize> {
        1..=self.regex.group_count()
    }

    /// Null if the group took no part.
    fn text_of(&self, group: usize) -> Value {
        self.captures.get(group).map_or(Value::Null, |range| Text::lossy(&self.text[range]).into())
    }

    fn name_of(&self, group: usize) -> Option<Text> {
        self.regex.group_name(group).map(Text::lossy)
    }

    fn offset_of(&self, position: usize) -> usize {
        let between =
            Text::count_characters(&self.text[position.min(self.whole.start)..position.max(self.whole.start)]);
        if position < self.whole.start { self.offset.saturating_sub(between) } else { self.offset + between }
    }

    fn describe_group(&self, group: usize) -> Result<Value> {
        self.budget.poll()?;
        let range = self.captures.get(group);
        let offset = ("offset", range.as_ref().map_or((-1.0).into(), |range| self.offset_of(range.start).into()));
        let length = range.map_or(0, |range| Text::count_characters(&self.text[range]));
        let (string, name) =
            (("string", self.text_of(group)), ("name", self.name_of(group).map_or(Value::Null, Value::from)));
        Ok(match length {
            0 => Value::object([offset, string, ("length", length.into()), name]),
            _ => Value::object([offset, ("length", length.into()), string, name]),
        })
    }
}

fn describe(found: &Match) -> Result<Value> {
    Ok(Value::object([
        ("offset", found.offset.into()),
        ("length", Text::count_characters(&found.text[found.whole.clone()]).into()),
        ("string", found.text_of(0)),
        ("captures", found.groups().map(|group| found.describe_group(group)).collect::<Result<_>>()?),
    ]))
}

fn named_groups(found: &Match) -> Value {
    found.groups().filter_map(|group| Some((found.name_of(group)?, found.text_of(group)))).collect::<Object>().into()
}

fn scanned(found: &Match) -> Result<Value> {
    let has_groups = found.regex.group_count() > 0;
    Ok(if has_groups { found.groups().map(|group| found.text_of(group)).collect() } else { found.text_of(0) })
}

/// `[start, end, named groups]`, in bytes.
fn span(found: &Match) -> Result<Value> {
    Ok(vec![found.whole.start.into(), found.whole.end.into(), named_groups(found)].into())
}

fn split(machine: &Machine, input: Value, pattern: Value, flags: Value) -> Result<Value> {
    let (text, compiled) = prepare(machine, &input, &pattern, &flags)?;
    let (mut pieces, mut start) = (Vec::new(), 0);
    compiled.each_match(machine.budget, text, |found| {
        machine.budget.grow(&mut pieces, 2)?;
        pieces.push(between(text, start, found.whole.start));
        start = found.whole.end;
        Ok(())
    })?;
    pieces.push(between(text, start, text.len()));
    Ok(pieces.into())
}

fn between(text: &[u8], start: usize, end: usize) -> Value {
    Text::lossy(text.get(start..end).unwrap_or_default()).into()
}

/// Takes `[start, end, replacements]` for each match. Result n of the array has the nth replacement of each.
fn substitute(machine: &Machine, input: Value, edits: Value) -> Result<Value> {
    let budget = machine.budget;
    let text: &[u8] = input.as_text().map_or(&[], |text| text);
    let (mut results, mut done) = (Vec::<Value>::new(), 0);
    for edit in edits.children()? {
        let Some([Value::Number(start), Value::Number(end), replacements]) = edit.as_array() else { continue };
        for (position, replacement) in replacements.children()?.enumerate() {
            budget.poll()?;
            results.resize(results.len().max(position + 1), Value::Null);
            let piece = arithmetic::add(budget, between(text, done, *start as usize), replacement.clone())?;
            results[position] = arithmetic::add(budget, std::mem::take(&mut results[position]), piece)?;
        }
        done = *end as usize;
    }
    if results.is_empty() {
        return Ok(vec![input].into());
    }
    results.into_iter().map(|result| arithmetic::add(budget, result, between(text, done, text.len()))).collect()
}
