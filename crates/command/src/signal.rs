//! Linux's signal names and numbers.

use bstr::ByteSlice;

pub const KILL: u8 = 9;
pub const PIPE: u8 = 13;
pub const TERM: u8 = 15;

/// From signal 1 on.
pub const NAMES: [&str; 31] = [
    "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM", "TERM",
    "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO",
    "PWR", "SYS",
];

pub fn name(number: u8) -> Option<&'static str> {
    NAMES.get(usize::from(number).checked_sub(1)?).copied()
}

/// Reads `15`, `TERM` or `sigterm`. 0 is a signal too: the one that does nothing.
pub fn parse(text: &[u8]) -> Option<u8> {
    let text = text.to_str().ok()?.to_ascii_uppercase();
    if let Ok(number) = text.parse::<u8>() {
        return (usize::from(number) <= NAMES.len()).then_some(number);
    }
    let bare = text.strip_prefix("SIG").unwrap_or(&text);
    NAMES.iter().position(|name| *name == bare).map(|index| index as u8 + 1)
}

/// Whether the signal ends a process that does not handle it.
pub fn is_fatal(number: u8) -> bool {
    name(number).is_some_and(|name| !["CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "WINCH"].contains(&name))
}
