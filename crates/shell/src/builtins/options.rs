//! How builtins read their arguments: options come first, and there are no long ones.

use bstr::ByteSlice;
use tenantbox_command::Status;

use super::Args;
use crate::flow::{Flow, Unwind};
use crate::shell::Shell;

pub(super) struct Options<'a> {
    /// Each with its value, which is empty if it takes none.
    given: Vec<(u8, &'a [u8])>,
    /// Those given with `+`.
    pub turned_off: Vec<u8>,
    pub operands: Args<'a>,
}

impl<'a> Options<'a> {
    pub(super) fn has(&self, letter: u8) -> bool {
        self.value(letter).is_some()
    }

    pub(super) fn value(&self, letter: u8) -> Option<&'a [u8]> {
        self.given.iter().rfind(|(given, _)| *given == letter).map(|(_, value)| *value)
    }

    pub(super) fn last_of(&self, letters: &[u8]) -> Option<u8> {
        self.given.iter().map(|(letter, _)| *letter).rfind(|letter| letters.contains(letter))
    }

    pub(super) fn all(&self) -> &[(u8, &'a [u8])] {
        &self.given
    }
}

impl Shell {
    /// `letters` is as for `getopts`. If it starts with `+`, options may be turned off with one.
    pub(super) fn parse_options<'a>(&self, mut args: Args<'a>, letters: &str) -> Flow<Options<'a>> {
        let (letters, takes_plus) = letters.strip_prefix('+').map_or((letters, false), |letters| (letters, true));
        let letters = letters.as_bytes();
        let (mut given, mut turned_off) = (Vec::new(), Vec::new());
        while let Some([sign, cluster @ ..]) = args.first().map(Vec::as_slice)
            && (*sign == b'-' || (*sign == b'+' && takes_plus))
            && !cluster.is_empty()
        {
            args = &args[1..];
            if cluster == b"-" {
                break;
            }
            let mut cluster = cluster;
            while let Some(&letter) = cluster.split_off_first() {
                self.budget.poll()?;
                let wrong = |problem| self.wrong_usage(format_args!("{}: {problem}", [*sign, letter].as_bstr()));
                let position = letters
                    .iter()
                    .position(|&known| known == letter && letter != b':')
                    .ok_or_else(|| wrong("invalid option"))?;
                match letters.get(position + 1) {
                    _ if *sign == b'+' => turned_off.push(letter),
                    Some(b':') if cluster.is_empty() => {
                        given.push((
                            letter,
                            &args.split_off_first().ok_or_else(|| wrong("option requires an argument"))?[..],
                        ));
                    }
                    Some(b':') => given.push((letter, std::mem::take(&mut cluster))),
                    _ => given.push((letter, &[][..])),
                }
            }
        }
        Ok(Options { given, turned_off, operands: args })
    }

    /// Complains, and shows the usage line.
    pub(super) fn wrong_usage(&self, message: impl std::fmt::Display) -> Unwind {
        self.complain(message);
        self.show_usage()
    }

    pub(super) fn show_usage(&self) -> Unwind {
        if let Some(builtin) = self.builtin_name.and_then(|name| super::find(name.as_bytes())) {
            self.print_error(format!("{}: usage: {}\n", builtin.name, builtin.usage()).as_bytes());
        }
        Unwind::Misused
    }

    /// An operand that fails does not stop the rest, but makes the status 1.
    pub(super) fn for_each(
        &mut self,
        operands: Args,
        mut each: impl FnMut(&mut Self, &[u8]) -> Flow<()>,
    ) -> Flow<Status> {
        operands.iter().try_fold(0, |status, operand| {
            self.budget.poll()?;
            match each(self, operand) {
                Err(Unwind::Failed) => Ok(1),
                outcome => outcome.map(|()| status),
            }
        })
    }
}

/// For builtins that take no options, and whose operands may start with a dash.
pub(super) fn without_separator(args: Args<'_>) -> Args<'_> {
    if args.first().is_some_and(|first| first == b"--") { &args[1..] } else { args }
}
