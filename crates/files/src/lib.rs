//! Commands that list, copy, move and find files.

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[];
