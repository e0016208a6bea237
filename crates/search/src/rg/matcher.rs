//! Finds matching lines, and then the matches in them.

use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Result};
use tenantbox_pattern::{Captures, Regex};

use super::options::Options;
use crate::matches::Matches;
use crate::select::{LineFinder, SingleLines};

#[derive(Clone, Copy)]
pub(super) struct Matcher<'a> {
    pub(super) regex: &'a Regex,
    pub(super) options: &'a Options<'a>,
    pub(super) budget: &'a Budget,
}

/// The matches in some lines. Kept from one to the next, for its memory.
#[derive(Default)]
pub(super) struct Found {
    /// With a replacement, these are spans of `replaced`.
    pub(super) spans: Vec<Range<usize>>,
    pub(super) replaced: Vec<u8>,
    captures: Captures,
}

impl LineFinder for Matcher<'_> {
    fn find(&mut self, block: &[u8], mut from: usize) -> Result<Option<Range<usize>>> {
        let Self { regex, options, budget } = *self;
        if options.is_multiline {
            return self.find_spanning(block, from);
        }
        if !options.is_crlf {
            return SingleLines { regex, terminator: options.selection.terminator, budget }.find(block, from);
        }
        for line in block[from..].lines_with_terminator() {
            if regex.is_match(self.without_terminator(line), budget)? {
                return Ok(Some(from..from + line.len()));
            }
            from += line.len();
        }
        Ok(None)
    }
}

impl Matcher<'_> {
    /// The lines that the next match covers, joined by those of each match that starts in them or carries on from them.
    fn find_spanning(&self, block: &[u8], from: usize) -> Result<Option<Range<usize>>> {
        let terminator = self.options.selection.terminator;
        let mut lines: Option<Range<usize>> = None;
        let mut matches = Matches::new(self.regex, block, self.budget).starting_at(from);
        let (mut captures, mut covers_terminator) = (Captures::default(), false);
        while let Some(found) = matches.next(&mut captures)? {
            let last = found.end - usize::from(!found.is_empty());
            if let Some(lines) = lines.as_ref().filter(|lines| last < lines.end) {
                covers_terminator |= found.end == lines.end;
                continue;
            }
            let start = block[..found.start].rfind_byte(terminator).map_or(0, |before| before + 1).max(from);
            if start == block.len()
                || lines.as_ref().is_some_and(|lines| start >= lines.end + usize::from(covers_terminator))
            {
                break;
            }
            let end = block[last..].find_byte(terminator).map_or(block.len(), |offset| last + offset + 1);
            covers_terminator = found.end == end;
            lines = Some(lines.map_or(start, |lines| lines.start)..end);
        }
        Ok(lines)
    }

    pub(super) fn without_terminator<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        let text = text.strip_suffix(&[self.options.selection.terminator]).unwrap_or(text);
        if self.options.is_crlf { text.strip_suffix(b"\r").unwrap_or(text) } else { text }
    }

    pub(super) fn find_all(&self, lines: &[u8], replacement: Option<&[u8]>, found: &mut Found) -> Result<()> {
        let unterminated = self.without_terminator(lines);
        let text = if self.options.is_multiline { lines } else { unterminated };
        let mut matches = Matches::new(self.regex, text, self.budget);
        let mut copied = 0;
        found.spans.clear();
        found.replaced.clear();
        while let Some(mut span) = matches.next(&mut found.captures)?.filter(|span| span.start <= unterminated.len()) {
            if let Some(template) = replacement {
                self.append(&text[copied..span.start.max(copied)], &mut found.replaced)?;
                (copied, span.start) = (span.end, found.replaced.len());
                self.expand(template, text, found)?;
                span.end = found.replaced.len();
            }
            self.budget.grow(&mut found.spans, 1)?;
            found.spans.push(span);
        }
        if replacement.is_some() { self.append(&lines[copied..], &mut found.replaced) } else { Ok(()) }
    }

    fn append(&self, text: &[u8], into: &mut Vec<u8>) -> Result<()> {
        self.budget.grow(into, text.len())?;
        into.extend_from_slice(text);
        Ok(())
    }

    fn expand(&self, mut template: &[u8], text: &[u8], found: &mut Found) -> Result<()> {
        while let Some((literal, rest)) = template.split_once_str("$") {
            self.append(literal, &mut found.replaced)?;
            let Some((name, rest)) = group_name(rest) else {
                self.append(b"$", &mut found.replaced)?;
                template = rest.strip_prefix(b"$").unwrap_or(rest);
                continue;
            };
            let group = name.to_str_lossy().parse().ok().or_else(|| self.regex.group_named(name));
            let span = group.and_then(|group| found.captures.get(group));
            self.append(&text[span.unwrap_or_default()], &mut found.replaced)?;
            template = rest;
        }
        self.append(template, &mut found.replaced)
    }
}

/// The `name` or `{name}` that follows a `$`, and the text after it.
fn group_name(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let braced = text.strip_prefix(b"{");
    let text = braced.unwrap_or(text);
    let (name, rest) =
        text.split_at(text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count());
    let rest = if braced.is_some() { rest.strip_prefix(b"}")? } else { rest };
    (!name.is_empty()).then_some((name, rest))
}
