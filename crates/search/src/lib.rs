//! grep and rg.
//!
//! Each has its own options, walk and way of printing. They share how lines are [`select`]ed.

mod blocks;
mod grep;
mod matches;
mod rg;
mod select;

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[
    Command::new("grep", grep::grep).failing_with(2),
    Command::new("egrep", grep::egrep).failing_with(2),
    Command::new("fgrep", grep::fgrep).failing_with(2),
    Command::new("rg", rg::rg).failing_with(2),
];
