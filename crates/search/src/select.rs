//! Picks the lines to report, and the context round them, out of blocks of whole lines.
//!
//! The search runs over a block at a time, so lines that play no part are never split apart.

use std::collections::VecDeque;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr};
use tenantbox_command::{Budget, Bytes, Result};
use tenantbox_pattern::Regex;

#[derive(Clone, Copy)]
pub(crate) struct Selection {
    pub(crate) terminator: u8,
    pub(crate) invert: bool,
    pub(crate) before: usize,
    pub(crate) after: usize,
    /// Every line that is not selected is context.
    pub(crate) shows_all: bool,
    /// Selection ends after this many lines.
    pub(crate) most: u64,
    /// Without it, the numbers of lines are meaningless.
    pub(crate) counts_lines: bool,
}

pub(crate) struct Line<'a> {
    /// With its terminator. It is several lines if a match spans them.
    pub(crate) text: &'a [u8],
    pub(crate) number: u64,
    pub(crate) offset: u64,
    /// Otherwise it is context.
    pub(crate) is_selected: bool,
    /// It is the first, or lines were left out before it.
    pub(crate) starts_group: bool,
}

pub(crate) trait Sink {
    /// Says whether to go on.
    fn line(&mut self, line: Line) -> Result<bool>;
}

pub(crate) trait LineFinder {
    /// The first matching lines at or after `from`, with their terminators.
    fn find(&mut self, block: &[u8], from: usize) -> Result<Option<Range<usize>>>;
}

/// Matches each line on its own.
pub(crate) struct SingleLines<'a> {
    pub(crate) regex: &'a Regex,
    pub(crate) terminator: u8,
    pub(crate) budget: &'a Budget,
}

impl LineFinder for SingleLines<'_> {
    #[inline]
    fn find(&mut self, block: &[u8], from: usize) -> Result<Option<Range<usize>>> {
        let line = self.regex.find_line(&block[from..], self.terminator, self.budget)?;
        Ok(line.map(|line| from + line.start..block.len().min(from + line.end + 1)))
    }
}

#[derive(Clone, Copy)]
struct Place {
    number: u64,
    offset: u64,
}

/// The state of the search through one input.
pub(crate) struct Selector<'a> {
    selection: Selection,
    budget: &'a Budget,
    /// Of the first line that has not been dealt with.
    next: Place,
    /// Lines that may turn out to be context.
    recent: VecDeque<(Place, Bytes)>,
    after_left: usize,
    reported_end: Option<u64>,
    is_refused: bool,
    pub(crate) selected: u64,
    /// Where the last selected line ends.
    pub(crate) selected_end: u64,
}

impl<'a> Selector<'a> {
    pub(crate) fn new(selection: Selection, budget: &'a Budget) -> Self {
        Self {
            selection,
            budget,
            next: Place { number: 1, offset: 0 },
            recent: VecDeque::new(),
            after_left: if selection.shows_all { usize::MAX } else { 0 },
            reported_end: None,
            is_refused: false,
            selected: 0,
            selected_end: 0,
        }
    }

    /// How many bytes it has been through.
    pub(crate) fn offset(&self) -> u64 {
        self.next.offset
    }

    pub(crate) fn wants_more(&self) -> bool {
        self.is_selecting() || !self.is_refused && self.after_left > 0
    }

    fn is_selecting(&self) -> bool {
        !self.is_refused && self.selected < self.selection.most
    }

    pub(crate) fn feed(&mut self, block: &Bytes, finder: &mut impl LineFinder, sink: &mut impl Sink) -> Result<()> {
        let mut position = 0;
        while position < block.len() && self.is_selecting() {
            let found = finder.find(block, position)?.unwrap_or(block.len()..block.len());
            if self.selection.invert {
                while position < found.start && self.is_selecting() {
                    let end = self.line_end(block, position);
                    self.select(&block[position..end], sink)?;
                    position = end;
                }
                self.pass_over(block, position..found.end, sink)?;
            } else {
                self.pass_over(block, position..found.start, sink)?;
                self.select(&block[found.clone()], sink)?;
            }
            position = found.end;
        }
        if self.wants_more() { self.pass_over(block, position..block.len(), sink) } else { Ok(()) }
    }

    fn line_end(&self, block: &[u8], start: usize) -> usize {
        memchr(self.selection.terminator, &block[start..]).map_or(block.len(), |offset| start + offset + 1)
    }

    /// Moves past `text`, and returns where it was.
    #[inline]
    fn advance(&mut self, text: &[u8]) -> Place {
        let place = self.next;
        self.next.offset += text.len() as u64;
        if self.selection.counts_lines {
            self.next.number += memchr_iter(self.selection.terminator, text).count() as u64;
        }
        place
    }

    #[inline]
    fn select(&mut self, text: &[u8], sink: &mut impl Sink) -> Result<()> {
        if text.is_empty() || self.is_refused {
            return Ok(());
        }
        while let Some((place, context)) = self.recent.pop_front() {
            self.report(&context, place, false, sink)?;
        }
        let place = self.advance(text);
        self.selected += 1;
        self.selected_end = self.next.offset;
        if !(self.selection.shows_all && self.is_selecting()) {
            self.after_left = self.selection.after;
        }
        self.report(text, place, true, sink)
    }

    #[inline]
    fn pass_over(&mut self, block: &Bytes, lines: Range<usize>, sink: &mut impl Sink) -> Result<()> {
        if self.after_left > 0 || self.selection.before > 0 {
            return self.pass_over_context(block, lines, sink);
        }
        self.advance(&block[lines]);
        Ok(())
    }

    fn pass_over_context(&mut self, block: &Bytes, mut lines: Range<usize>, sink: &mut impl Sink) -> Result<()> {
        while !lines.is_empty() && self.after_left > 0 && !self.is_refused {
            let text = &block[lines.start..self.line_end(block, lines.start)];
            let place = self.advance(text);
            self.report(text, place, false, sink)?;
            self.after_left -= 1;
            lines.start += text.len();
        }
        let mut kept_start = lines.end;
        for _ in 0..self.selection.before {
            let Some(earlier) = block[lines.start..kept_start].split_last() else { break };
            kept_start = lines.start + memrchr(self.selection.terminator, earlier.1).map_or(0, |offset| offset + 1);
        }
        self.advance(&block[lines.start..kept_start]);
        while kept_start < lines.end {
            self.budget.poll()?;
            let text = block.slice(kept_start..self.line_end(block, kept_start));
            kept_start += text.len();
            if self.recent.len() == self.selection.before {
                self.recent.pop_front();
            }
            let place = self.advance(&text);
            self.recent.push_back((place, text));
        }
        Ok(())
    }

    #[inline]
    fn report(&mut self, text: &[u8], place: Place, is_selected: bool, sink: &mut impl Sink) -> Result<()> {
        self.budget.poll()?;
        let Place { number, offset } = place;
        let starts_group = self.reported_end.replace(offset + text.len() as u64) != Some(offset);
        self.is_refused = self.is_refused || !sink.line(Line { text, number, offset, is_selected, starts_group })?;
        Ok(())
    }
}

/// For when only the number of selected lines matters.
pub(crate) struct Discard;

impl Sink for Discard {
    fn line(&mut self, _: Line) -> Result<bool> {
        Ok(true)
    }
}
