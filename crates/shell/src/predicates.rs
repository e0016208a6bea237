//! The operators that `test` and `[[` have in common.

use std::cmp::Ordering;

use tenantbox_command::fs::{FileKind, Metadata, USER_ID};

use crate::flow::Flow;
use crate::name::Name;
use crate::options::{Flag, SET_OPTIONS};
use crate::shell::Shell;
use crate::variables::Attributes;

/// The letter of an operator such as `-f`.
pub(crate) fn unary_operator(word: &[u8]) -> Option<u8> {
    match *word {
        [b'-', letter] if b"abcdefghknoprstuvwxzGLNORS".contains(&letter) => Some(letter),
        _ => None,
    }
}

pub(crate) fn is_binary_operator(word: &[u8]) -> bool {
    integer_comparison(word).is_some() || matches!(word, b"=" | b"==" | b"!=" | b"<" | b">" | b"-nt" | b"-ot" | b"-ef")
}

pub(crate) fn integer_comparison(operator: &[u8]) -> Option<fn(Ordering) -> bool> {
    Some(match operator {
        b"-eq" => Ordering::is_eq,
        b"-ne" => Ordering::is_ne,
        b"-lt" => Ordering::is_lt,
        b"-le" => Ordering::is_le,
        b"-gt" => Ordering::is_gt,
        b"-ge" => Ordering::is_ge,
        _ => return None,
    })
}

impl Shell {
    pub(crate) fn test_unary(&mut self, letter: u8, operand: &[u8]) -> Flow<bool> {
        Ok(match letter {
            b'n' => !operand.is_empty(),
            b'z' => operand.is_empty(),
            // No stream is a terminal.
            b't' => false,
            b'o' => Flag::find(SET_OPTIONS, operand).is_some_and(|flag| self.options.has(flag)),
            b'v' => match self.parse_reference(operand)? {
                Some(reference) => self.is_set(&reference)?,
                None => false,
            },
            b'R' => self.variables.get(&Name::new(operand)).is_some_and(|variable| variable.has(Attributes::NAMEREF)),
            b'h' | b'L' => self.process.files.lstat(operand).is_ok_and(|file| file.is_symlink()),
            _ => self.process.stat(operand).is_ok_and(|file| test_file(letter, &file)),
        })
    }

    /// All but the comparisons of integers, whose operands `test` and `[[` read differently.
    pub(crate) fn test_binary(&self, left: &[u8], operator: &[u8], right: &[u8]) -> bool {
        let modified = |path| self.process.stat(path).ok().map(|file| file.modified);
        match operator {
            b"!=" => left != right,
            b"<" => left < right,
            b">" => left > right,
            b"-nt" => modified(left) > modified(right),
            b"-ot" => modified(left) < modified(right),
            b"-ef" => {
                matches!((self.process.stat(left), self.process.stat(right)), (Ok(left), Ok(right)) if left.is_same_file(&right))
            }
            _ => left == right,
        }
    }
}

fn test_file(letter: u8, file: &Metadata) -> bool {
    match letter {
        b'a' | b'e' => true,
        b'c' => file.kind == FileKind::CharDevice,
        b'd' => file.is_dir(),
        b'f' => file.is_file(),
        b'p' => file.kind == FileKind::Fifo,
        b's' => file.size > 0,
        b'r' => file.permits(4),
        b'w' => file.permits(2),
        b'x' => file.permits(1),
        b'u' => file.mode & 0o4000 != 0,
        b'g' => file.mode & 0o2000 != 0,
        b'k' => file.mode & 0o1000 != 0,
        b'O' | b'G' => file.owner == USER_ID,
        b'N' => file.modified > file.accessed,
        // There are no block devices and no sockets.
        _ => false,
    }
}
