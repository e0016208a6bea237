//! Commands that run other commands or describe the system.

mod cal;
mod date;
mod env;
mod getopt;
mod identity;
mod launch;
mod locale;
mod machine;
mod terminal;
mod time;
mod timeout;
mod uuidgen;
mod which;
mod wrappers;
mod xargs;

use tenantbox_command::{Command, Status};

/// For a command that runs another, whose own failures must be told from the other's.
const OWN_FAILURE: Status = 125;

pub const COMMANDS: &[Command] = &[
    Command::new("arch", machine::arch),
    Command::new("cal", cal::cal),
    Command::new("clear", terminal::clear),
    Command::new("date", date::date),
    Command::new("env", env::env).failing_with(OWN_FAILURE),
    Command::new("getopt", getopt::getopt).failing_with(2),
    Command::new("groups", identity::groups),
    Command::new("hostname", machine::hostname),
    Command::new("id", identity::id),
    Command::new("locale", locale::locale),
    Command::new("nice", wrappers::nice).failing_with(OWN_FAILURE),
    Command::new("nohup", wrappers::nohup).failing_with(OWN_FAILURE),
    Command::new("nproc", machine::nproc),
    Command::new("printenv", env::printenv).failing_with(2),
    Command::new("sleep", timeout::sleep),
    Command::new("stdbuf", wrappers::stdbuf).failing_with(OWN_FAILURE),
    Command::new("time", time::time).failing_with(OWN_FAILURE),
    Command::new("timeout", timeout::timeout).failing_with(OWN_FAILURE),
    Command::new("tput", terminal::tput).failing_with(2),
    Command::new("tty", terminal::tty).failing_with(2),
    Command::new("uname", machine::uname),
    Command::new("uuidgen", uuidgen::uuidgen),
    Command::new("which", which::which).failing_with(2),
    Command::new("whoami", identity::whoami),
    Command::new("xargs", xargs::xargs),
];

fn parse_integer<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.trim_start().parse().ok()
}
