//! sqlite3, bc, expr and xan.

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[];
