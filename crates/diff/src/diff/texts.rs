//! Comparing the contents of two files.

use std::io::SeekFrom;

use bstr::ByteSlice;
use tenantbox_command::fs::{FileKind, Timestamp};
use tenantbox_command::{Budget, Bytes, OpenOptions, Reader, Result, Status, Stream};
use tenantbox_format::time;

use super::options::Style;
use super::report::{Edit, Report};
use super::{DIFFERENT, Differ, SAME, Side, TROUBLE};
use crate::engine::{self, Change};
use crate::quoting::quote;

/// A file is binary if it has a NUL this near its start.
const BINARY_PROBE_BYTES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Same,
    Different,
    DifferentBinaries,
}

impl Differ<'_, '_> {
    pub(super) fn compare_files(&mut self, sides: &[Side; 2]) -> Result<Status> {
        let options = self.options;
        let first = self.open(&sides[0]);
        let is_one_input = sides[0].path == sides[1].path;
        let second = if is_one_input { Some(self.nothing()) } else { self.open(&sides[1]) };
        let (Some(first), Some(second)) = (first, second) else { return Ok(TROUBLE) };
        let mut readers = [first, second];
        let verdict = match self.judge_unread(sides, &mut readers)? {
            Some(verdict) => verdict,
            None => {
                let first = self.read(&sides[0], &mut readers[0])?;
                let second = if is_one_input { first.clone() } else { self.read(&sides[1], &mut readers[1])? };
                let (Some(first), Some(second)) = (first, second) else { return Ok(TROUBLE) };
                self.judge(sides, [first, second])?
            }
        };
        let [first, second] = [0, 1].map(|side| self.shown_name(sides, side));
        match verdict {
            Verdict::Same if options.reports_identical => {
                self.say(&[b"Files ", &first, b" and ", &second, b" are identical"], SAME)
            }
            Verdict::Same => Ok(SAME),
            _ if options.is_brief => self.say(&[b"Files ", &first, b" and ", &second, b" differ"], DIFFERENT),
            Verdict::DifferentBinaries => {
                self.say(&[b"Binary files ", &first, b" and ", &second, b" differ"], DIFFERENT)
            }
            Verdict::Different => Ok(DIFFERENT),
        }
    }

    fn nothing(&self) -> Reader {
        Reader::new(Stream::null(), self.context.budget)
    }

    /// Reports a file that cannot be opened, and then gives `None`.
    fn open(&mut self, side: &Side) -> Option<Reader> {
        let opened = match side.metadata {
            None => Ok(self.nothing()),
            Some(_) if self.ancestors.is_empty() => self.context.open_input(&side.path),
            Some(_) => self.context.open_reader(&side.path, OpenOptions::READ_IN_WALK),
        };
        opened.map_err(|errno| self.trouble(&side.path, errno)).ok()
    }

    /// Reports a file that cannot be read, and then gives `None`.
    fn read(&mut self, side: &Side, reader: &mut Reader) -> Result<Option<Bytes>> {
        reader.read_to_end().map(Some).or_else(|error| {
            self.trouble(&side.path, error.errno()?);
            Ok(None)
        })
    }

    fn is_binary(&self, text: &[u8]) -> bool {
        !self.options.forces_text && text[..text.len().min(BINARY_PROBE_BYTES)].find_byte(0).is_some()
    }

    /// Regular files need not be held in memory unless lines of them are to be printed.
    fn judge_unread(&self, sides: &[Side; 2], readers: &mut [Reader; 2]) -> Result<Option<Verdict>> {
        let regular = |side: &Side| side.metadata.filter(|metadata| metadata.is_file() && side.path != b"-");
        let (Some(first), Some(second)) = (regular(&sides[0]), regular(&sides[1])) else { return Ok(None) };
        if self.options.prints_common_lines() {
            return Ok(None);
        }
        if first.is_same_file(&second) {
            return Ok(Some(Verdict::Same));
        }
        let is_binary = self.is_binary(readers[0].peek()?) || self.is_binary(readers[1].peek()?);
        if first.size == second.size && have_same_bytes(readers)? {
            return Ok(Some(Verdict::Same));
        }
        if is_binary || (self.options.is_brief && self.options.is_exact()) {
            return Ok(Some(if is_binary { Verdict::DifferentBinaries } else { Verdict::Different }));
        }
        readers.iter_mut().try_for_each(|reader| reader.seek(SeekFrom::Start(0)).map(drop))?;
        Ok(None)
    }

    fn judge(&mut self, sides: &[Side; 2], texts: [Bytes; 2]) -> Result<Verdict> {
        let (options, are_same) = (self.options, texts[0] == texts[1]);
        if texts.iter().any(|text| self.is_binary(text)) {
            return Ok(if are_same { Verdict::Same } else { Verdict::DifferentBinaries });
        }
        let differs = if options.is_brief && options.is_exact() {
            !are_same
        } else {
            (!are_same || options.prints_common_lines()) && self.compare_texts(sides, texts)?
        };
        Ok(if differs { Verdict::Different } else { Verdict::Same })
    }

    /// Prints the differences, and says whether any counts.
    fn compare_texts(&mut self, sides: &[Side; 2], mut texts: [Bytes; 2]) -> Result<bool> {
        let (options, budget) = (self.options, self.context.budget);
        for text in texts.iter_mut().filter(|_| options.strips_carriage_returns) {
            budget.reserve(text.len())?;
            *text = text.replace("\r\n", "\n").into();
        }
        let (old, new) = (engine::split_lines(&texts[0], budget)?, engine::split_lines(&texts[1], budget)?);
        reserve_to_normalize(options.equality.growth(), [&old, &new], budget)?;
        let changes = engine::compare([&old, &new], |line| options.equality.normalize(line), options.effort, budget)?;
        let weigh = |Change { old: deleted, new: inserted }| {
            let counts = self.any_line_counts(old[deleted.clone()].iter().chain(&new[inserted.clone()]))?;
            Ok(Edit { lines: [deleted, inserted], counts })
        };
        let edits: Vec<_> = changes.into_iter().map(weigh).collect::<Result<_>>()?;
        let differs = edits.iter().any(|edit| edit.counts);
        if !options.is_brief && (differs || options.prints_common_lines()) {
            let titles = [0, 1].map(|side| self.title(sides, side));
            if !self.ancestors.is_empty() {
                let [first, second] = [0, 1].map(|side| quote(&self.shown_name(sides, side)));
                self.say(&[b"diff", options.as_typed.as_bytes(), b" ", &first, b" ", &second], SAME)?;
            }
            let is_utf8 = self.context.env.is_utf8();
            Report { out: &mut self.context.stdout, options, lines: [&old, &new], is_utf8, budget }
                .print(&edits, &titles)?;
        }
        Ok(differs)
    }

    fn any_line_counts<'t>(&self, lines: impl Iterator<Item = &'t &'t [u8]>) -> Result<bool> {
        let options = self.options;
        for line in lines {
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            let is_blank = options.ignores_blank_lines && options.equality.normalize(line).is_empty();
            let ignored_lines = options.ignored_lines.as_ref();
            if !is_blank && !ignored_lines.map_or(Ok(false), |regex| regex.is_match(line, self.context.budget))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn shown_name(&self, sides: &[Side; 2], side: usize) -> Vec<u8> {
        self.options.labels.get(side).copied().unwrap_or(&sides[side].path).to_vec()
    }

    /// A file's name and time, for the header of a unified or context diff.
    fn title(&self, sides: &[Side; 2], side: usize) -> Vec<u8> {
        if let Some(label) = self.options.labels.get(side) {
            return label.to_vec();
        }
        let modified = match sides[side].metadata {
            Some(metadata) if metadata.kind == FileKind::Fifo => Timestamp::now(),
            metadata => metadata.map(|metadata| metadata.modified).unwrap_or_default(),
        };
        let is_traditional = self.options.style == Style::Context && !self.context.env.is_utf8();
        let format: &[u8] = if is_traditional { b"\t%a %b %e %T %Y" } else { b"\t%Y-%m-%d %H:%M:%S.%N %z" };
        let time = time::at_nanoseconds(modified.0, &time::zone(self.context.env.get("TZ")));
        [quote(&sides[side].path), time::strftime(format, &time)].concat()
    }
}

fn have_same_bytes([first, second]: &mut [Reader; 2]) -> Result<bool> {
    loop {
        let (left, right) = (first.peek()?, second.peek()?);
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left.is_empty() && right.is_empty());
        }
        first.advance(length);
        second.advance(length);
    }
}

/// One line is normalized without a look at the budget.
fn reserve_to_normalize(growth: usize, sides: [&[&[u8]]; 2], budget: &Budget) -> Result<()> {
    let longest = sides.into_iter().flatten().map(|line| line.len()).max();
    Ok(budget.reserve(longest.unwrap_or(0).saturating_mul(growth))?)
}
