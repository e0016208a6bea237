//! One change to one place in a file, whichever format it came in.

use std::ops::Range;

use crate::ranges::{context_heading, unified_heading};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Context,
    Removed,
    Added,
}

#[derive(Clone, Copy)]
pub struct Line<'p> {
    pub kind: Kind,
    /// Without its newline.
    pub text: &'p [u8],
    pub has_newline: bool,
}

#[derive(Clone, Default)]
pub struct Hunk<'p> {
    /// How many lines come before it, in the old file and in the new.
    pub starts: [usize; 2],
    pub lines: Vec<Line<'p>>,
    /// What followed the line numbers, such as the name of a function.
    pub caption: &'p [u8],
}

impl<'p> Hunk<'p> {
    pub fn reverse(&mut self) {
        self.starts.reverse();
        for line in &mut self.lines {
            line.kind = match line.kind {
                Kind::Context => Kind::Context,
                Kind::Removed => Kind::Added,
                Kind::Added => Kind::Removed,
            };
        }
    }

    /// The lines that the old file should have.
    pub fn expected(&self) -> impl Iterator<Item = &Line<'p>> {
        self.lines.iter().filter(|line| line.kind != Kind::Added)
    }

    /// How many lines it covers in the old file and in the new.
    pub fn lengths(&self) -> [usize; 2] {
        [Kind::Added, Kind::Removed].map(|absent| self.lines.iter().filter(|line| line.kind != absent).count())
    }

    /// How many lines of context it starts with, and ends with.
    pub fn margins(&self) -> [usize; 2] {
        let is_context = |line: &&Line| line.kind == Kind::Context;
        [self.lines.iter().take_while(is_context).count(), self.lines.iter().rev().take_while(is_context).count()]
    }

    fn ranges(&self, shift: isize) -> [Range<usize>; 2] {
        let (starts, lengths) = (self.starts.map(|start| start.saturating_add_signed(shift)), self.lengths());
        [0, 1].map(|side| starts[side]..starts[side] + lengths[side])
    }

    /// Runs of context, and runs of changed lines between them.
    fn runs(&self) -> impl Iterator<Item = &[Line<'p>]> {
        self.lines.chunk_by(|left, right| (left.kind == Kind::Context) == (right.kind == Kind::Context))
    }

    /// `shift` is how far earlier hunks have moved the lines.
    pub fn write_unified(&self, out: &mut Vec<u8>, shift: isize) {
        out.extend([unified_heading(&self.ranges(shift)).as_bytes(), self.caption, b"\n"].concat());
        for run in self.runs() {
            for (kind, mark) in [(Kind::Context, b" "), (Kind::Removed, b"-"), (Kind::Added, b"+")] {
                run.iter().filter(|line| line.kind == kind).for_each(|line| line.write(out, mark));
            }
        }
    }

    pub fn write_context(&self, out: &mut Vec<u8>, shift: isize) {
        out.extend([b"***************", self.caption, b"\n"].concat());
        for (range, own) in self.ranges(shift).iter().zip([Kind::Removed, Kind::Added]) {
            out.extend(context_heading(range, own == Kind::Removed).bytes().chain(*b"\n"));
            for run in self.runs() {
                let mark = match own {
                    _ if run[0].kind == Kind::Context => b"  ",
                    _ if run.iter().any(|line| line.kind != own) => b"! ",
                    Kind::Removed => b"- ",
                    _ => b"+ ",
                };
                run.iter()
                    .filter(|line| [own, Kind::Context].contains(&line.kind))
                    .for_each(|line| line.write(out, mark));
            }
        }
    }
}

impl Line<'_> {
    pub fn write(&self, out: &mut Vec<u8>, mark: &[u8]) {
        out.extend_from_slice(mark);
        out.extend_from_slice(self.text);
        out.extend(self.has_newline.then_some(b'\n'));
    }
}
