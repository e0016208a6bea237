//! From source text to a [`Program`](tree::Program).

mod builtin;
mod escape;
mod expression;
mod lexer;
mod parser;
mod source;
mod statement;
pub mod tree;

pub use builtin::{Builtin, Predefined};
pub use escape::unescape;
pub use lexer::{is_name, parse_constant};
pub use parser::Compiler;
pub use source::{Position, Source};
