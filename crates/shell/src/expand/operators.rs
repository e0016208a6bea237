//! The operations of `${...}` that change a value: stripping, replacing, slicing and changing case.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_pattern::Glob;

use super::Context;
use super::output::Mode;
use super::parameter::Expansion;
use crate::flow::Flow;
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::ast::{Arithmetic, CaseChange, Operation, Part, Pattern, Reference, ReplaceScope};
use crate::text::{change_case, character_count, character_length, characters};
use crate::variables::Value;

impl Shell {
    pub(super) fn operate(
        &mut self,
        operation: &Operation,
        reference: &Reference,
        value: Expansion,
    ) -> Flow<Expansion> {
        match operation {
            Operation::Transform(letter) => self.transform(*letter, reference, value),
            _ if matches!(value, Expansion::Unset) => Ok(value),
            Operation::Strip { suffix, longest, pattern } => {
                let glob = self.compile(pattern, self.glob_options(None))?;
                value.try_map(|mut text| {
                    if *suffix {
                        text.truncate(glob.suffix(&text, *longest, &self.budget)?.unwrap_or(text.len()));
                    } else {
                        text.drain(..glob.prefix(&text, *longest, &self.budget)?.unwrap_or(0));
                    }
                    Ok(text)
                })
            }
            Operation::Replace { scope, pattern, replacement } => {
                let (scope, glob) = self.replaced_pattern(*scope, pattern)?;
                let has_ampersands = self.options.has(Flag::PATSUB_REPLACEMENT);
                let text = self.expand_as(
                    if has_ampersands { Mode::Replacement } else { Mode::Text },
                    replacement,
                    Context::Bare,
                )?;
                let is_template = has_ampersands && text.iter().any(|byte| matches!(byte, b'&' | b'\\'));
                let replacement = Replacement { text, is_template };
                value.try_map(|text| self.replace(text, &glob, scope, &replacement))
            }
            Operation::Case { change, all, pattern } => {
                let glob =
                    (!pattern.parts.is_empty()).then(|| self.compile(pattern, self.glob_options(None))).transpose()?;
                value.try_map(|text| self.change_case_where(&text, *change, *all, glob.as_deref()))
            }
            _ => Ok(value),
        }
    }

    /// The `#` or `%` that anchors a pattern may itself come from a variable.
    fn replaced_pattern<'a>(
        &mut self,
        scope: ReplaceScope,
        pattern: &'a Pattern,
    ) -> Flow<(ReplaceScope, Cow<'a, Glob>)> {
        let options = self.glob_options(Some(Flag::NO_CASE_MATCH));
        if scope != ReplaceScope::First || matches!(pattern.parts.first(), Some(Part::Literal(_) | Part::Quoted(_))) {
            return Ok((scope, self.compile(pattern, options)?));
        }
        let text = self.expand_glob(&pattern.parts)?;
        let (scope, text) = match &text[..] {
            [b'#', rest @ ..] => (ReplaceScope::Prefix, rest),
            [b'%', rest @ ..] => (ReplaceScope::Suffix, rest),
            text => (scope, text),
        };
        Ok((scope, Cow::Owned(Glob::new(text, options))))
    }

    fn replace(&self, text: Vec<u8>, glob: &Glob, scope: ReplaceScope, replacement: &Replacement) -> Flow<Vec<u8>> {
        let mut result = Vec::with_capacity(text.len());
        let mut done = 0;
        loop {
            self.budget.poll()?;
            let found = match scope {
                ReplaceScope::Prefix => glob.prefix(&text, true, &self.budget)?.map(|end| 0..end),
                ReplaceScope::Suffix => glob.suffix(&text, true, &self.budget)?.map(|start| start..text.len()),
                _ if glob.literal().is_some_and(<[u8]>::is_empty) => None,
                _ => glob.find(&text, done, &self.budget)?,
            };
            let Some(Range { start, end }) = found else { break };
            result.extend_from_slice(&text[done..start]);
            replacement.write(&text[start..end], &mut result, self)?;
            // After an empty match, one character passes unchanged, or the search would never move on.
            done = end + if start == end { character_length(&text[end..], self.is_utf8()) } else { 0 };
            result.extend_from_slice(&text[end..done]);
            if scope != ReplaceScope::All || done == text.len() {
                break;
            }
        }
        result.extend_from_slice(&text[done..]);
        Ok(result)
    }

    pub(super) fn change_case_where(
        &self,
        text: &[u8],
        change: CaseChange,
        all: bool,
        glob: Option<&Glob>,
    ) -> Flow<Vec<u8>> {
        let is_utf8 = self.is_utf8();
        let (head, tail) = text.split_at(if all { text.len() } else { character_length(text, is_utf8) });
        let mut result = Vec::new();
        match glob {
            None => result = change_case(head, change, is_utf8),
            Some(glob) => {
                for character in characters(head, is_utf8) {
                    let is_changed = glob.matches(character, &self.budget)?;
                    result.extend(if is_changed {
                        change_case(character, change, is_utf8)
                    } else {
                        character.to_vec()
                    });
                }
            }
        }
        result.extend_from_slice(tail);
        Ok(result)
    }

    /// `${name:offset:length}`
    pub(super) fn slice(
        &mut self,
        reference: &Reference,
        offset: &Arithmetic,
        length: Option<&Arithmetic>,
    ) -> Flow<Expansion> {
        let (value, joined) = match reference {
            Reference::Elements { name, joined } => (self.with_value(name, Value::clone)?, *joined),
            Reference::Special(sigil @ (b'@' | b'*')) => {
                (Value::list(std::iter::once(&self.script.name).chain(&*self.positional).cloned()), *sigil == b'*')
            }
            _ => match self.fetch_set(reference)? {
                Expansion::Unset => return Ok(Expansion::Unset),
                Expansion::One(text) => (Value::Scalar(text), false),
                Expansion::Many { items, joined } => (Value::list(items), joined),
            },
        };
        let offset = self.evaluate(offset)?;
        let count = length.map(|length| self.evaluate(length)).transpose()?;
        let sliced = match &value {
            Value::Scalar(text) => {
                substring(text, offset, count, self.is_utf8()).map(|text| Expansion::One(text.to_vec()))
            }
            array => subarray(array, offset, count).map(|items| Expansion::Many { items, joined }),
        };
        let source = length.map_or(&[][..], |length| &length.source);
        sliced.ok_or_else(|| self.fail_plainly(format_args!("{}: substring expression < 0", source.as_bstr())))
    }
}

struct Replacement {
    text: Vec<u8>,
    /// Whether `&` stands for the match, unless escaped.
    is_template: bool,
}

impl Replacement {
    fn write(&self, matched: &[u8], out: &mut Vec<u8>, shell: &Shell) -> Flow<()> {
        let mut rest = &self.text[..];
        while !rest.is_empty() {
            let piece;
            (piece, rest) = match rest {
                _ if !self.is_template => (rest, &[][..]),
                [b'&', after @ ..] => (matched, after),
                [b'\\', b'&' | b'\\', after @ ..] => (&rest[1..2], after),
                _ => rest.split_at(1),
            };
            shell.budget.grow(out, piece.len())?;
            out.extend_from_slice(piece);
        }
        Ok(())
    }
}

/// `None` if a negative length ends before the offset.
fn substring(text: &[u8], offset: i64, length: Option<i64>, is_utf8: bool) -> Option<&[u8]> {
    let count = character_count(text, is_utf8) as i64;
    let start = if offset < 0 { offset + count } else { offset };
    if !(0..=count).contains(&start) {
        return Some(&[]);
    }
    let end = match length {
        Some(length @ ..0) => Some(count + length).filter(|&end| end >= start)?,
        Some(length) => start.saturating_add(length).min(count),
        None => count,
    };
    let position = |index: i64| match index as usize {
        index if count as usize == text.len() => index,
        index => characters(text, true).take(index).map(<[u8]>::len).sum(),
    };
    Some(&text[position(start)..position(end)])
}

/// The offset is an index, and the length counts elements that are set. `None` if that is negative.
fn subarray(array: &Value, offset: i64, length: Option<i64>) -> Option<Vec<Vec<u8>>> {
    let start = if offset < 0 { offset + array.end() } else { offset };
    if start < 0 || start > array.end() || array.count() == 0 {
        return Some(Vec::new());
    }
    let count = length.map_or(Ok(usize::MAX), usize::try_from).ok()?;
    Some(match array {
        Value::Indexed(array) => array.range(start..).take(count).map(|(_, item)| item.clone()).collect(),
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
