//! A script that is parsed once, for the guard's outline and for its run.

use std::collections::VecDeque;
use std::ops::Range;

use tenantbox_command::Budget;

use crate::outline::{CommandOutline, Walker};
use crate::syntax::ast::List;
use crate::syntax::{Dialect, Parser};

/// A tree is far larger than its text, so a long script's later lines are parsed again when they run.
const MOST_KEPT_LINES: usize = 1024;

/// The text of a script, and those of its lines that have been parsed.
pub struct Source<'a> {
    text: &'a [u8],
    lines: VecDeque<(Range<usize>, List)>,
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Source<'a> {
    fn from(text: &'a T) -> Self {
        Self { text: text.as_ref(), lines: VecDeque::new() }
    }
}

impl<'a> Source<'a> {
    pub fn text(&self) -> &'a [u8] {
        self.text
    }

    /// Every command up to the first syntax error, nested ones too.
    pub fn outline(&mut self, budget: &Budget) -> Vec<CommandOutline> {
        let mut walker = Walker::new(budget);
        let mut parser = Parser::new(self.text, 1, Dialect::WIDEST, budget);
        let mut start = 0;
        self.lines.clear();
        while let Ok(Some(list)) = parser.next_line() {
            walker.list(&list);
            if self.lines.len() < MOST_KEPT_LINES && parser.warnings.is_empty() && !parser.has_met_extglob.get() {
                self.lines.push_back((start..parser.position(), list));
            }
            start = parser.position();
        }
        walker.found
    }

    /// The next line as `parser` would read it, if that is known. The parser is moved past it.
    pub(crate) fn take_line(&mut self, parser: &mut Parser) -> Option<List> {
        let next = self.lines.pop_front().filter(|(span, _)| span.start == parser.position() && !parser.has_aliases());
        let Some((span, list)) = next else {
            self.lines.clear();
            return None;
        };
        parser.skip(span.len());
        Some(list)
    }
}
