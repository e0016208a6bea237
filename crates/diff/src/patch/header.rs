//! Finding the next file's patch among other text, and reading what its header says.

use bstr::ByteSlice;
use tenantbox_command::Result;
use tenantbox_format::time;

use super::reader::{Format, PatchReader, indent_of, normal_command};
use crate::quoting::unquote;

/// What a patch says of the file on one side of it.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Presence {
    #[default]
    Present,
    Empty,
    Absent,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Move {
    Rename,
    Copy,
}

#[derive(Clone, Default)]
pub struct Side<'p> {
    /// With `-p` applied. `None` for `/dev/null`, and for a name with too few directories.
    pub name: Option<Vec<u8>>,
    /// What followed the name, as written.
    pub stamp: &'p [u8],
    is_dated_absent: bool,
    pub presence: Presence,
    pub mode: Option<u32>,
}

#[derive(Default)]
pub struct Header<'p> {
    /// The old file and the new.
    pub sides: [Side<'p>; 2],
    pub index_name: Option<Vec<u8>>,
    /// `None` for a git header with no hunks after it.
    pub format: Option<Format>,
    pub is_binary: bool,
    pub moves: Option<Move>,
    /// The text between the last patch and the first hunk.
    pub preamble: &'p [&'p [u8]],
    is_git: bool,
    has_git_details: bool,
}

impl<'p> PatchReader<'p> {
    /// Stops at the first hunk. Unless `has_target`, a hunk counts only after a line that names a file.
    pub fn next_header(&mut self, strip: Option<usize>, has_target: bool) -> Result<Option<Header<'p>>> {
        let (start, mut header, mut has_name) = (self.position, Header::default(), false);
        while let Some(raw) = self.lines.get(self.position) {
            self.budget.poll()?;
            let (indent, line) = indent_of(raw);
            let following = self.lines.get(self.position + 1).map_or(&[][..], |next| indent_of(next).1);
            header.format = recognize_hunk(line, following).filter(|_| has_target || has_name);
            header.is_binary = header.is_git && line.starts_with(b"GIT binary patch");
            if let Some(format) = header.format {
                self.indent = indent;
                header.note_empty_sides(format, line, following);
                break;
            }
            if header.has_git_details && line.starts_with(b"diff --git ") {
                break;
            }
            if line.starts_with(b"+++ ") || line.starts_with(b"--- ") {
                self.strips_carriage_returns = !self.keeps_carriage_returns && line.ends_with(b"\r\n");
            }
            has_name |= header.absorb(line.trim_end_with(|end| end == '\n' || end == '\r'), following, strip);
            self.position += 1;
            if header.is_binary {
                break;
            }
        }
        header.preamble = &self.lines[start..self.position];
        Ok((header.format.is_some() || header.has_git_details).then_some(header))
    }
}

fn recognize_hunk(line: &[u8], following: &[u8]) -> Option<Format> {
    if line.starts_with(b"@@ -") {
        Some(Format::Unified)
    } else if line.starts_with(b"********") && following.starts_with(b"*** ") {
        Some(Format::Context)
    } else {
        let has_text = following.starts_with(b"< ") || following.starts_with(b"> ");
        (has_text && normal_command(line).is_some()).then_some(Format::Normal)
    }
}

impl<'p> Header<'p> {
    /// Takes what a line before the hunks says, and tells whether it was one that names a file.
    fn absorb(&mut self, line: &'p [u8], following: &[u8], strip: Option<usize>) -> bool {
        let Some((word, rest)) = line.split_once_str(" ") else { return false };
        match word {
            b"***" => self.sides[0].read_name(rest, strip),
            b"+++" => self.sides[1].read_name(rest, strip),
            // It is the old file in a unified diff, and the new one in a context diff.
            b"---" => self.sides[usize::from(following.starts_with(b"********"))].read_name(rest, strip),
            b"Index:" => self.index_name = strip_directories(&split_name(rest).0, strip),
            b"diff" if let Some(names) = rest.strip_prefix(b"--git ") => {
                *self = Self { is_git: true, ..Self::default() };
                let (old, rest) = split_name(names);
                for (side, name) in self.sides.iter_mut().zip([old, split_name(rest).0]) {
                    side.name = strip_directories(&name, strip);
                }
            }
            _ => {
                self.has_git_details |= self.is_git && self.absorb_git_detail(line);
                return false;
            }
        }
        true
    }

    fn absorb_git_detail(&mut self, line: &[u8]) -> bool {
        let mode = || u32::from_str_radix(line.rsplit_str(" ").next()?.to_str().ok()?, 8).ok();
        match line.splitn_str(3, " ").take(2).collect::<Vec<_>>()[..] {
            [b"old", b"mode"] => self.sides[0].mode = mode(),
            [b"new", b"mode"] => self.sides[1].mode = mode(),
            [b"deleted", b"file"] => (self.sides[0].mode, self.sides[1].presence) = (mode(), Presence::Absent),
            [b"new", b"file"] => (self.sides[1].mode, self.sides[0].presence) = (mode(), Presence::Absent),
            [b"rename", b"from" | b"to"] => self.moves = Some(Move::Rename),
            [b"copy", b"from" | b"to"] => self.moves = Some(Move::Copy),
            [b"index", hashes] => {
                // The start of git's hash of no bytes.
                for (side, hash) in self.sides.iter_mut().zip(hashes.split_str("..")) {
                    if hash.starts_with(b"e69de29") {
                        side.presence = Presence::Empty;
                    }
                }
            }
            _ => return false,
        }
        true
    }

    /// A first hunk that starts at line 0 means an empty file, or with the right date an absent one.
    fn note_empty_sides(&mut self, format: Format, line: &[u8], following: &[u8]) {
        let is_zero = |text: &[u8], mark: &str| {
            text.split_once_str(mark).is_some_and(|(_, number)| matches!(number, [b'0', b',' | b' ', ..]))
        };
        let is_empty = match format {
            Format::Unified => [is_zero(line, " -"), is_zero(line, " +")],
            Format::Context => [is_zero(following, "*** "), self.sides[1].is_dated_absent],
            Format::Normal => [false; 2],
        };
        for (side, _) in self.sides.iter_mut().zip(is_empty).filter(|(_, is_empty)| *is_empty) {
            side.presence = if side.is_dated_absent { Presence::Absent } else { Presence::Empty };
        }
    }
}

impl<'p> Side<'p> {
    fn read_name(&mut self, text: &'p [u8], strip: Option<usize>) {
        let (name, stamp) = split_name(text);
        let is_null = name == b"/dev/null";
        self.name = if is_null { None } else { strip_directories(&name, strip) };
        (self.stamp, self.is_dated_absent) = (stamp, is_null || is_epoch(stamp));
    }
}

/// `diff -N` dates a missing file to the epoch, in whatever zone it ran in.
fn is_epoch(stamp: &[u8]) -> bool {
    const DAY: i64 = 24 * 3600;
    let parsed = || time::parse(stamp.trim_ascii(), &time::now(&time::zone(None)));
    (stamp.contains_str("1970") || stamp.contains_str("1969"))
        && parsed().is_some_and(|time| time.timestamp().as_second().abs() <= DAY)
}

/// A name ends at a tab if there is one, and so may hold spaces. Otherwise it ends at a space.
fn split_name(text: &[u8]) -> (Vec<u8>, &[u8]) {
    let text = text.trim_ascii_start();
    unquote(text).unwrap_or_else(|| {
        let (name, rest) = text.split_at(text.find_byte(b'\t').or_else(|| text.find_byte(b' ')).unwrap_or(text.len()));
        (name.trim_ascii_end().to_vec(), rest)
    })
}

/// Drops `count` leading directories, or all of them.
fn strip_directories(mut name: &[u8], count: Option<usize>) -> Option<Vec<u8>> {
    for _ in 0..count.unwrap_or(usize::MAX) {
        match name.split_once_str("/") {
            Some((_, rest)) => name = rest.trim_start_with(|character| character == '/'),
            None if count.is_some() => return None,
            None => break,
        }
    }
    (!name.is_empty()).then(|| name.to_vec())
}
