//! Patterns, and their matches within a line.

use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Result};
use tenantbox_pattern::{Captures, Regex};

/// The lines of a file of patterns.
pub(crate) fn pattern_lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    content.lines_with_terminator().map(|line| line.strip_suffix(b"\n").unwrap_or(line))
}

/// A file of empty lines is a list many times its size.
pub(crate) fn list<'a>(patterns: impl Iterator<Item = &'a [u8]>, budget: &Budget) -> Result<Vec<&'a [u8]>> {
    let mut listed = Vec::new();
    for pattern in patterns {
        budget.poll()?;
        budget.grow(&mut listed, 1)?;
        listed.push(pattern);
    }
    Ok(listed)
}

/// Goes through the matches in a text. An empty match right after another does not count.
pub(crate) struct Matches<'a> {
    regex: &'a Regex,
    text: &'a [u8],
    budget: &'a Budget,
    from: usize,
    previous_end: Option<usize>,
}

impl<'a> Matches<'a> {
    pub(crate) fn new(regex: &'a Regex, text: &'a [u8], budget: &'a Budget) -> Self {
        Self { regex, text, budget, from: 0, previous_end: None }
    }

    pub(crate) fn starting_at(self, from: usize) -> Self {
        Self { from, ..self }
    }

    pub(crate) fn next(&mut self, captures: &mut Captures) -> Result<Option<Range<usize>>> {
        while self.regex.captures_at(self.text, self.from, captures, self.budget)?
            && let Some(found) = captures.get(0)
        {
            let has_advanced = found.end > self.from;
            self.from = found.end + if has_advanced { 0 } else { bstr::decode_utf8(&self.text[found.end..]).1.max(1) };
            if self.previous_end.replace(found.end) != Some(found.end) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}
