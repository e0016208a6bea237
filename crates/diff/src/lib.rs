//! diff, cmp and patch.

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[];
