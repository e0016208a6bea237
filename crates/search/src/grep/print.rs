use tenantbox_command::{Budget, Result, Writer};
use tenantbox_pattern::{Captures, Regex};

use super::colors::{Color, Colors};
use super::options::{BinaryFiles, Options};
use crate::matches::Matches;
use crate::select::{Line, Sink};

/// Prints what is found in one file.
pub(super) struct Printer<'a> {
    pub(super) output: &'a mut Writer,
    pub(super) options: &'a Options<'a>,
    pub(super) colors: &'a Colors<'a>,
    pub(super) regex: &'a Regex,
    pub(super) budget: &'a Budget,
    pub(super) captures: &'a mut Captures,
    /// Whether any file has had a group of lines printed.
    pub(super) has_printed_group: &'a mut bool,
    pub(super) name: Option<&'a [u8]>,
    pub(super) number_width: usize,
    pub(super) is_utf8: bool,
    /// The file has had a NUL byte, so nothing more of it is printed.
    pub(super) is_binary: bool,
    /// A selected line was left out, as binary.
    pub(super) has_withheld: bool,
}

impl Sink for Printer<'_> {
    fn line(&mut self, line: Line) -> Result<bool> {
        if self.is_binary {
            self.has_withheld |= line.is_selected;
            return Ok(!line.is_selected);
        }
        let Options { selection, group_separator, .. } = *self.options;
        if line.starts_group
            && std::mem::replace(self.has_printed_group, true)
            && let Some(separator) = group_separator
        {
            self.colors.separator.paint(separator, self.output)?;
            self.output.write_byte(b'\n')?;
        }
        let text = line.text.strip_suffix(&[selection.terminator]).unwrap_or(line.text);
        let has_matches = line.is_selected != selection.invert;
        if !self.options.only_matching {
            self.whole_line(&line, text, has_matches)?;
        } else if has_matches {
            self.each_match(&line, text)?;
        }
        if self.options.is_line_buffered {
            self.output.flush()?;
        }
        Ok(true)
    }
}

impl<'a> Printer<'a> {
    /// The whole of what `-l` prints.
    pub(super) fn name_alone(&mut self, name: &[u8]) -> Result<()> {
        self.colors.name.paint(name, self.output)?;
        self.output.write_byte(if self.options.null_after_name { 0 } else { b'\n' })
    }

    pub(super) fn count(&mut self, count: u64) -> Result<()> {
        self.name_field(b":")?;
        self.output.write_line(itoa::Buffer::new().format(count).as_bytes())
    }

    /// The colours of a line and of the matches in it.
    fn colors_of(&self, line: &Line) -> (Color<'a>, Color<'a>) {
        let colors = self.colors;
        if line.is_selected {
            (colors.selected_line, colors.selected_match)
        } else {
            (colors.context_line, colors.context_match)
        }
    }

    fn whole_line(&mut self, line: &Line, text: &[u8], has_matches: bool) -> Result<()> {
        if self.withholds(text) {
            return Ok(());
        }
        self.prefix(line, line.offset, text)?;
        let (line_color, match_color) = self.colors_of(line);
        let mut printed = 0;
        if has_matches && match_color.is_set() {
            let mut matches = Matches::new(self.regex, text, self.budget);
            while let Some(found) = matches.next(self.captures)? {
                if !found.is_empty() && found.start >= printed {
                    line_color.start(self.output)?;
                    self.output.write(&text[printed..found.start])?;
                    printed = found.end;
                    match_color.paint(&text[found], self.output)?;
                }
            }
        }
        let tail = &text[printed..];
        let (tail, carriage_return) = tail.split_at(tail.len() - usize::from(tail.ends_with(b"\r")));
        if !tail.is_empty() {
            line_color.paint(tail, self.output)?;
        }
        self.output.write(carriage_return)?;
        self.output.write_byte(self.options.selection.terminator)
    }

    fn each_match(&mut self, line: &Line, text: &[u8]) -> Result<()> {
        let mut matches = Matches::new(self.regex, text, self.budget);
        while let Some(found) = matches.next(self.captures)? {
            let matched = &text[found.clone()];
            if !matched.is_empty() && !self.withholds(matched) {
                self.prefix(line, line.offset + found.start as u64, matched)?;
                self.colors_of(line).1.paint(matched, self.output)?;
                self.output.write_byte(self.options.selection.terminator)?;
            }
        }
        Ok(())
    }

    /// Text that is not in the locale's encoding counts as binary.
    fn withholds(&mut self, text: &[u8]) -> bool {
        let is_checked = self.is_utf8 && self.options.binary_files != BinaryFiles::Text;
        let is_binary = is_checked && !text.is_ascii() && std::str::from_utf8(text).is_err();
        self.has_withheld |= is_binary;
        is_binary
    }

    fn prefix(&mut self, line: &Line, offset: u64, text: &[u8]) -> Result<()> {
        let Options { selection, shows_offsets, initial_tab, .. } = *self.options;
        let separator = if line.is_selected { b":" } else { b"-" };
        self.name_field(separator)?;
        if selection.counts_lines {
            self.number_field(line.number, self.colors.line_number, separator)?;
        }
        if shows_offsets {
            self.number_field(offset, self.colors.offset, separator)?;
        }
        if initial_tab && !text.is_empty() && (self.name.is_some() || selection.counts_lines || shows_offsets) {
            self.output.write_byte(b'\t')?;
        }
        Ok(())
    }

    fn name_field(&mut self, separator: &[u8]) -> Result<()> {
        let Some(name) = self.name else { return Ok(()) };
        self.colors.name.paint(name, self.output)?;
        if self.options.null_after_name {
            self.output.write_byte(0)
        } else {
            self.colors.separator.paint(separator, self.output)
        }
    }

    fn number_field(&mut self, number: u64, color: Color, separator: &[u8]) -> Result<()> {
        match self.number_width {
            0 => color.paint(itoa::Buffer::new().format(number).as_bytes(), self.output)?,
            width => color.paint(format!("{number:width$}").as_bytes(), self.output)?,
        }
        self.colors.separator.paint(separator, self.output)
    }
}
