//! The formats that list changes: normal, ed, RCS, unified and context.

use std::ops::Range;

use tenantbox_command::Result;

use super::options::Style;
use super::report::{BOLD, CYAN, Edit, NEW, OLD, Report, SIDE_COLORS};
use crate::ranges::{context_heading, first_and_last, unified_heading};

const LONGEST_FUNCTION_LINE: usize = 40;

fn command_letter(edit: &Edit) -> char {
    match edit.lines.each_ref().map(Range::is_empty) {
        [true, _] => 'a',
        [_, true] => 'd',
        _ => 'c',
    }
}

impl<'r> Report<'r> {
    pub fn print_normal(&mut self, edit: &Edit) -> Result<()> {
        let ([old, new], letter) = (edit.lines.clone(), command_letter(edit));
        self.heading(CYAN, format!("{}{letter}{}", first_and_last(&old), first_and_last(&new)).as_bytes())?;
        self.marked_lines(OLD, old, b'<', Some(SIDE_COLORS[OLD]))?;
        if letter == 'c' {
            self.out.write(b"---\n")?;
        }
        self.marked_lines(NEW, new, b'>', Some(SIDE_COLORS[NEW]))
    }

    pub fn print_ed(&mut self, edit: &Edit) -> Result<()> {
        writeln!(self.out, "{}{}", first_and_last(&edit.lines[OLD]), command_letter(edit))?;
        let mut is_inserting = !edit.lines[NEW].is_empty();
        for line in &self.lines[NEW][edit.lines[NEW].clone()] {
            if !is_inserting {
                self.out.write(b"a\n")?;
            }
            let text = line.strip_suffix(b"\n").unwrap_or(line);
            // A lone dot would end the insertion, so it goes in doubled and is then mended.
            is_inserting = text != b".";
            self.text(if is_inserting { text } else { b"..\n.\ns/.//" })?;
            self.out.write_byte(b'\n')?;
        }
        self.out.write(if is_inserting { b".\n" } else { b"" })
    }

    pub fn print_rcs(&mut self, edit: &Edit) -> Result<()> {
        let [old, new] = edit.lines.clone();
        if !old.is_empty() {
            writeln!(self.out, "d{} {}", old.start + 1, old.len())?;
        }
        if !new.is_empty() {
            writeln!(self.out, "a{} {}", old.end, new.len())?;
        }
        self.lines[NEW][new].iter().try_for_each(|line| self.text(line))
    }

    pub fn print_hunks(&mut self, edits: &[Edit], titles: &[Vec<u8>; 2]) -> Result<()> {
        let (is_unified, margin) = (self.options.style == Style::Unified, self.options.context_lines);
        for (mark, title) in if is_unified { [b"--- ", b"+++ "] } else { [b"*** ", b"--- "] }.into_iter().zip(titles) {
            self.heading(BOLD, &[&mark[..], title].concat())?;
        }
        let shares_hunk = |earlier: &Edit, later: &Edit| {
            later.lines[OLD].start - earlier.lines[OLD].end < if later.counts { 2 * margin + 1 } else { margin }
        };
        let (mut searched, mut function) = (0, None);
        for hunk in edits.chunk_by(shares_hunk).filter(|hunk| hunk.iter().any(|edit| edit.counts)) {
            let ranges = [OLD, NEW].map(|side| {
                let (start, end) = (hunk[0].lines[side].start, hunk[hunk.len() - 1].lines[side].end);
                start.saturating_sub(margin)..self.lines[side].len().min(end + margin)
            });
            function = self.last_function_line(searched..ranges[OLD].start)?.or(function);
            searched = ranges[OLD].start;
            let caption = function.map(|line| [b" ", line].concat()).unwrap_or_default();
            if is_unified {
                self.print_unified(hunk, &ranges, &caption)?;
            } else {
                self.out.write_line(&[&b"***************"[..], &caption].concat())?;
                [OLD, NEW].into_iter().try_for_each(|side| self.print_context_side(hunk, side, &ranges[side]))?;
            }
        }
        Ok(())
    }

    fn last_function_line(&self, range: Range<usize>) -> Result<Option<&'r [u8]>> {
        let Some(regex) = &self.options.function_lines else { return Ok(None) };
        for line in self.lines[OLD][range].iter().rev() {
            if regex.is_match(line.strip_suffix(b"\n").unwrap_or(line), self.budget)? {
                let line = line.trim_ascii_start();
                return Ok(Some(line[..line.len().min(LONGEST_FUNCTION_LINE)].trim_ascii_end()));
            }
        }
        Ok(None)
    }

    fn print_unified(&mut self, hunk: &[Edit], ranges: &[Range<usize>; 2], caption: &[u8]) -> Result<()> {
        self.in_color(Some(CYAN), |this| this.out.write(unified_heading(ranges).as_bytes()))?;
        self.out.write_line(caption)?;
        let mut next = ranges[OLD].start;
        for Edit { lines: [old, new], .. } in hunk {
            self.marked_lines(OLD, next..old.start, b' ', None)?;
            self.marked_lines(OLD, old.clone(), b'-', Some(SIDE_COLORS[OLD]))?;
            self.marked_lines(NEW, new.clone(), b'+', Some(SIDE_COLORS[NEW]))?;
            next = old.end;
        }
        self.marked_lines(OLD, next..ranges[OLD].end, b' ', None)
    }

    fn print_context_side(&mut self, hunk: &[Edit], side: usize, range: &Range<usize>) -> Result<()> {
        self.heading(CYAN, context_heading(range, side == OLD).as_bytes())?;
        if hunk.iter().all(|edit| edit.lines[side].is_empty()) {
            return Ok(());
        }
        let (mut next, color) = (range.start, Some(SIDE_COLORS[side]));
        for edit in hunk {
            let mark = if command_letter(edit) == 'c' { b'!' } else { b"-+"[side] };
            self.marked_lines(side, next..edit.lines[side].start, b' ', color)?;
            self.marked_lines(side, edit.lines[side].clone(), mark, color)?;
            next = edit.lines[side].end;
        }
        self.marked_lines(side, next..range.end, b' ', color)
    }
}
