//! Commands that cut, sort and reshape text.

mod column;
mod comm;
mod cut;
mod dos2unix;
mod envsubst;
mod expand;
mod factor;
mod fmt;
mod fold;
mod head;
mod iconv;
mod join;
mod nl;
mod numfmt;
mod paste;
mod pr;
mod rev;
mod seq;
mod shared;
mod shuf;
mod sort;
mod strings;
mod tac;
mod tail;
mod tee;
mod tr;
mod tsort;
mod uniq;
mod wc;
mod yes;

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[
    Command::new("column", column::main),
    Command::new("comm", comm::main),
    Command::new("cut", cut::main),
    Command::new("dos2unix", dos2unix::to_unix),
    Command::new("envsubst", envsubst::main),
    Command::new("expand", expand::expand),
    Command::new("factor", factor::main),
    Command::new("fmt", fmt::main),
    Command::new("fold", fold::main),
    Command::new("head", head::main),
    Command::new("iconv", iconv::main),
    Command::new("join", join::main),
    Command::new("nl", nl::main),
    Command::new("numfmt", numfmt::main),
    Command::new("paste", paste::main),
    Command::new("pr", pr::main),
    Command::new("rev", rev::main),
    Command::new("seq", seq::main),
    Command::new("shuf", shuf::main),
    Command::new("sort", sort::main).failing_with(2),
    Command::new("strings", strings::main),
    Command::new("tac", tac::main),
    Command::new("tail", tail::main),
    Command::new("tee", tee::main),
    Command::new("tr", tr::main),
    Command::new("tsort", tsort::main),
    Command::new("unexpand", expand::unexpand),
    Command::new("uniq", uniq::main),
    Command::new("unix2dos", dos2unix::to_dos),
    Command::new("wc", wc::main),
    Command::new("yes", yes::main),
];
