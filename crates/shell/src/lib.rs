//! Bash: the parser, the interpreter and the builtins.

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[];
