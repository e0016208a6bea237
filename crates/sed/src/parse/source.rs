//! The text of a script, and the errors that point into it.

use bstr::ByteSlice;
use tenantbox_command::{Budget, Context, Error, Stop};

use crate::BAD_USAGE;

/// All the pieces that `-e` and `-f` gave, with a newline between each two.
#[derive(Default)]
pub(crate) struct Source<'a> {
    pub(super) text: Vec<u8>,
    pieces: Vec<Piece<'a>>,
}

struct Piece<'a> {
    start: usize,
    end: usize,
    file: Option<&'a [u8]>,
}

impl<'a> Source<'a> {
    pub(crate) fn add(&mut self, text: &[u8], file: Option<&'a [u8]>, budget: &Budget) -> Result<(), Stop> {
        budget.grow(&mut self.text, text.len() + 1)?;
        if !self.pieces.is_empty() {
            self.text.push(b'\n');
        }
        let start = self.text.len();
        self.text.extend_from_slice(text);
        self.pieces.push(Piece { start, end: self.text.len(), file });
        Ok(())
    }

    pub(crate) fn asks_for_quiet(&self) -> bool {
        matches!(self.text[..], [b'#', b'n'] | [b'#', b'n', b'\n', ..])
    }

    pub(super) fn ends_a_piece(&self, position: usize) -> bool {
        self.pieces.binary_search_by_key(&position, |piece| piece.end).is_ok()
    }

    /// Where the byte before `position` is. An expression's column is 0 once the whole of it has been read.
    pub(super) fn location(&self, position: usize, is_after_parsing: bool) -> String {
        let so_far = &self.pieces[..self.pieces.partition_point(|piece| piece.start < position).max(1)];
        let Some(piece) = so_far.last() else { return String::new() };
        let read = &self.text[piece.start..position.min(piece.end)];
        match piece.file {
            Some(file) => format!("file {} line {}", file.as_bstr(), 1 + read.find_iter("\n").count()),
            None => {
                let number = so_far.iter().filter(|piece| piece.file.is_none()).count();
                format!("-e expression #{number}, char {}", if is_after_parsing { 0 } else { read.len() })
            }
        }
    }
}

pub(crate) enum ParseError {
    /// A message about the byte before a position.
    At(usize, String),
    UnmatchedBrace(usize),
    Other(Error),
}

impl ParseError {
    /// What to end the command with.
    pub(crate) fn report(self, source: &Source, context: &mut Context) -> Error {
        let (location, message) = match self {
            Self::At(position, message) => (source.location(position, false), message),
            Self::UnmatchedBrace(position) => (source.location(position, true), "unmatched `{'".into()),
            Self::Other(error) => return error,
        };
        context.warn(format_args!("{location}: {message}"));
        Error::Exit(BAD_USAGE)
    }
}

impl From<Stop> for ParseError {
    fn from(stop: Stop) -> Self {
        Self::Other(stop.into())
    }
}
