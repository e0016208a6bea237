//! Bash: the parser, the interpreter and the builtins.
//!
//! `syntax` parses a script a line at a time, to a tree in which words, arithmetic and patterns are resolved. A `Shell`
//! walks that tree: `exec` runs commands, `expand` turns words into fields, and `variables` holds what they read and
//! write. A subshell is a copy-on-write clone of the `Shell`. It runs inline unless it must run beside something else,
//! and then it gets a task. The interpreter knows no external command by name: it hands them to its `Process`.

mod arithmetic;
mod buffers;
mod builtins;
mod escape;
mod exec;
mod expand;
mod flow;
mod invocation;
mod name;
mod options;
mod outline;
mod predicates;
mod quoting;
mod shell;
mod source;
mod state;
mod syntax;
mod text;
mod variables;

pub use invocation::COMMANDS;
pub use outline::{CommandOutline, outline};
pub use source::Source;
pub use state::{State, run};
