//! Builtins that change what runs next.

use std::rc::Rc;

use bstr::ByteSlice;
use tenantbox_command::{Env, Errno, Status};

use super::Args;
use super::options::without_separator;
use crate::exec::{Text, Traps};
use crate::flow::{Flow, Unwind};
use crate::options::Flag;
use crate::shell::Shell;
use crate::text::{decimal, parse_integer};

/// The one number that may be given. If it is no number, `wrong` is what follows.
fn number(shell: &Shell, args: Args, wrong: Unwind) -> Flow<Option<i64>> {
    let Some((text, rest)) = without_separator(args).split_first() else { return Ok(None) };
    let Some(number) = parse_integer(text) else {
        shell.complain(format_args!("{}: numeric argument required", text.as_bstr()));
        return Err(wrong);
    };
    if rest.is_empty() { Ok(Some(number)) } else { Err(shell.abandon("too many arguments")) }
}

pub(super) fn exit(shell: &mut Shell, args: Args) -> Flow<Status> {
    let default = shell.traps.status_before.unwrap_or(shell.status);
    Err(Unwind::Exit(number(shell, args, Unwind::Exit(2))?.map_or(default, |number| number as Status)))
}

pub(super) fn leave_function(shell: &mut Shell, args: Args) -> Flow<Status> {
    if !shell.can_return() {
        return Err(shell.misused("can only `return' from a function or sourced script"));
    }
    Err(Unwind::Return(number(shell, args, Unwind::Return(2))?.map_or(shell.status, |number| number as Status)))
}

pub(super) fn break_loop(shell: &mut Shell, args: Args) -> Flow<Status> {
    leave_loops(shell, args, Unwind::Break)
}

pub(super) fn continue_loop(shell: &mut Shell, args: Args) -> Flow<Status> {
    leave_loops(shell, args, Unwind::Continue)
}

fn leave_loops(shell: &mut Shell, args: Args, unwind: fn(u32) -> Unwind) -> Flow<Status> {
    if shell.loop_depth == 0 {
        shell.complain("only meaningful in a `for', `while', or `until' loop");
        return Ok(0);
    }
    let levels = number(shell, args, Unwind::Exit(128))?.unwrap_or(1);
    shell.status = 0;
    if levels < 1 {
        shell.complain(format_args!("{levels}: loop count out of range"));
        return Err(Unwind::Break(shell.loop_depth));
    }
    Err(unwind(levels.min(shell.loop_depth.into()) as u32))
}

pub(super) fn shift(shell: &mut Shell, args: Args) -> Flow<Status> {
    let count = number(shell, args, Unwind::Failed)?.unwrap_or(1);
    match usize::try_from(count) {
        Ok(count) if count <= shell.positional.len() => {
            Rc::make_mut(&mut shell.positional).drain(..count).for_each(drop)
        }
        Ok(_) if !shell.options.has(Flag::SHIFT_VERBOSE) && !shell.options.has(Flag::POSIX) => return Ok(1),
        _ => return Err(shell.fail(format_args!("{count}: shift count out of range"))),
    }
    Ok(0)
}

pub(super) fn eval(shell: &mut Shell, args: Args) -> Flow<Status> {
    let text = bstr::join(" ", shell.parse_options(args, "")?.operands);
    shell.trace_depth += 1;
    let outcome = shell.run_text(&text, Text::Eval);
    shell.trace_depth -= 1;
    outcome
}

/// `let`
pub(super) fn evaluate(shell: &mut Shell, args: Args) -> Flow<Status> {
    let value =
        without_separator(args).iter().try_fold(None, |_, expression| shell.evaluate_text(expression).map(Some))?;
    value.map(|value| Status::from(value == 0)).ok_or_else(|| shell.fail("expression expected"))
}

pub(super) fn source(shell: &mut Shell, args: Args) -> Flow<Status> {
    let Some((name, args)) = shell.parse_options(args, "")?.operands.split_first() else {
        return Err(shell.wrong_usage("filename argument required"));
    };
    let searches = shell.options.has(Flag::SOURCE_PATH) && !name.contains(&b'/');
    let found = searches.then(|| shell.process.search(name, shell.search_path()).next()).flatten();
    let file = found.map_or_else(|| name.clone(), |(file, _)| file);
    let text = match shell.read_file(&file)? {
        Ok(text) if text.starts_with(b"\x7fELF") => {
            shell.complain(format_args!("{}: cannot execute binary file", file.as_bstr()));
            return Ok(126);
        }
        Ok(text) => text,
        Err(Errno::IsDirectory) => return Err(shell.fail(format_args!("{}: is a directory", file.as_bstr()))),
        Err(errno) if shell.options.has(Flag::POSIX) => {
            return Err(shell.fatal(format_args!("{}: {errno}", file.as_bstr())));
        }
        Err(errno) => return Err(shell.fail_plainly(format_args!("{}: {errno}", file.as_bstr()))),
    };
    if args.is_empty() {
        return shell.run_sourced(&file, &text);
    }
    let outer = std::mem::replace(&mut shell.positional, Rc::new(args.iter().cloned().collect()));
    let outcome = shell.run_sourced(&file, &text);
    shell.positional = outer;
    outcome
}

pub(super) fn exec(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "cla:")?;
    let Some(name) = options.operands.first() else { return Ok(0) };
    shell.process.system.guard.check(options.operands, &shell.process.files)?;
    let Some(file) = shell.process.locate(name, shell.search_path()) else {
        shell.complain(format_args!("{}: not found", name.as_bstr()));
        return if shell.options.has(Flag::EXEC_FAIL) { Ok(127) } else { Err(Unwind::Exit(127)) };
    };
    let mut argv = options.operands.to_vec();
    argv[0] = [if options.has(b'l') { &b"-"[..] } else { b"" }, options.value(b'a').unwrap_or(name)].concat();
    let mut process = shell.child_process()?;
    if options.has(b'c') {
        process.env = Env::default();
    }
    for condition in 1..=tenantbox_command::signal::NAMES.len() as u8 {
        shell.pid.set_handled(condition, false);
    }
    shell.traps = Traps::default();
    shell.pid.vacate();
    Err(Unwind::Exit(shell.run_program(&process, &file, argv)?))
}

pub(super) fn caller(shell: &mut Shell, args: Args) -> Flow<Status> {
    let depth = number(shell, args, Unwind::Misused)?;
    let mut frames = shell.frames.iter().rev().skip(depth.map_or(Ok(0), usize::try_from).unwrap_or(usize::MAX));
    let Some(frame) = frames.next() else { return Ok(1) };
    let line = decimal(frame.caller_line);
    match (depth, frames.next()) {
        (None, caller) => shell.print_line(&[&line, b" ", caller.map_or(b"NULL", |caller| &caller.source)])?,
        (Some(_), Some(caller)) => shell.print_line(&[&line, b" ", caller.name(), b" ", &caller.source])?,
        (Some(_), None) => return Ok(1),
    }
    Ok(0)
}
