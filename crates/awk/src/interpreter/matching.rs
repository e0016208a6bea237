//! The built-in functions that search: `match`, `sub`, `gsub`, `gensub`, `split` and `patsplit`.

use std::ops::{Range, RangeInclusive};

use bstr::ByteSlice;
use tenantbox_pattern::Captures;

use super::Interpreter;
use crate::data::{ArrayRef, Cursor, Key, Splitter, Text, Value};
use crate::halt::Run;
use crate::regex::Regex;
use crate::syntax::tree::{Expr, Place};
use crate::syntax::{Builtin, Predefined};

const EVERY_MATCH: RangeInclusive<usize> = 1..=usize::MAX;

struct Substitution<'s> {
    regex: &'s Regex,
    replacement: &'s [u8],
    /// Which matches to replace, counted from 1.
    ordinals: RangeInclusive<usize>,
    /// `gensub` reads backslashes in another way, and only it has groups.
    is_general: bool,
}

/// A piece of a replacement.
enum Piece<'s> {
    Plain(&'s [u8]),
    Group(usize),
}

impl<'s> Substitution<'s> {
    fn pieces(&self) -> impl Iterator<Item = Piece<'s>> {
        let (mut rest, is_general) = (self.replacement, self.is_general);
        std::iter::from_fn(move || {
            let (piece, length) = match (rest, is_general) {
                ([], _) => return None,
                ([b'&', ..], _) => (Piece::Group(0), 1),
                ([b'\\', digit @ b'0'..=b'9', ..], true) => (Piece::Group(usize::from(digit - b'0')), 2),
                ([b'\\', _, ..], true) | ([b'\\', b'&', ..], false) => (Piece::Plain(&rest[1..2]), 2),
                ([b'\\', b'\\', b'\\', b'&' | b'\\', ..], false) => (Piece::Plain(&rest[2..4]), 4),
                ([b'\\', b'\\', b'&', ..], false) => (Piece::Plain(b"\\"), 2),
                ([_, tail @ ..], _) => {
                    let length = 1 + tail.iter().take_while(|byte| !matches!(byte, b'&' | b'\\')).count();
                    (Piece::Plain(&rest[..length]), length)
                }
            };
            rest = &rest[length..];
            Some(piece)
        })
    }
}

impl Interpreter<'_, '_> {
    pub(super) fn find_match(&mut self, subject: &Expr, regex: &Expr, groups: Option<&Expr>) -> Run<usize> {
        let (text, regex) = (self.text(subject)?, self.regex(regex)?);
        let found = match groups {
            Some(groups) => self.match_into(groups, &regex, &text)?,
            None => regex.find(&text, 0)?,
        };
        let (start, length) = found.map(|found| self.in_characters(&text, found)).transpose()?.unzip();
        self.set(Predefined::Rstart, start.unwrap_or(0));
        self.set(Predefined::Rlength, length.map_or(Value::Number(-1.0), Value::from));
        Ok(start.unwrap_or(0))
    }

    fn match_into(&mut self, groups: &Expr, regex: &Regex, text: &[u8]) -> Run<Option<Range<usize>>> {
        let array = self.emptied_array(groups, "match: third")?;
        let (mut array, mut captures) = (array.borrow_mut(), Captures::default());
        let found = regex.capture(text, 0, &mut captures)?;
        for (group, span) in (0..=regex.group_count()).filter_map(|group| Some((group, captures.get(group)?))) {
            array.insert(group, Value::Input(Text::within(self.budget, &text[span.clone()])?), self.budget)?;
            let (start, length) = self.in_characters(text, span)?;
            for (name, number) in [("start", start), ("length", length)] {
                let mut key = Key::from(group).to_text();
                key.append(&self.settings.subscript_separator, self.budget)?;
                key.append(name.as_bytes(), self.budget)?;
                array.insert(key, number.into(), self.budget)?;
            }
        }
        Ok(found)
    }

    /// Where a span starts, counted from 1, and its length.
    fn in_characters(&self, text: &[u8], span: Range<usize>) -> Run<(usize, usize)> {
        self.budget.poll()?;
        Ok((1 + self.encoding.count(&text[..span.start], self.budget)?, self.encoding.count(&text[span], self.budget)?))
    }

    pub(super) fn sub(&mut self, regex: &Expr, replacement: &Expr, target: &Expr, is_global: bool) -> Run<usize> {
        let (regex, replacement) = (self.regex(regex)?, self.text(replacement)?);
        let ordinals = if is_global { EVERY_MATCH } else { 1..=1 };
        let substitution = Substitution { regex: &regex, replacement: &replacement, ordinals, is_general: false };
        let change = |this: &mut Self, value: Value| {
            let (changed, count) = this.substitute(&substitution, this.to_text(value)?)?;
            Ok(((count > 0).then_some(Value::Text(changed)), count))
        };
        match target {
            Expr::Read(place) => self.rewrite(place, change),
            constant => self.value(constant).and_then(|value| change(self, value)).map(|(_, count)| count),
        }
    }

    /// Evaluates `place` once, and assigns to it only if `change` gives a new value.
    fn rewrite(
        &mut self,
        place: &Place,
        change: impl FnOnce(&mut Self, Value) -> Run<(Option<Value>, usize)>,
    ) -> Run<usize> {
        match place {
            Place::Field(number) => {
                let number = self.field_number(number)?;
                let (changed, count) = self.read_field(number).and_then(|value| change(self, value))?;
                changed.map_or(Ok(()), |value| self.assign_field(number, value))?;
                Ok(count)
            }
            Place::Element(element) => {
                let (key, array) = (self.key(&element.subscripts)?, self.array(&element.array)?);
                let value = array.borrow_mut().entry(key.clone(), self.budget)?.clone();
                if value.as_array().is_some() {
                    return Err(self.not_a_scalar(place));
                }
                let (changed, count) = change(self, value)?;
                changed.map_or(Ok(()), |value| array.borrow_mut().insert(key, value, self.budget))?;
                Ok(count)
            }
            Place::Variable(_) | Place::Setting(_) => {
                let (changed, count) = self.read(place).and_then(|value| change(self, value))?;
                changed.map_or(Ok(()), |value| self.assign(place, value))?;
                Ok(count)
            }
        }
    }

    pub(super) fn gensub(&mut self, regex: &Expr, replacement: &Expr, which: &Expr, subject: &Expr) -> Run<Text> {
        let (regex, replacement, which) = (self.regex(regex)?, self.text(replacement)?, self.text(which)?);
        let ordinals = match (which.first(), Value::Text(which.clone()).to_number() as usize) {
            (Some(b'g' | b'G'), _) => EVERY_MATCH,
            (_, 0) => {
                self.warn(format_args!("gensub: third argument `{}' treated as 1", which.as_bstr()));
                1..=1
            }
            (_, ordinal) => ordinal..=ordinal,
        };
        let substitution = Substitution { regex: &regex, replacement: &replacement, ordinals, is_general: true };
        let text = self.text(subject)?;
        Ok(self.substitute(&substitution, text)?.0)
    }

    /// The new text, and how many matches were replaced.
    fn substitute(&mut self, substitution: &Substitution, text: Text) -> Run<(Text, usize)> {
        let Substitution { regex, ordinals, .. } = substitution;
        let needs_groups =
            substitution.is_general && substitution.pieces().any(|piece| matches!(piece, Piece::Group(1..)));
        let is_plain = !substitution.replacement.iter().any(|byte| matches!(byte, b'&' | b'\\'));
        let (mut captures, mut replaced) = (Captures::default(), 0);
        let changed = self.build_text(|this| {
            let (mut from, mut copied, mut previous_end, mut ordinal) = (0, 0, None, 0);
            while ordinal < *ordinals.end() {
                let found =
                    if needs_groups { regex.capture(&text, from, &mut captures)? } else { regex.find(&text, from)? };
                let Some(found) = found else { break };
                from = if found.is_empty() { regex.step_past(&text, found.end) } else { found.end };
                // An empty match right behind another does not count.
                if previous_end.replace(found.end) == Some(found.end) {
                    continue;
                }
                ordinal += 1;
                if ordinals.contains(&ordinal) {
                    this.push_text(&text[copied..found.start])?;
                    if is_plain {
                        this.push_text(substitution.replacement)?;
                    } else {
                        this.push_pieces(substitution, &text, found.clone(), &captures)?;
                    }
                    (copied, replaced) = (found.end, replaced + 1);
                }
            }
            if replaced > 0 { this.push_text(&text[copied..]) } else { Ok(()) }
        })?;
        Ok((if replaced > 0 { changed } else { text }, replaced))
    }

    #[inline(never)]
    fn push_pieces(
        &mut self,
        substitution: &Substitution,
        text: &[u8],
        found: Range<usize>,
        groups: &Captures,
    ) -> Run<()> {
        substitution.pieces().try_for_each(|piece| match piece {
            Piece::Plain(plain) => self.push_text(plain),
            Piece::Group(0) => self.push_text(&text[found.clone()]),
            Piece::Group(group) => self.push_text(&text[groups.get(group).unwrap_or_default()]),
        })
    }

    /// `rest` may hold what to split by, and an array for the separators.
    pub(super) fn split(&mut self, builtin: Builtin, subject: &Expr, array: &Expr, rest: &[Expr]) -> Run<usize> {
        let (text, budget) = (self.text(subject)?, self.budget);
        let splitter = self.splitter_argument(builtin, rest.first())?;
        let roles = match builtin {
            Builtin::Split => ["split: second", "split: fourth"],
            _ => ["patsplit: second", "patsplit: fourth"],
        };
        let fields = self.emptied_array(array, roles[0])?;
        let separators = rest.get(1).map(|array| self.emptied_array(array, roles[1])).transpose()?;
        let keep = |array: &ArrayRef, index: usize, span: Range<usize>| {
            array.borrow_mut().insert(index, Value::Input(Text::within(budget, &text[span])?), budget)
        };
        let keeps_empty_ends = builtin == Builtin::Patsplit && !text.is_empty();
        let keep_separator = |index, span: Range<usize>, is_inner: bool| match &separators {
            Some(array) if is_inner || keeps_empty_ends || !span.is_empty() => keep(array, index, span),
            _ => Ok(()),
        };
        let (mut cursor, mut count, mut previous_end) = (Cursor::default(), 0, 0);
        while let Some(span) = splitter.next_field(&text, &mut cursor, budget)? {
            budget.poll()?;
            keep_separator(count, previous_end..span.start, count > 0)?;
            (count, previous_end) = (count + 1, span.end);
            keep(&fields, count, span)?;
        }
        keep_separator(count, previous_end..text.len(), false)?;
        Ok(count)
    }

    fn splitter_argument(&mut self, builtin: Builtin, argument: Option<&Expr>) -> Run<Splitter> {
        let value = match argument {
            Some(Expr::Regex(index)) => Value::Regex(self.program.regexes[*index].0.clone()),
            Some(argument) => self.value(argument)?,
            None if builtin == Builtin::Split => self.get(Predefined::Fs).clone(),
            None => self.get(Predefined::Fpat).clone(),
        };
        match builtin {
            Builtin::Split => self.splitter_for(value),
            _ => Ok(Splitter::Content(self.compile(self.to_text(value)?)?, self.encoding)),
        }
    }

    fn emptied_array(&mut self, argument: &Expr, role: &str) -> Run<ArrayRef> {
        self.array_argument(argument, role).inspect(|array| array.borrow_mut().clear())
    }
}
