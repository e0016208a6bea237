//! `$0` and its fields.

use std::ops::Range;
use std::rc::Rc;

use tenantbox_command::Budget;

use super::{Cursor, NumberFormat, Splitter, Text, Value};
use crate::halt::Run;

/// The record is split only as far as it is read, and rebuilt only when it is read after a field has changed.
pub struct Record {
    /// Reused for the next record, unless the program has kept it.
    text: Rc<Vec<u8>>,
    splitter: Splitter,
    cursor: Cursor,
    spans: Vec<Range<usize>>,
    /// Empty until a field is assigned, and then as long as `spans`.
    assigned: Vec<Option<Value>>,
    is_stale: bool,
    /// The program made it, so `$0` is a string even if it looks like a number.
    pub is_made: bool,
    is_fully_split: bool,
    spare: Vec<u8>,
    budget: Budget,
}

pub enum Field<'r> {
    Unchanged(&'r [u8]),
    Assigned(&'r Value),
    /// Beyond `NF`.
    Missing,
}

impl Record {
    pub fn new(budget: &Budget) -> Self {
        Self {
            text: Rc::default(),
            splitter: Splitter::Blanks,
            cursor: Cursor::default(),
            spans: Vec::new(),
            assigned: Vec::new(),
            is_stale: false,
            is_made: false,
            is_fully_split: false,
            spare: Vec::new(),
            budget: budget.clone(),
        }
    }

    #[inline]
    pub fn set(&mut self, text: &[u8]) -> Run<()> {
        self.budget.reserve(text.len())?;
        match Rc::get_mut(&mut self.text) {
            Some(buffer) => text.clone_into(buffer),
            None => self.text = Rc::new(text.to_vec()),
        }
        self.cursor = Cursor::default();
        self.spans.clear();
        self.assigned.clear();
        (self.is_stale, self.is_made, self.is_fully_split) = (false, false, false);
        Ok(())
    }

    /// It applies from the next record on.
    pub fn set_splitter(&mut self, splitter: Splitter) -> Run<()> {
        self.field_count()?;
        self.splitter = splitter;
        Ok(())
    }

    #[inline]
    fn split_to(&mut self, count: usize) -> Run<()> {
        if self.spans.len() >= count || self.is_fully_split { Ok(()) } else { self.split_further(count) }
    }

    fn split_further(&mut self, count: usize) -> Run<()> {
        let Self { text, cursor, spans, budget, .. } = self;
        self.is_fully_split = self.splitter.split(text, cursor, spans, count, budget)?;
        Ok(())
    }

    pub fn field_count(&mut self) -> Run<usize> {
        self.split_to(usize::MAX)?;
        Ok(self.spans.len())
    }

    /// `number` counts from 1.
    #[inline(always)]
    pub fn field(&mut self, number: usize) -> Run<Field<'_>> {
        self.split_to(number)?;
        Ok(match (self.assigned.get(number - 1), self.spans.get(number - 1)) {
            (Some(Some(value)), _) => Field::Assigned(value),
            (_, Some(span)) => Field::Unchanged(&self.text[span.clone()]),
            (_, None) => Field::Missing,
        })
    }

    pub fn set_field(&mut self, number: usize, value: Value) -> Run<()> {
        let count = self.field_count()?;
        self.set_field_count(count.max(number))?;
        self.assigned[number - 1] = Some(value);
        Ok(())
    }

    pub fn set_field_count(&mut self, count: usize) -> Run<()> {
        self.field_count()?;
        let added = count.saturating_sub(self.assigned.len());
        self.budget.grow(&mut self.assigned, added)?;
        self.assigned.resize(count, None);
        let added = count.saturating_sub(self.spans.len());
        self.budget.grow(&mut self.spans, added)?;
        self.spans.resize(count, 0..0);
        (self.is_stale, self.is_made) = (true, true);
        Ok(())
    }

    /// `$0`, with the fields joined by `separator` if any has changed.
    #[inline]
    pub fn whole(&mut self, separator: &[u8], format: &NumberFormat) -> Run<Text> {
        if self.is_stale {
            self.rebuild(separator, format)?;
        }
        Ok(Text::Shared(self.text.clone()))
    }

    fn rebuild(&mut self, separator: &[u8], format: &NumberFormat) -> Run<()> {
        let mut joined = std::mem::take(&mut self.spare);
        joined.clear();
        let mut spans = std::mem::take(&mut self.spans);
        for (index, (span, assigned)) in spans.iter_mut().zip(&self.assigned).enumerate() {
            self.budget.poll()?;
            self.budget.grow(&mut joined, separator.len() + span.len())?;
            joined.extend_from_slice(if index > 0 { separator } else { b"" });
            let start = joined.len();
            match assigned {
                Some(value) => value.append_to(&mut joined, format, &self.budget)?,
                None => joined.extend_from_slice(&self.text[span.clone()]),
            }
            *span = start..joined.len();
        }
        match Rc::get_mut(&mut self.text) {
            Some(buffer) => self.spare = std::mem::replace(buffer, joined),
            None => self.text = Rc::new(joined),
        }
        (self.spans, self.is_stale) = (spans, false);
        Ok(())
    }
}
