//! awk, with gawk's common extensions.
//!
//! `syntax` turns source text into a tree whose names are already slots. `interpreter` walks that tree, asking each
//! expression for just the form that it needs (a number, a truth, bytes), so that most records cause no allocation.
//! `data` holds the values, arrays and current record, and `io` the readers, files and pipes.

mod command;
mod data;
mod halt;
mod interpreter;
mod io;
mod printf;
mod random;
mod regex;
mod syntax;

use tenantbox_command::Command;

pub const COMMANDS: &[Command] =
    &[Command::new("awk", command::main).failing_with(2), Command::new("gawk", command::main).failing_with(2)];
