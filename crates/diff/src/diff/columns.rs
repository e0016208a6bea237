//! The side-by-side format.

use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_command::Result;
use unicode_width::UnicodeWidthChar;

use super::report::{NEW, OLD, Report, SIDE_COLORS, Stretch};

const NARROWEST_GUTTER: usize = 3;

/// The gutter marks for a row with both lines, with the left one only, and with the right one only.
type Marks = [u8; 3];

impl Report<'_> {
    pub fn print_columns(&mut self, ([old, new], edit): Stretch) -> Result<()> {
        if !self.options.hides_common_lines {
            self.print_rows([old, if self.options.has_left_column_only { 0..0 } else { new }], *b" ()")?;
        }
        edit.map_or(Ok(()), |edit| self.print_rows(edit.lines.clone(), *b"|<>"))
    }

    fn print_rows(&mut self, [old, new]: [Range<usize>; 2], [both, left_only, right_only]: Marks) -> Result<()> {
        let (old, new) = (&self.lines[OLD][old], &self.lines[NEW][new]);
        for row in 0..old.len().max(new.len()) {
            let (left, right) = (old.get(row).copied(), new.get(row).copied());
            let mark = match [left, right].map(|line| line.map(|line| line.ends_with(b"\n"))) {
                [_, None] => left_only,
                [None, _] => right_only,
                [Some(true), Some(false)] if both == b'|' => b'/',
                [Some(false), Some(true)] if both == b'|' => b'\\',
                _ => both,
            };
            let color = b"<>".find_byte(mark).map(|side| SIDE_COLORS[side]);
            self.in_color(color, |this| this.print_row(left.unwrap_or_default(), mark, right.unwrap_or_default()))?;
        }
        Ok(())
    }

    /// How wide each column is, and where the right one starts, which is at a tab stop.
    fn layout(&self) -> (usize, usize) {
        let (width, step) = (self.options.width, if self.options.expands_tabs { 1 } else { self.options.tab_size });
        let right_start = (width + step + NARROWEST_GUTTER) / 2 / step * step;
        let column_width = right_start.saturating_sub(NARROWEST_GUTTER).min(width.saturating_sub(right_start));
        (column_width, if column_width == 0 { width } else { right_start })
    }

    fn print_row(&mut self, left: &[u8], mark: u8, right: &[u8]) -> Result<()> {
        let (width, right_start) = self.layout();
        let mut column = self.print_cell(left, 0, width)?;
        if mark != b' ' {
            let middle = (width + right_start - 1) / 2;
            self.move_across(column, middle)?;
            self.out.write_byte(mark)?;
            column = middle + 1;
        }
        if !matches!(right, b"" | b"\n") {
            self.move_across(column, right_start)?;
            self.print_cell(right, right_start, width)?;
        }
        self.out.write(if left.ends_with(b"\n") || right.ends_with(b"\n") { b"\n" } else { b"" })
    }

    /// Prints what fits of a line, and returns how wide that is.
    fn print_cell(&mut self, line: &[u8], indent: usize, width: usize) -> Result<usize> {
        // Where the line has come to, and where the output has: they part once something did not fit.
        let (mut wanted, mut printed) = (0, 0);
        for (start, end, character) in line.strip_suffix(b"\n").unwrap_or(line).char_indices() {
            let is_whole = wanted == printed;
            let is_valid = character.len_utf8() == end - start && (self.is_utf8 || character.is_ascii());
            wanted += match character {
                '\t' => self.options.tab_size - wanted % self.options.tab_size,
                _ => character.width().filter(|_| is_valid).unwrap_or(0),
            };
            match character {
                '\r' => {
                    self.out.write_byte(b'\r')?;
                    self.move_across(0, indent)?;
                    (wanted, printed) = (0, 0);
                }
                '\t' if is_whole && self.options.expands_tabs => {
                    self.out.write_repeated(b' ', wanted.min(width) - printed)?;
                    printed = wanted.min(width);
                }
                '\t' if !is_whole || wanted >= width => {}
                _ if wanted <= width => {
                    self.out.write(&line[start..end])?;
                    printed = wanted;
                }
                _ => {}
            }
        }
        Ok(printed)
    }

    fn move_across(&mut self, mut from: usize, to: usize) -> Result<()> {
        let size = self.options.tab_size;
        if !self.options.expands_tabs && to / size > from / size {
            self.out.write_repeated(b'\t', to / size - from / size)?;
            from = to / size * size;
        }
        self.out.write_repeated(b' ', to.saturating_sub(from))
    }
}
