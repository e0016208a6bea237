//! Matches a pattern without groups, as segments of fixed length with a `*` between each two.
//!
//! A segment in the middle is always best placed as early as it fits, so nothing is ever tried twice.

use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_budget::Stop;

use super::{Subject, Token};
use crate::text::Unit;

pub(super) struct Segments<'a> {
    pub(super) tokens: &'a [Token],
    pub(super) subject: Subject<'a>,
}

type Found<T> = Result<Option<T>, Stop>;

impl<'a> Segments<'a> {
    /// The first segment, those in the middle, and the last one if there is a `*` at all.
    fn split(&self) -> (&'a [Token], impl DoubleEndedIterator<Item = &'a [Token]> + use<'a>, Option<&'a [Token]>) {
        let mut segments = self.tokens.split(|token| matches!(token, Token::AnyRun));
        let (first, last) = (segments.next().unwrap_or_default(), segments.next_back());
        (first, segments, last)
    }

    pub(super) fn matches(&self) -> Result<bool, Stop> {
        let (first, middle, last) = self.split();
        let Some(start) = self.end_of(first, 0) else { return Ok(false) };
        let Some(last) = last else { return Ok(start == self.subject.text.len()) };
        let Some(end) = self.start_at_end(last) else { return Ok(false) };
        Ok(self.place_early(middle, start)?.is_some_and(|reached| reached <= end))
    }

    pub(super) fn end_from(&self, start: usize, longest: bool) -> Found<usize> {
        let (first, middle, last) = self.split();
        let Some(start) = self.end_of(first, start) else { return Ok(None) };
        let Some(last) = last else { return Ok(Some(start)) };
        let Some(start) = self.place_early(middle, start)? else { return Ok(None) };
        let found =
            if longest { self.latest(last, start..self.subject.text.len()) } else { self.earliest(last, start) };
        Ok(found?.map(|found| found.end))
    }

    pub(super) fn suffix(&self, longest: bool) -> Found<usize> {
        let (first, middle, last) = self.split();
        let Some(last) = last else { return Ok(self.start_at_end(first)) };
        let Some(mut end) = self.start_at_end(last) else { return Ok(None) };
        for segment in middle.rev() {
            let Some(found) = self.latest(segment, 0..end)? else { return Ok(None) };
            end = found.start;
        }
        let found = if longest { self.earliest(first, 0) } else { self.latest(first, 0..end) };
        Ok(found?.filter(|found| found.end <= end).map(|found| found.start))
    }

    pub(super) fn find(&self, from: usize) -> Found<Range<usize>> {
        let Some(found) = self.earliest(self.split().0, from)? else { return Ok(None) };
        Ok(self.end_from(found.start, true)?.map(|end| found.start..end))
    }

    fn place_early(&self, segments: impl Iterator<Item = &'a [Token]>, mut position: usize) -> Found<usize> {
        for segment in segments {
            let Some(found) = self.earliest(segment, position)? else { return Ok(None) };
            position = found.end;
        }
        Ok(Some(position))
    }

    fn end_of(&self, segment: &[Token], start: usize) -> Option<usize> {
        segment.iter().try_fold(start, |position, token| self.subject.step(token, position))
    }

    /// Where the segment starts, if the text ends with it.
    fn start_at_end(&self, segment: &[Token]) -> Option<usize> {
        let Subject { text, options, .. } = self.subject;
        if let Some(literal) = self.exact(segment) {
            return text.strip_suffix(literal).map(<[u8]>::len);
        }
        let units = |token: &Token| match token {
            Token::Literal(literal) => {
                let next = |&at: &usize| Some(at + Unit::first(&literal[at..], options.utf8)?.len());
                std::iter::successors(Some(0), next).count() - 1
            }
            _ => 1,
        };
        let start = self.subject.positions_back_from(text.len()).nth(segment.iter().map(units).sum())?;
        (self.end_of(segment, start) == Some(text.len())).then_some(start)
    }

    /// The only bytes that the segment matches.
    fn exact<'t>(&self, segment: &'t [Token]) -> Option<&'t [u8]> {
        match segment {
            [] => Some(b""),
            [Token::Literal(literal)] if !self.subject.options.ignore_case => Some(literal),
            _ => None,
        }
    }

    fn earliest(&self, segment: &[Token], from: usize) -> Found<Range<usize>> {
        let subject = &self.subject;
        if let Some(literal) = self.exact(segment) {
            let rest = &subject.text[from..];
            let offset = if let [byte] = literal { rest.find_byte(*byte) } else { rest.find(literal) };
            return Ok(offset.map(|offset| from + offset..from + offset + literal.len()));
        }
        subject.first_of(subject.positions_from(from), |start| Ok(self.end_of(segment, start).map(|end| start..end)))
    }

    fn latest(&self, segment: &[Token], within: Range<usize>) -> Found<Range<usize>> {
        let subject = &self.subject;
        if let Some(literal) = self.exact(segment) {
            let rest = &subject.text[within.clone()];
            let offset = if let [byte] = literal { rest.rfind_byte(*byte) } else { rest.rfind(literal) };
            return Ok(offset.map(|offset| within.start + offset..within.start + offset + literal.len()));
        }
        let starts = subject.positions_back_from(within.end).take_while(|&start| start >= within.start);
        let fit = |start| self.end_of(segment, start).filter(|&end| end <= within.end).map(|end| start..end);
        subject.first_of(starts, |start| Ok(fit(start)))
    }
}
