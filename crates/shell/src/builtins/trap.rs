use bstr::ByteSlice;
use tenantbox_command::{Status, signal};

use super::Args;
use crate::exec::{condition_name, parse_condition};
use crate::flow::{Flow, Unwind};
use crate::quoting;
use crate::shell::Shell;

pub(super) fn trap(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "lp")?;
    let condition = |shell: &Shell, name: &[u8]| parse_condition(name).ok_or_else(|| invalid_signal(shell, name));
    let is_number = |word: &[u8]| word.iter().all(u8::is_ascii_digit) && parse_condition(word).is_some();
    let (command, names) = match options.operands {
        _ if options.has(b'l') => return list_signals(shell),
        [] => return show(shell, |_| true).map(|()| 0),
        names if options.has(b'p') => {
            return shell.for_each(names, |shell, name| {
                condition(shell, name).and_then(|wanted| show(shell, |known| known == wanted))
            });
        }
        [only] if parse_condition(only).is_none() => return Err(shell.show_usage()),
        names @ [first, rest @ ..] if rest.is_empty() || is_number(first) => (None, names),
        [command, names @ ..] => ((command != b"-").then_some(&command[..]), names),
    };
    shell.for_each(names, |shell, name| {
        condition(shell, name).map(|condition| shell.traps.set(condition, command, &shell.pid))
    })
}

fn show(shell: &Shell, is_wanted: impl Fn(u8) -> bool) -> Flow<()> {
    shell.traps.listed().filter(|(condition, _)| is_wanted(*condition)).try_for_each(|(condition, command)| {
        shell.print_line(&[
            b"trap -- ",
            &quoting::single(command, &shell.budget)?,
            b" ",
            condition_name(condition).as_bytes(),
        ])
    })
}

pub(super) fn invalid_signal(shell: &Shell, name: &[u8]) -> Unwind {
    shell.fail(format_args!("{}: invalid signal specification", name.as_bstr()))
}

pub(super) fn list_signals(shell: &Shell) -> Flow<Status> {
    let entries: Vec<_> =
        signal::NAMES.iter().zip(1..).map(|(name, number)| format!("{number:2}) SIG{name}")).collect();
    entries.chunks(5).try_for_each(|row| shell.print_line(&[row.join("\t").as_bytes()])).map(|()| 0)
}
