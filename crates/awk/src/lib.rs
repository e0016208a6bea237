//! awk, with gawk's common extensions.

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[];
