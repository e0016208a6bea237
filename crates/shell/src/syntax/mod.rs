//! From text to a tree, and back for `declare -f`.
//!
//! The parser is recursive descent over bytes with no separate lexer, since what a token is depends on where it
//! stands. It hands out one line's commands at a time, because running them can change how the next line reads.

mod alias;
pub(crate) mod ast;
mod commands;
mod compound;
mod condition;
mod parameter;
mod parser;
pub(crate) mod print;
mod redirect;
mod simple;
mod substitution;
mod tilde;
mod word;

pub(crate) use parser::{Aliases, Dialect, KEYWORDS, ParseError, Parser};
pub(crate) use word::Quoting;
