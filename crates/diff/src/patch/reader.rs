//! Reading hunks, in the unified, context and normal formats.

use bstr::ByteSlice;
use tenantbox_command::{Budget, Error, Result};

use super::fatal;
use super::hunk::{Hunk, Kind, Line};

/// Editors and mailers drop blank lines at the end, so a hunk may come up this many short.
const MOST_LOST_BLANK_LINES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Unified,
    Context,
    Normal,
}

/// The number of the first line, and how many lines there are, in the old file and in the new.
type Extents = [(usize, usize); 2];

pub struct PatchReader<'p> {
    pub lines: &'p [&'p [u8]],
    pub position: usize,
    /// How many columns the whole patch is indented by.
    pub indent: usize,
    pub strips_carriage_returns: bool,
    /// `--binary`
    pub keeps_carriage_returns: bool,
    pub budget: &'p Budget,
}

/// How far a line is indented, and the rest of it.
pub fn indent_of(line: &[u8]) -> (usize, &[u8]) {
    remove_indent(line, usize::MAX)
}

fn remove_indent(mut line: &[u8], most: usize) -> (usize, &[u8]) {
    let mut column = 0;
    while let [blank @ (b' ' | b'\t'), rest @ ..] = line
        && column < most
    {
        (column, line) = (if *blank == b'\t' { column / 8 * 8 + 8 } else { column + 1 }, rest);
    }
    (column, line)
}

/// Reads `first` or `first,second`.
fn number_pair(text: &[u8]) -> Option<(usize, Option<usize>)> {
    let number = |digits: &[u8]| digits.to_str().ok()?.parse::<u32>().ok().map(|number| number as usize);
    match text.split_once_str(",") {
        Some((first, second)) => Some((number(first)?, Some(number(second)?))),
        None => Some((number(text)?, None)),
    }
}

/// Reads a line such as `3,4c3`.
pub fn normal_command(line: &[u8]) -> Option<Extents> {
    let line = line.trim_ascii_end();
    let at = line.find_byteset("acd")?;
    let side = |text, is_empty| {
        let (first, last) = number_pair(text)?;
        Some((first, if is_empty { 0 } else { last.unwrap_or(first).checked_sub(first)? + 1 }))
    };
    Some([side(&line[..at], line[at] == b'a')?, side(&line[at + 1..], line[at] == b'd')?])
}

/// An empty range is written as the line before it, and any other as its first line.
fn lines_before((first, count): (usize, usize)) -> usize {
    if count == 0 { first } else { first.saturating_sub(1) }
}

impl<'p> PatchReader<'p> {
    pub fn next_hunk(&mut self, format: Format) -> Result<Option<Hunk<'p>>> {
        let line = self.peek().unwrap_or_default();
        let hunk = match format {
            Format::Unified if line.starts_with(b"@@ -") => self.unified_hunk(line)?,
            Format::Context if line.starts_with(b"********") => self.context_hunk(line)?,
            Format::Normal if let Some(sides) = normal_command(line) => self.normal_hunk(sides)?,
            _ => return Ok(None),
        };
        if hunk.lines.iter().all(|line| line.kind == Kind::Context) { Err(self.malformed()) } else { Ok(Some(hunk)) }
    }

    /// The next line, without its indent and its line ending.
    fn peek(&self) -> Option<&'p [u8]> {
        let line = remove_indent(self.lines.get(self.position)?, self.indent).1.strip_suffix(b"\n")?;
        Some(line.strip_suffix(b"\r").filter(|_| self.strips_carriage_returns).unwrap_or(line))
    }

    fn take(&mut self) -> Result<Option<&'p [u8]>> {
        self.budget.poll()?;
        Ok(self.peek().inspect(|_| self.position += 1))
    }

    /// Makes a line of `text`, and takes any "\ No newline at end of file" after it.
    fn finish_line(&mut self, kind: Kind, text: &'p [u8]) -> Line<'p> {
        let has_newline =
            self.lines.get(self.position).is_none_or(|next| !remove_indent(next, self.indent).1.starts_with(b"\\"));
        self.position += usize::from(!has_newline);
        Line { kind, text, has_newline }
    }

    /// Blames the line that was taken last.
    fn malformed(&self) -> Error {
        self.blame("malformed patch")
    }

    fn blame(&self, fault: &str) -> Error {
        let line = remove_indent(self.lines[self.position - 1], self.indent).1;
        fatal(format_args!("{fault} at line {}: {}", self.position, line.as_bstr()))
    }

    fn unified_hunk(&mut self, heading: &'p [u8]) -> Result<Hunk<'p>> {
        self.position += 1;
        let (sides, caption) = unified_ranges(heading).ok_or_else(|| self.blame("missing line number"))?;
        let mut hunk = Hunk { starts: sides.map(lines_before), lines: Vec::new(), caption };
        let mut missing = sides.map(|(_, count)| count);
        while missing != [0, 0] {
            let taken = self.take()?;
            let (kind, text) = match taken {
                None if missing[1] > MOST_LOST_BLANK_LINES => return Err(fatal("unexpected end of file in patch")),
                None => (Kind::Context, &[][..]),
                Some([b'#', ..]) => continue,
                Some([b' ' | b'=', text @ ..] | text @ ([] | [b'\t', ..])) => (Kind::Context, text),
                Some([b'-', text @ ..]) => (Kind::Removed, text),
                Some([b'+', text @ ..]) => (Kind::Added, text),
                Some(_) => return Err(self.malformed()),
            };
            for (count, absent) in missing.iter_mut().zip([Kind::Added, Kind::Removed]) {
                *count = count.checked_sub(usize::from(kind != absent)).ok_or_else(|| match taken {
                    Some(_) => self.malformed(),
                    None => fatal(format_args!("malformed patch at line {}:  \n", self.position)),
                })?;
            }
            self.budget.grow(&mut hunk.lines, 1)?;
            hunk.lines.push(self.finish_line(kind, text));
        }
        Ok(hunk)
    }

    fn normal_hunk(&mut self, sides: Extents) -> Result<Hunk<'p>> {
        self.position += 1;
        let mut hunk = Hunk { starts: sides.map(lines_before), ..Hunk::default() };
        for ((_, count), (kind, mark)) in sides.into_iter().zip([(Kind::Removed, b'<'), (Kind::Added, b'>')]) {
            if count > 0 && !hunk.lines.is_empty() && self.take()?.is_none_or(|line| !line.starts_with(b"---")) {
                return Err(fatal(format_args!("'---' expected at line {} of patch", self.position)));
            }
            for _ in 0..count {
                let text = match self.take()? {
                    Some([first, rest @ ..]) if *first == mark => rest.get(1..).unwrap_or_default(),
                    Some(_) => {
                        return Err(fatal(format_args!(
                            "'{}' expected at line {} of patch",
                            char::from(mark),
                            self.position
                        )));
                    }
                    None => {
                        return Err(fatal(format_args!("unexpected end of file in patch at line {}", self.position)));
                    }
                };
                self.budget.grow(&mut hunk.lines, 1)?;
                hunk.lines.push(self.finish_line(kind, text));
            }
        }
        Ok(hunk)
    }

    fn context_hunk(&mut self, stars: &'p [u8]) -> Result<Hunk<'p>> {
        self.position += 1;
        let (old_first, old) = self.context_side(b"*** ", Kind::Removed)?;
        let (new_first, new) = self.context_side(b"--- ", Kind::Added)?;
        let mut hunk = Hunk { caption: stars.trim_start_with(|star| star == '*'), ..Hunk::default() };
        self.budget.grow(&mut hunk.lines, old.len() + new.len())?;
        // Both sides list the context, unless one has no change and is left out.
        let mut new = new.into_iter().peekable();
        for line in old {
            if line.kind == Kind::Context {
                hunk.lines.extend(std::iter::from_fn(|| new.next_if(|line| line.kind == Kind::Added)));
                new.next();
            }
            hunk.lines.push(line);
        }
        hunk.lines.extend(new);
        let [old_count, new_count] = hunk.lengths();
        hunk.starts = [(old_first, old_count), (new_first, new_count)].map(lines_before);
        Ok(hunk)
    }

    /// The number of the first line of one side, and its lines.
    fn context_side(&mut self, opening: &[u8], changed: Kind) -> Result<(usize, Vec<Line<'p>>)> {
        let range = self.take()?.and_then(|line| number_pair(line.strip_prefix(opening)?.fields().next()?));
        let (first, last) = range.ok_or_else(|| self.malformed())?;
        let (count, mut lines) = ((last.unwrap_or(first) + 1).saturating_sub(first.max(1)), Vec::new());
        while lines.len() < count {
            let (kind, text) = match self.peek() {
                Some([b' ', b' ' | b'\t', text @ ..]) => (Kind::Context, text),
                Some(text @ []) if !lines.is_empty() => (Kind::Context, text),
                Some([b'-' | b'+' | b'!', b' ' | b'\t', text @ ..] | [b'-' | b'+' | b'!', text @ ..])
                    if !self.is_at_heading() =>
                {
                    (changed, text)
                }
                _ if lines.is_empty() => break,
                _ => return Err(fatal(format_args!("context mangled in hunk at line {}", self.position + 1))),
            };
            self.take()?;
            self.budget.grow(&mut lines, 1)?;
            lines.push(self.finish_line(kind, text));
        }
        Ok((first, lines))
    }

    fn is_at_heading(&self) -> bool {
        self.peek().is_some_and(|line| line.starts_with(b"--- "))
    }
}

/// Also gives what follows the closing `@@`.
fn unified_ranges(heading: &[u8]) -> Option<(Extents, &[u8])> {
    let (ranges, rest) = heading.strip_prefix(b"@@ -")?.split_once_str("@")?;
    let (old, new) = ranges.split_once_str("+")?;
    let side = |text: &[u8]| number_pair(text.trim_ascii()).map(|(first, count)| (first, count.unwrap_or(1)));
    Some((
        [side(old)?, side(new)?],
        rest.strip_prefix(b"@").filter(|caption| caption.starts_with(b" ")).unwrap_or_default(),
    ))
}
