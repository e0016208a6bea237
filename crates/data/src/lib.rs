//! sqlite3, bc, expr and xan.

mod bc;
mod comparison;
mod csv;
mod expr;
mod integer;
mod json;
mod sqlite;
mod xan;

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[
    Command::new("bc", bc::main),
    Command::new("expr", expr::main).failing_with(2),
    Command::new("sqlite3", sqlite::main),
    Command::new("xan", xan::main),
];
