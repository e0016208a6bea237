//! sqlite3, bc, expr and xan.

mod bc;
mod comparison;
mod expr;
mod integer;

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[Command::new("bc", bc::main), Command::new("expr", expr::main).failing_with(2)];
