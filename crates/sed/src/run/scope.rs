//! Whether an instruction applies to the current line.

use tenantbox_command::{Error, Result};
use tenantbox_pattern::Regex;

use super::Editor;
use crate::BAD_USAGE;
use crate::script::{Address, Pattern, RangeEnd, Scope};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RangeState {
    Waiting,
    /// With the line that the range began at.
    Open(u64),
    Closed,
}

impl RangeState {
    pub(super) fn initial(scope: &Scope) -> Self {
        if let Scope::Range(Address::Line(0), _) = scope { Self::Open(0) } else { Self::Waiting }
    }
}

impl<'a> Editor<'a, '_> {
    #[inline]
    pub(super) fn is_in_scope(&mut self, scope: &'a Scope, index: usize) -> Result<bool> {
        match scope {
            Scope::Everywhere => Ok(true),
            Scope::At(address) => self.is_at(address),
            Scope::Range(first, last) => self.is_in_range(first, last, index),
        }
    }

    fn is_at(&mut self, address: &'a Address) -> Result<bool> {
        let line = self.streams.line_number;
        Ok(match address {
            Address::Line(number) => line == *number,
            Address::Every { first, step } => line.checked_sub(*first).is_some_and(|since| since % step == 0),
            Address::Last => self.streams.is_at_last_line()?,
            Address::Matching(pattern) => self.regex(pattern)?.is_match(&self.pattern.text, self.budget)?,
        })
    }

    /// A jump or an `n` can take the script past the line that a range starts or ends at.
    fn is_in_range(&mut self, first: &'a Address, last: &'a RangeEnd, index: usize) -> Result<bool> {
        let line = self.streams.line_number;
        let (start, is_opening) = match (self.ranges[index], first) {
            (RangeState::Open(start), _) => (start, false),
            (RangeState::Waiting, Address::Line(number)) if line >= *number => (line, true),
            (_, Address::Line(_)) => return Ok(false),
            _ if self.is_at(first)? => (line, true),
            _ => return Ok(false),
        };
        let (is_inside, is_closing) = match *last {
            RangeEnd::At(Address::Line(end)) => {
                let is_first = is_opening && !matches!(*first, Address::Line(number) if number != line);
                (line <= end || is_first, line >= end)
            }
            RangeEnd::At(Address::Matching(_)) if is_opening => (true, false),
            RangeEnd::At(ref address) => (true, self.is_at(address)?),
            RangeEnd::After(count) => (true, line >= start.saturating_add(count)),
            RangeEnd::MultipleOf(step) => {
                (true, (start + 1).checked_next_multiple_of(step).is_none_or(|end| line >= end))
            }
        };
        self.ranges[index] = if is_closing { RangeState::Closed } else { RangeState::Open(start) };
        Ok(is_inside)
    }

    #[inline]
    pub(super) fn regex(&mut self, pattern: &'a Pattern) -> Result<&'a Regex> {
        self.last_regex = pattern.as_ref().or(self.last_regex);
        self.last_regex.ok_or_else(|| self.script_error("no previous regular expression"))
    }

    pub(super) fn script_error(&mut self, message: &str) -> Error {
        if let Err(error) = self.streams.flush() {
            return error;
        }
        self.streams.context.warn(format_args!("{}: {message}", self.script.end_location));
        Error::Exit(BAD_USAGE)
    }
}
