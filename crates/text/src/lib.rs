//! Commands that cut, sort and reshape text.

mod cut;
mod head;
mod seq;
mod shared;
mod sort;
mod tail;
mod tee;
mod tr;
mod uniq;
mod wc;
mod yes;

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[
    Command::new("cut", cut::main),
    Command::new("head", head::main),
    Command::new("seq", seq::main),
    Command::new("sort", sort::main).failing_with(2),
    Command::new("tail", tail::main),
    Command::new("tee", tee::main),
    Command::new("tr", tr::main),
    Command::new("uniq", uniq::main),
    Command::new("wc", wc::main),
    Command::new("yes", yes::main),
];
