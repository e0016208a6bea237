//! Commands that run other commands or describe the system.

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[];
