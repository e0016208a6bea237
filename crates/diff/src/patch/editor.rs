//! Finding where a hunk belongs in a file, and applying it.

use bstr::ByteSlice;
use tenantbox_command::{Budget, Result};

use super::hunk::{Hunk, Kind, Line};

/// Builds the new file from the top down, so hunks must come in order.
pub struct Editor<'t> {
    lines: &'t [&'t [u8]],
    /// How many old lines have been copied or dropped.
    consumed: usize,
    output: Vec<u8>,
    /// How far from its stated place the last hunk was found. The next is looked for as far off.
    pub offset: isize,
    /// How many lines the applied hunks have added, less those they removed.
    pub growth: isize,
    ignores_whitespace: bool,
    budget: &'t Budget,
}

impl<'t> Editor<'t> {
    pub fn new(lines: &'t [&'t [u8]], ignores_whitespace: bool, budget: &'t Budget) -> Self {
        Self { lines, consumed: 0, output: Vec::new(), offset: 0, growth: 0, ignores_whitespace, budget }
    }

    /// The line at which the hunk fits, if up to `fuzz` lines of context at each end need not match.
    pub fn locate(&mut self, hunk: &Hunk, fuzz: usize) -> Result<Option<usize>> {
        self.budget.poll()?;
        let expected: Vec<_> = hunk.expected().collect();
        let guess = hunk.starts[0].saturating_add_signed(self.offset);
        if expected.is_empty() {
            return Ok(Some(guess));
        }
        // An end with less context than the other was cut off by the edge of the file, and must be there again.
        let margins = hunk.margins();
        let [leading, trailing] = margins.map(|margin| (fuzz + margin).checked_sub(margins[0].max(margins[1])));
        let compared = leading.unwrap_or(0)..expected.len() - trailing.unwrap_or(0);
        let Some(last) = self.lines.len().checked_sub(compared.end) else { return Ok(None) };
        let (lowest, highest) = match (leading, trailing) {
            (None, _) if hunk.starts[0] == 0 => (self.consumed.saturating_sub(margins[0]), 0),
            (_, None) => (last.max(self.consumed), last),
            _ => (self.consumed.min(guess), last),
        };
        if lowest > highest {
            return Ok(None);
        }
        let nearest = guess.clamp(lowest, highest);
        let candidates =
            (0..=highest - lowest).flat_map(|distance| [Some(nearest + distance), nearest.checked_sub(distance)]);
        for start in candidates.flatten().filter(|start| (lowest..=highest).contains(start)) {
            self.budget.poll()?;
            if compared.clone().all(|index| self.is_same(self.lines[start + index], expected[index])) {
                self.offset = start as isize - hunk.starts[0] as isize;
                return Ok(Some(start));
            }
        }
        Ok(None)
    }

    fn is_same(&self, actual: &[u8], expected: &Line) -> bool {
        let text = actual.strip_suffix(b"\n").unwrap_or(actual);
        if self.ignores_whitespace {
            return squeezed(text).eq(squeezed(expected.text));
        }
        text == expected.text && expected.has_newline == (text.len() < actual.len())
    }

    /// Fails, and changes nothing, if that part of the file has been written already.
    pub fn apply(&mut self, hunk: &Hunk, start: usize) -> Result<bool> {
        if start + hunk.margins()[0] < self.consumed {
            return Ok(false);
        }
        let mut position = start;
        for line in &hunk.lines {
            match line.kind {
                // Context is copied from the file, since fuzz may have let it differ from the hunk's.
                Kind::Context => position += 1,
                Kind::Removed => {
                    self.copy_up_to(position)?;
                    position += 1;
                    (self.consumed, self.growth) = (position, self.growth - 1);
                }
                Kind::Added => {
                    self.copy_up_to(position)?;
                    self.start_line(line.text.len() + 1)?;
                    line.write(&mut self.output, b"");
                    self.growth += 1;
                }
            }
        }
        Ok(true)
    }

    /// Whether the hunk and the file differ in having CRLF, which is then the likely reason that it failed.
    pub fn has_other_line_endings(&self, hunk: &Hunk, start: usize) -> bool {
        let actual = self.lines.get(start).or(self.lines.last());
        actual
            .zip(hunk.expected().next())
            .is_some_and(|(actual, expected)| actual.ends_with(b"\r\n") != expected.text.ends_with(b"\r"))
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.copy_up_to(self.lines.len())?;
        Ok(self.output)
    }

    fn copy_up_to(&mut self, end: usize) -> Result<()> {
        for line in self.lines.iter().take(end).skip(self.consumed) {
            self.start_line(line.len())?;
            self.output.extend_from_slice(line);
        }
        self.consumed = self.consumed.max(end);
        Ok(())
    }

    /// Makes room for a line, and ends the one before it if that had no newline.
    fn start_line(&mut self, length: usize) -> Result<()> {
        self.budget.grow(&mut self.output, length + 1)?;
        if self.output.last().is_some_and(|&last| last != b'\n') {
            self.output.push(b'\n');
        }
        Ok(())
    }
}

/// The line with each run of blanks as one space, and none at the end.
fn squeezed(line: &[u8]) -> impl Iterator<Item = u8> {
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t');
    let line = line.trim_end_with(|character| character == ' ' || character == '\t');
    line.chunk_by(move |left, right| is_blank(left) && is_blank(right))
        .map(move |run| if is_blank(&run[0]) { b' ' } else { run[0] })
}
