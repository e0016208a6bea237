//! Prints lines in ripgrep's standard format.

use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_command::{Result, Writer};

use super::matcher::Matcher;
use super::options::Layout;
use crate::select::Line;

const NAME_COLOR: &str = "\x1b[35m";
const LINE_NUMBER_COLOR: &str = "\x1b[32m";
const MATCH_COLOR: &str = "\x1b[1m\x1b[31m";
const NO_COLOR: &str = "";
const RESET: &[u8] = b"\x1b[0m";

/// Prints what is found in one file.
pub(super) struct Printer<'a> {
    pub(super) output: &'a mut Writer,
    pub(super) matcher: Matcher<'a>,
    pub(super) layout: &'a Layout<'a>,
    pub(super) name: Option<&'a [u8]>,
    pub(super) follows_other_file: bool,
    pub(super) bytes_printed: u64,
}

/// A part of some text that gets a line of output.
struct Row {
    range: Range<usize>,
    line_number: u64,
    /// From 0.
    column: Option<usize>,
}

impl Printer<'_> {
    pub(super) fn write(&mut self, text: &[u8]) -> Result<()> {
        self.bytes_printed += text.len() as u64;
        self.output.write(text)
    }

    fn paint(&mut self, text: &[u8], color: &str) -> Result<()> {
        if !self.layout.is_colored {
            return self.write(text);
        }
        [RESET, color.as_bytes(), text, RESET].into_iter().try_for_each(|part| self.write(part))
    }

    pub(super) fn name_then(&mut self, name: &[u8], separator: &[u8]) -> Result<()> {
        self.paint(name, NAME_COLOR)?;
        self.write(if self.layout.null_after_name { b"\0" } else { separator })
    }

    /// Says something of the file as a whole.
    pub(super) fn remark(&mut self, remark: &str) -> Result<()> {
        if let Some(name) = self.name {
            self.paint(name, NAME_COLOR)?;
            self.write(b": ")?;
        }
        self.write(format!("{remark}\n").as_bytes())
    }

    /// `text` is that of `line`, after any replacement, and `spans` are the matches in it.
    pub(super) fn line(&mut self, line: &Line, text: &[u8], spans: &[Range<usize>]) -> Result<()> {
        if line.starts_group {
            self.start_group()?;
        }
        let terminator = self.matcher.options.selection.terminator;
        let Layout { only_matching, is_line_per_match, .. } = *self.layout;
        if spans.is_empty() || !(only_matching || is_line_per_match) {
            let column = spans.first().filter(|_| line.is_selected).map(|span| span.start);
            return self.rows(line, text, spans, Row { range: 0..text.len(), line_number: line.number, column });
        }
        let (mut line_start, mut line_number, mut counted) = (0, line.number, 0);
        for (index, span) in spans.iter().enumerate() {
            for end in memchr::memchr_iter(terminator, text.get(counted..span.start).unwrap_or_default()) {
                (line_start, line_number) = (counted + end + 1, line_number + 1);
            }
            counted = counted.max(span.start);
            let line_end = || text[counted..].find_byte(terminator).map_or(text.len(), |end| counted + end + 1);
            let range = if only_matching { span.clone() } else { line_start..line_end() };
            let column = Some(counted - line_start);
            self.rows(line, text, &spans[index..=index], Row { range, line_number, column })?;
        }
        Ok(())
    }

    fn start_group(&mut self) -> Result<()> {
        let (layout, is_first) = (self.layout, self.bytes_printed == 0);
        let separator = if is_first && layout.has_headings { Some(&[][..]) } else { layout.group_separator.as_deref() };
        if let Some(separator) = separator.filter(|_| !is_first || self.follows_other_file) {
            self.write(separator)?;
            self.write(b"\n")?;
        }
        match self.name {
            Some(name) if is_first && layout.has_headings => self.name_then(name, b"\n"),
            _ => Ok(()),
        }
    }

    /// Prints each line in the range of `row`.
    fn rows(&mut self, line: &Line, text: &[u8], mut spans: &[Range<usize>], mut row: Row) -> Result<()> {
        let (terminator, end) = (self.matcher.options.selection.terminator, row.range.end);
        loop {
            self.matcher.budget.poll()?;
            let start = row.range.start;
            row.range.end = text[start..end].find_byte(terminator).map_or(end, |length| start + length);
            spans = &spans[spans.partition_point(|span| span.end < start)..];
            self.prefix(line, &row)?;
            self.content(
                line,
                text,
                row.range.clone(),
                &spans[..spans.partition_point(|span| span.start <= row.range.end)],
            )?;
            self.write(&[terminator])?;
            if row.range.end + 1 >= end {
                return if self.layout.is_line_buffered { self.output.flush() } else { Ok(()) };
            }
            (row.range.start, row.line_number) = (row.range.end + 1, row.line_number + 1);
        }
    }

    fn prefix(&mut self, line: &Line, row: &Row) -> Result<()> {
        let layout = self.layout;
        let separator = if line.is_selected { &layout.match_separator } else { &layout.context_separator };
        if let Some(name) = self.name.filter(|_| !layout.has_headings) {
            self.name_then(name, separator)?;
        }
        let fields = [
            (self.matcher.options.selection.counts_lines.then_some(row.line_number), LINE_NUMBER_COLOR),
            (row.column.filter(|_| layout.shows_columns).map(|column| column as u64 + 1), NO_COLOR),
            (layout.shows_offsets.then_some(line.offset + row.range.start as u64), NO_COLOR),
        ];
        for (number, color) in fields {
            if let Some(number) = number {
                self.paint(itoa::Buffer::new().format(number).as_bytes(), color)?;
                self.write(separator)?;
            }
        }
        Ok(())
    }

    fn content(&mut self, line: &Line, text: &[u8], mut range: Range<usize>, spans: &[Range<usize>]) -> Result<()> {
        if self.layout.trims {
            range.start = range.end - text[range.clone()].trim_ascii_start().len();
        }
        let length = range.len() + usize::from(!self.layout.only_matching && range.end < text.len());
        let Some(most) = self.layout.most_columns.filter(|&most| length > most) else {
            return self.marked(text, range, spans);
        };
        let remark = if self.layout.previews_long_lines {
            let cut = text[range.clone()].char_indices().nth(most).map_or(range.end, |(at, ..)| range.start + at);
            self.marked(text, range.start..cut, spans)?;
            match spans.iter().filter(|span| span.start >= cut).count() {
                _ if spans.is_empty() => " [... omitted end of long line]".into(),
                1 => " [... 1 more match]".into(),
                count => format!(" [... {count} more matches]"),
            }
        } else if spans.is_empty() || self.layout.only_matching {
            format!("[Omitted long {} line]", if line.is_selected { "matching" } else { "context" })
        } else {
            format!("[Omitted long line with {} matches]", spans.len())
        };
        self.write(remark.as_bytes())
    }

    fn marked(&mut self, text: &[u8], mut range: Range<usize>, spans: &[Range<usize>]) -> Result<()> {
        for span in if self.layout.is_colored { spans } else { &[] } {
            let visible = span.start.max(range.start)..span.end.min(range.end);
            if !visible.is_empty() {
                self.write(&text[range.start..visible.start])?;
                range.start = visible.end;
                self.paint(&text[visible], MATCH_COLOR)?;
            }
        }
        self.write(&text[range])
    }
}
