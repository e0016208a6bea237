//! The marks that cut a machine's output into sections.
//!
//! A mark is a control character, a name that is new for each link, some words and a newline. A script can forge one,
//! so marks keep order, and are no ground for trust.

use bstr::ByteSlice;
use bytes::{Bytes, BytesMut};

/// Prints a mark, given `nonce`.
pub const MARK_FUNCTION: &str = r#"mark() { printf '\036%s %s\n' "$nonce" "$*"; }"#;

const LONGEST_MARK: usize = 200;

pub struct Mark(String);

impl Mark {
    pub fn name(&self) -> &str {
        self.word(0)
    }

    /// Empty if there is none.
    pub fn word(&self, index: usize) -> &str {
        self.0.split_whitespace().nth(index).unwrap_or_default()
    }
}

pub enum Piece {
    Data(Bytes),
    Mark(Mark),
}

pub struct Scanner {
    opening: Vec<u8>,
    pub buffer: BytesMut,
    /// How many it has given.
    pub marks: usize,
}

impl Scanner {
    pub fn new(nonce: &str) -> Self {
        Self { opening: format!("\x1e{nonce} ").into(), buffer: BytesMut::new(), marks: 0 }
    }

    /// Holds back only what may be the start of a mark.
    pub fn take(&mut self) -> Option<Piece> {
        let Self { opening, buffer, .. } = self;
        let may_open = |at: &usize| opening.starts_with(&buffer[*at..]);
        let tail = buffer.len().saturating_sub(opening.len())..buffer.len();
        let data = buffer.find(&*opening).or_else(|| tail.into_iter().find(may_open)).unwrap_or(buffer.len());
        if data > 0 {
            return Some(Piece::Data(buffer.split_to(data).freeze()));
        }
        let end = buffer.find_byte(b'\n').or((buffer.len() > LONGEST_MARK).then_some(LONGEST_MARK))?;
        let line = buffer.split_to(end + 1);
        self.marks += 1;
        Some(Piece::Mark(Mark(line[opening.len()..].to_str_lossy().into_owned())))
    }
}
