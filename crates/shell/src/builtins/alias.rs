use std::sync::Arc;

use bstr::ByteSlice;
use tenantbox_command::Status;

use super::Args;
use crate::flow::{Flow, Unwind};
use crate::quoting;
use crate::shell::Shell;

pub(super) fn alias(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "p")?;
    if options.operands.is_empty() || options.has(b'p') {
        shell.aliases.keys().try_for_each(|name| show(shell, name))?;
    }
    shell.for_each(options.operands, |shell, operand| match operand.split_once_str("=") {
        Some((name, _)) if name.find_byteset(" \t\n;&|()<>'\"`\\$/").is_some() => {
            Err(shell.fail(format_args!("`{}': invalid alias name", name.as_bstr())))
        }
        Some((name @ [_, ..], text)) => {
            Arc::make_mut(&mut shell.aliases).insert(name.to_vec(), text.to_vec());
            Ok(())
        }
        _ => show(shell, operand),
    })
}

pub(super) fn unalias(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "a")?;
    if options.has(b'a') {
        shell.aliases = Arc::default();
        return Ok(0);
    }
    if options.operands.is_empty() {
        return Err(shell.show_usage());
    }
    shell.for_each(options.operands, |shell, name| {
        Arc::make_mut(&mut shell.aliases).remove(name).map(drop).ok_or_else(|| not_found(shell, name))
    })
}

pub(super) fn show(shell: &Shell, name: &[u8]) -> Flow<()> {
    let text = shell.aliases.get(name).ok_or_else(|| not_found(shell, name))?;
    shell.print_line(&[
        b"alias ",
        if name.starts_with(b"-") { b"-- " } else { b"" },
        name,
        b"=",
        &quoting::single(text, &shell.budget)?,
    ])
}

fn not_found(shell: &Shell, name: &[u8]) -> Unwind {
    shell.fail(format_args!("{}: not found", name.as_bstr()))
}
