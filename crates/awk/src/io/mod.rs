//! Reading records, and the files and commands that a program opens.

mod in_place;
mod records;
mod redirections;

pub use in_place::Replacement;
pub use records::{RecordReader, Terminator};
pub use redirections::Redirections;
