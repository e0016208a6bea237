//! Comparing the contents of two files.

use bstr::ByteSlice;
use tenantbox_command::fs::{FileKind, Timestamp};
use tenantbox_command::{Bytes, OpenOptions, Result, Status};
use tenantbox_format::time;

use super::options::Style;
use super::report::{Edit, Report};
use super::{DIFFERENT, Differ, SAME, Side, TROUBLE};
use crate::engine::{self, Change};
use crate::quoting::quote;

/// A file is binary if it has a NUL this near its start.
const BINARY_PROBE_BYTES: usize = 4096;

impl Differ<'_, '_> {
    pub(super) fn compare_files(&mut self, sides: &[Side; 2]) -> Result<Status> {
        let options = self.options;
        let first = self.read(&sides[0])?;
        let second = if sides[0].path == sides[1].path { first.clone() } else { self.read(&sides[1])? };
        let (Some(first), Some(second)) = (first, second) else { return Ok(TROUBLE) };
        let is_binary = |text: &Bytes| !options.forces_text && text[..text.len().min(BINARY_PROBE_BYTES)].contains(&0);
        let is_binary = is_binary(&first) || is_binary(&second);
        let differs = if is_binary || (options.is_brief && options.is_exact()) {
            first != second
        } else {
            (first != second || options.prints_common_lines()) && self.compare_texts(sides, [first, second])?
        };
        let [first, second] = [0, 1].map(|side| self.shown_name(sides, side));
        match differs {
            true if options.is_brief => self.say(&[b"Files ", &first, b" and ", &second, b" differ"], DIFFERENT),
            true if is_binary => self.say(&[b"Binary files ", &first, b" and ", &second, b" differ"], DIFFERENT),
            true => Ok(DIFFERENT),
            false if options.reports_identical => {
                self.say(&[b"Files ", &first, b" and ", &second, b" are identical"], SAME)
            }
            false => Ok(SAME),
        }
    }

    /// Reports a file that cannot be read, and then gives `None`.
    fn read(&mut self, side: &Side) -> Result<Option<Bytes>> {
        let content = match side.metadata {
            None => Ok(Bytes::new()),
            Some(_) if self.ancestors.is_empty() => self.context.read_input(&side.path),
            Some(_) => {
                let opened = self.context.open_reader(&side.path, OpenOptions::READ_IN_WALK);
                opened.map_err(Into::into).and_then(|mut reader| reader.read_to_end())
            }
        };
        content.map(Some).or_else(|error| {
            self.trouble(&side.path, error.errno()?);
            Ok(None)
        })
    }

    /// Prints the differences, and says whether any counts.
    fn compare_texts(&mut self, sides: &[Side; 2], mut texts: [Bytes; 2]) -> Result<bool> {
        let (options, budget) = (self.options, self.context.budget);
        for text in texts.iter_mut().filter(|_| options.strips_carriage_returns) {
            budget.reserve(text.len())?;
            *text = text.replace("\r\n", "\n").into();
        }
        let (old, new) = (engine::split_lines(&texts[0], budget)?, engine::split_lines(&texts[1], budget)?);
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
