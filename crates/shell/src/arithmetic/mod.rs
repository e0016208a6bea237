//! Integer arithmetic: `$((...))`, `((...))`, `let` and subscripts.
//!
//! Bash expands an expression as text and then parses it. Here it is parsed once, with a hole for each expansion,
//! and that tree serves whenever every hole turns out to be a plain number. Otherwise the text is parsed after all.

mod evaluate;
mod parse;
mod tree;

pub(crate) use tree::Tree;
