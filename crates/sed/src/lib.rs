//! GNU sed.

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[];
