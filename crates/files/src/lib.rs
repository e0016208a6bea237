//! Commands that list, copy, move and find files, and the [`Walk`] through a tree that they share.

mod announce;
mod arguments;
mod attributes;
mod canonical;
mod cat;
mod clock;
mod colors;
mod copy;
mod csplit;
mod dd;
mod df;
mod du;
mod escape;
mod file;
mod find;
mod ls;
mod mkdir;
mod mktemp;
mod names;
mod permissions;
mod prompt;
mod realpath;
mod report;
mod rm;
mod rmdir;
mod split;
mod stat;
mod sync;
mod touch;
mod tree;
mod truncate;
mod units;
mod walk;

pub use attributes::kind_name;
use tenantbox_command::Command;
pub use walk::{Follow, Step, Walk};

pub const COMMANDS: &[Command] = &[
    Command::new("basename", names::basename),
    Command::new("cat", cat::main),
    Command::new("chgrp", permissions::chown::chgrp),
    Command::new("chmod", permissions::chmod::main),
    Command::new("chown", permissions::chown::chown),
    Command::new("cp", copy::cp::main),
    Command::new("csplit", csplit::main),
    Command::new("dd", dd::main),
    Command::new("df", df::main),
    Command::new("dirname", names::dirname),
    Command::new("du", du::main),
    Command::new("file", file::main),
    Command::new("find", find::main),
    Command::new("install", copy::install::main),
    Command::new("link", copy::ln::link),
    Command::new("ln", copy::ln::ln),
    Command::new("ls", ls::main).failing_with(ls::SERIOUS_TROUBLE),
    Command::new("mkdir", mkdir::main),
    Command::new("mktemp", mktemp::main),
    Command::new("mv", copy::mv::main),
    Command::new("readlink", realpath::readlink),
    Command::new("realpath", realpath::realpath),
    Command::new("rm", rm::main),
    Command::new("rmdir", rmdir::main),
    Command::new("split", split::main),
    Command::new("stat", stat::main),
    Command::new("sync", sync::main),
    Command::new("touch", touch::main),
    Command::new("tree", tree::main),
    Command::new("truncate", truncate::main),
    Command::new("unlink", copy::ln::unlink),
];
