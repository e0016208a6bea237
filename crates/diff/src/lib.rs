//! `diff`, `cmp` and `patch`, and the line comparison behind them.
//!
//! [`engine`] knows nothing of files or options, so anything that has two texts can use it.

mod cmp;
mod diff;
pub mod engine;
mod patch;
mod quoting;
mod ranges;
mod usage;

pub use quoting::quote;
pub use ranges::unified_heading;
use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[
    Command::new("cmp", |context| usage::run(context, cmp::main)).failing_with(2),
    Command::new("diff", |context| usage::run(context, diff::main)).failing_with(2),
    Command::new("patch", |context| usage::run(context, patch::main)).failing_with(2),
];
