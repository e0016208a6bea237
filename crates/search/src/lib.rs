//! grep and rg.

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[];
