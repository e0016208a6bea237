//! `set` and `shopt`.

use std::rc::Rc;

use bstr::ByteSlice;
use tenantbox_command::Status;

use super::{Args, listing};
use crate::flow::{Flow, Unwind};
use crate::options::{Flag, SET_OPTIONS, SHOPT_OPTIONS};
use crate::shell::Shell;

/// What is left when the options of `set`, or of `bash`, have been applied.
pub(crate) struct SetOptions<'a> {
    pub operands: Args<'a>,
    /// There was a `--`, so no operands means no positional parameters.
    has_separator: bool,
    pub startup_letters: Vec<u8>,
}

pub(super) fn set(shell: &mut Shell, args: Args) -> Flow<Status> {
    if args.is_empty() {
        return listing::assignments(shell);
    }
    let SetOptions { operands, has_separator, .. } = shell.apply_options(args, b"")?;
    if has_separator || !operands.is_empty() {
        shell.positional = Rc::new(operands.iter().cloned().collect());
    }
    Ok(0)
}

impl Shell {
    pub(crate) fn set_option(&mut self, flag: Flag, is_on: bool) -> Flow<()> {
        if is_on && !flag.is_supported() {
            return Err(self.misused(format_args!("{}: this option is not supported in this sandbox", flag.name())));
        }
        self.options.set(flag, is_on);
        if flag == Flag::POSIX {
            self.options.set(Flag::EXPAND_ALIASES, is_on);
        }
        Ok(())
    }

    /// `startup` holds the letters that only `bash` itself takes.
    pub(crate) fn apply_options<'a>(&mut self, mut args: Args<'a>, startup: &[u8]) -> Flow<SetOptions<'a>> {
        let mut startup_letters = Vec::new();
        while let Some([sign @ (b'-' | b'+'), letters @ ..]) = args.first().map(Vec::as_slice) {
            args = &args[1..];
            let is_on = *sign == b'-';
            match letters {
                b"-" if is_on => return Ok(SetOptions { operands: args, has_separator: true, startup_letters }),
                b"" if is_on && startup.is_empty() => {
                    [Flag::XTRACE, Flag::VERBOSE].into_iter().for_each(|flag| self.options.set(flag, false))
                }
                _ => {}
            }
            if letters.is_empty() && is_on {
                break;
            }
            for &letter in letters {
                self.budget.poll()?;
                match Flag::for_letter(letter) {
                    Some(flag) => self.set_option(flag, is_on)?,
                    None if letter == b'o' || (letter == b'O' && startup.contains(&letter)) => {
                        self.apply_named(&mut args, letter == b'o', is_on)?
                    }
                    None if startup.contains(&letter) => startup_letters.push(letter),
                    None => return Err(self.wrong_usage(format_args!("{}: invalid option", [*sign, letter].as_bstr()))),
                }
            }
        }
        Ok(SetOptions { operands: args, has_separator: false, startup_letters })
    }

    /// `-o name`. With no name, it lists them.
    fn apply_named(&mut self, args: &mut Args, is_set_option: bool, is_on: bool) -> Flow<()> {
        let kind = if is_set_option { SET_OPTIONS } else { SHOPT_OPTIONS };
        let Some(name) = args.first().filter(|name| !matches!(name.first(), None | Some(b'-' | b'+'))) else {
            return Flag::all(kind).try_for_each(|flag| show(self, flag, is_set_option, !is_on));
        };
        *args = &args[1..];
        let flag = Flag::find(kind, name)
            .ok_or_else(|| self.misused(format_args!("{}: invalid option name", name.as_bstr())))?;
        self.set_option(flag, is_on)
    }
}

fn show(shell: &Shell, flag: Flag, is_set_option: bool, as_command: bool) -> Flow<()> {
    let (name, is_on) = (flag.name(), shell.options.has(flag));
    let line = match (as_command, is_set_option) {
        (false, _) => format!("{name:<15}\t{}\n", if is_on { "on" } else { "off" }),
        (true, true) => format!("set {}o {name}\n", if is_on { '-' } else { '+' }),
        (true, false) => format!("shopt -{} {name}\n", if is_on { 's' } else { 'u' }),
    };
    shell.print(line.as_bytes())
}

pub(super) fn shopt(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "pqsuo")?;
    if options.has(b's') && options.has(b'u') {
        return Err(shell.fail("cannot set and unset shell options simultaneously"));
    }
    let wanted = options.last_of(b"su").map(|letter| letter == b's');
    let is_set_option = options.has(b'o');
    let kind = if is_set_option { SET_OPTIONS } else { SHOPT_OPTIONS };
    let list = |shell: &Shell, flag| {
        if options.has(b'q') { Ok(()) } else { show(shell, flag, is_set_option, options.has(b'p')) }
    };
    if options.operands.is_empty() {
        let mut selected = Flag::all(kind).filter(|&flag| wanted.is_none_or(|is_on| shell.options.has(flag) == is_on));
        return selected.try_for_each(|flag| list(shell, flag)).map(|()| 0);
    }
    shell.for_each(options.operands, |shell, name| {
        let invalid = || {
            shell.fail(format_args!(
                "{}: invalid {}option name",
                name.as_bstr(),
                if is_set_option { "" } else { "shell " }
            ))
        };
        let flag = Flag::find(kind.clone(), name).ok_or_else(invalid)?;
        match wanted {
            Some(is_on) => shell.set_option(flag, is_on),
            None => list(shell, flag).and(if shell.options.has(flag) { Ok(()) } else { Err(Unwind::Failed) }),
        }
    })
}
