//! What all the output formats share.

use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Result, Writer};

use super::options::{Options, Style};

pub const OLD: usize = 0;
pub const NEW: usize = 1;

/// The parameters of a terminal's colour codes.
pub const BOLD: &str = "1";
pub const CYAN: &str = "36";
/// Red for old lines, and green for new ones.
pub const SIDE_COLORS: [&str; 2] = ["31", "32"];

pub struct Edit {
    pub lines: [Range<usize>; 2],
    /// Otherwise `-B` or `-I` ignores it, and it shows only among the context of one that counts.
    pub counts: bool,
}

pub struct Report<'r> {
    pub out: &'r mut Writer,
    pub options: &'r Options<'r>,
    pub lines: [&'r [&'r [u8]]; 2],
    pub is_utf8: bool,
    pub budget: &'r Budget,
}

/// The lines of both files that lie between two edits, and the edit after them, if there is one.
pub type Stretch<'e> = ([Range<usize>; 2], Option<&'e Edit>);

impl Report<'_> {
    pub fn print(&mut self, edits: &[Edit], titles: &[Vec<u8>; 2]) -> Result<()> {
        let mut counted = edits.iter().filter(|edit| edit.counts);
        match self.options.style {
            Style::Normal => counted.try_for_each(|edit| self.print_normal(edit)),
            Style::Ed => counted.rev().try_for_each(|edit| self.print_ed(edit)),
            Style::Rcs => counted.try_for_each(|edit| self.print_rcs(edit)),
            Style::Unified | Style::Context => self.print_hunks(edits, titles),
            Style::SideBySide => self.stretches(counted).try_for_each(|stretch| self.print_columns(stretch)),
            Style::Merged => self.stretches(counted).try_for_each(|stretch| self.print_merged(stretch)),
        }
    }

    fn stretches<'e, I: Iterator<Item = &'e Edit>>(&self, edits: I) -> impl Iterator<Item = Stretch<'e>> + use<'e, I> {
        let (ends, mut next) = (self.lines.map(<[_]>::len), [0, 0]);
        edits.map(Some).chain([None]).map(move |edit| {
            let common = [OLD, NEW].map(|side| next[side]..edit.map_or(ends[side], |edit| edit.lines[side].start));
            next = [OLD, NEW].map(|side| edit.map_or(ends[side], |edit| edit.lines[side].end));
            (common, edit)
        })
    }

    pub fn in_color(&mut self, color: Option<&str>, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let Some(color) = color.filter(|_| self.options.has_color) else { return write(self) };
        write!(self.out, "\x1b[{color}m")?;
        write(self)?;
        self.out.write(b"\x1b[0m")
    }

    pub fn heading(&mut self, color: &str, text: &[u8]) -> Result<()> {
        self.in_color(Some(color), |this| this.out.write(text))?;
        self.out.write_byte(b'\n')
    }

    /// Prints lines of one side behind `mark`, and the note for one that lacks its newline.
    pub fn marked_lines(&mut self, side: usize, range: Range<usize>, mark: u8, color: Option<&str>) -> Result<()> {
        for line in &self.lines[side][range] {
            let text = line.strip_suffix(b"\n").unwrap_or(line);
            let prefix: &[u8] = match (mark, self.options.style) {
                (b' ', _) if text.is_empty() && self.options.trims_empty_lines => &[],
                _ if text.is_empty() && self.options.trims_empty_lines => &[mark],
                (b' ', Style::Unified) if self.options.has_initial_tab => b"\t",
                _ if self.options.has_initial_tab => &[mark, b'\t'],
                (_, Style::Unified) => &[mark],
                _ => &[mark, b' '],
            };
            self.in_color(color, |this| this.out.write(prefix).and_then(|()| this.text(text)))?;
            self.out.write(if text.len() < line.len() { b"\n" } else { b"\n\\ No newline at end of file\n" })?;
        }
        Ok(())
    }

    /// Prints text from a file, with its tabs expanded if that was asked for.
    pub fn text(&mut self, text: &[u8]) -> Result<()> {
        if !self.options.expands_tabs {
            return self.out.write(text);
        }
        let mut pieces = text.split_str("\t").peekable();
        while let Some(piece) = pieces.next() {
            self.out.write(piece)?;
            if pieces.peek().is_some() {
                let width = piece.iter().filter(|byte| matches!(byte, b' '..=b'~')).count();
                self.out.write_repeated(b' ', self.options.tab_size - width % self.options.tab_size)?;
            }
        }
        Ok(())
    }
}
