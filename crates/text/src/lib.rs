//! Commands that cut, sort and reshape text.

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[];
