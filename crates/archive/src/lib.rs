//! Commands that dump, hash, encode and pack bytes.

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[];
