//! `${name:offset:length}` and `${#name}`. A loop over a long string or list must not pay for all of it in each round.

use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_command::characters::{self, Ruler};

use super::parameter::Expansion;
use crate::flow::Flow;
use crate::name::Name;
use crate::shell::Shell;
use crate::syntax::ast::{Arithmetic, Reference};
use crate::variables::Value;

#[derive(Clone, Copy)]
struct Bounds {
    offset: i64,
    length: Option<i64>,
}

impl Bounds {
    /// Which of `count` characters. `None` if a negative length ends before the offset.
    fn of_text(self, count: usize) -> Option<Range<usize>> {
        let count = count as i64;
        let start = if self.offset < 0 { self.offset + count } else { self.offset };
        if !(0..=count).contains(&start) {
            return Some(0..0);
        }
        let end = match self.length {
            Some(length @ ..0) => Some(count + length).filter(|&end| end >= start)?,
            Some(length) => start.saturating_add(length).min(count),
            None => count,
        };
        Some(start as usize..end as usize)
    }

    /// The first index, and how many elements to take from there. `None` if the length is negative.
    fn of_list(self, end: i64) -> Option<(i64, usize)> {
        let start = if self.offset < 0 { self.offset + end } else { self.offset };
        if end == 0 || !(0..=end).contains(&start) {
            return Some((0, 0));
        }
        Some((start, self.length.map_or(Ok(usize::MAX), usize::try_from).ok()?))
    }
}

/// What is sliced.
enum Whole<'a> {
    /// A plain variable, whose text is left where it is.
    Variable(&'a Name),
    Value(Value, bool),
    Positional(bool),
}

impl Shell {
    pub(super) fn length_of(&self, text: &[u8]) -> Flow<usize> {
        Ok(if text.is_ascii() || !self.is_utf8() { text.len() } else { characters::count(text, &self.budget)? })
    }

    /// `name` has plain text.
    pub(super) fn length_of_variable(&mut self, name: &Name) -> Flow<usize> {
        match self.plain_text(name).unwrap_or_default() {
            text if text.len() < Ruler::WORTHWHILE_BYTES => self.length_of(text),
            text if !self.is_utf8() => Ok(text.len()),
            _ => self.measuring(name, |shell, text, ruler| Ok(ruler.count(text, &shell.budget)?)),
        }
    }

    fn measuring<T>(&mut self, name: &Name, measure: impl FnOnce(&Self, &[u8], &mut Ruler) -> Flow<T>) -> Flow<T> {
        let mut ruler = self.variables.ruler(name);
        let measured = measure(self, self.plain_text(name).unwrap_or_default(), &mut ruler)?;
        self.variables.keep_ruler(name, ruler);
        Ok(measured)
    }

    pub(super) fn slice(
        &mut self,
        reference: &Reference,
        offset: &Arithmetic,
        length: Option<&Arithmetic>,
    ) -> Flow<Expansion> {
        let whole = match reference {
            Reference::Variable(name)
                if self.plain_text(name).is_some_and(|text| text.len() >= Ruler::WORTHWHILE_BYTES) =>
            {
                Whole::Variable(name)
            }
            Reference::Elements { name, joined } => Whole::Value(self.with_value(name, Value::clone)?, *joined),
            Reference::Special(sigil @ (b'@' | b'*')) => Whole::Positional(*sigil == b'*'),
            _ => match self.fetch_set(reference)? {
                Expansion::Unset => return Ok(Expansion::Unset),
                Expansion::One(text) => Whole::Value(Value::Scalar(text), false),
                Expansion::Many { items, joined } => Whole::Value(Value::list(items), joined),
            },
        };
        let bounds =
            Bounds { offset: self.evaluate(offset)?, length: length.map(|length| self.evaluate(length)).transpose()? };
        let sliced = match whole {
            Whole::Variable(name) => self.measuring(name, |shell, text, ruler| shell.substring(text, bounds, ruler))?,
            Whole::Value(Value::Scalar(text), _) => {
                let sliced = self.substring(&text, bounds, &mut Ruler::default())?;
                self.buffers.give_back(text);
                sliced
            }
            Whole::Value(array, joined) => subarray(&array, bounds).map(|items| Expansion::Many { items, joined }),
            Whole::Positional(joined) => self.some_arguments(bounds).map(|items| Expansion::Many { items, joined }),
        };
        let source = length.map_or(&[][..], |length| &length.source);
        sliced.ok_or_else(|| self.fail_plainly(format_args!("{}: substring expression < 0", source.as_bstr())))
    }

    fn substring(&self, text: &[u8], bounds: Bounds, ruler: &mut Ruler) -> Flow<Option<Expansion>> {
        let count = ruler.count(text, &self.budget)?;
        let is_wide = count < text.len() && self.is_utf8();
        let Some(mut span) = bounds.of_text(if is_wide { count } else { text.len() }) else { return Ok(None) };
        if is_wide {
            span = ruler.offset(text, span.start, &self.budget)?..ruler.offset(text, span.end, &self.budget)?;
        }
        Ok(Some(Expansion::One(self.buffers.copy(&text[span]))))
    }

    /// `$0` counts as the first.
    fn some_arguments(&self, bounds: Bounds) -> Option<Vec<Vec<u8>>> {
        let (start, count) = bounds.of_list(self.positional.len() as i64 + 1)?;
        let all = std::iter::once(&self.script.name).chain(&*self.positional);
        Some(all.skip(start as usize).take(count).cloned().collect())
    }
}

/// The offset is an index, and the length counts elements that are set.
fn subarray(array: &Value, bounds: Bounds) -> Option<Vec<Vec<u8>>> {
    let (start, count) = bounds.of_list(array.end())?;
    Some(match array {
        Value::Indexed(array) => array.entries_from(start).take(count).map(|(_, item)| item.to_vec()).collect(),
        // Bash numbers the values of an associative array from 1, and takes 0 as 1.
        other => other
            .values()
            .into_iter()
            .skip((start as usize).saturating_sub(1))
            .take(count)
            .map(<[u8]>::to_vec)
            .collect(),
    })
}
