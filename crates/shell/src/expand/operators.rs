//! The operations of `${...}` that change a value: stripping, replacing and changing case.

use std::borrow::Cow;
use std::ops::Range;

use tenantbox_pattern::Glob;

use super::Context;
use super::output::Mode;
use super::parameter::Expansion;
use crate::flow::Flow;
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::ast::{CaseChange, Operation, Part, Pattern, Reference, ReplaceScope};
use crate::text::{character_length, characters};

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
                value.try_map(&self.budget, |mut text| {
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
                let replaced = value.try_map(&self.budget, |text| self.replace(text, &glob, scope, &replacement));
                self.buffers.give_back(replacement.text);
                replaced
            }
            Operation::Case { change, all, pattern } => {
                let glob =
                    (!pattern.parts.is_empty()).then(|| self.compile(pattern, self.glob_options(None))).transpose()?;
                value.try_map(&self.budget, |text| self.change_case_where(text, *change, *all, glob.as_deref()))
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
        Ok((scope, Cow::Owned(self.glob(text, options)?)))
    }

    fn replace(&self, text: Vec<u8>, glob: &Glob, scope: ReplaceScope, replacement: &Replacement) -> Flow<Vec<u8>> {
        let mut result = self.buffers.take();
        self.budget.grow(&mut result, text.len())?;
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
        self.buffers.give_back(text);
        Ok(result)
    }

    pub(super) fn change_case_where(
        &self,
        mut text: Vec<u8>,
        change: CaseChange,
        all: bool,
        glob: Option<&Glob>,
    ) -> Flow<Vec<u8>> {
        if all && glob.is_none() {
            return self.change_case(text, change);
        }
        let is_utf8 = self.is_utf8();
        let end = if all { text.len() } else { character_length(&text, is_utf8) };
        let mut changed = Vec::new();
        for character in characters(&text[..end], is_utf8) {
            self.budget.poll()?;
            if glob.map_or(Ok(true), |glob| glob.matches(character, &self.budget))? {
                changed.extend(self.change_case(character.to_vec(), change)?);
            } else {
                changed.extend_from_slice(character);
            }
        }
        text.splice(..end, changed);
        Ok(text)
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
            shell.budget.poll()?;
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
